# A vendor's toolchain and sysroot, named by the environment in one of three ways:
#   Yocto      source the SDK's environment-setup-* script first
#   Buildroot  BUILDROOT_OUTPUT=/path/to/output
#   any other  CROSS_COMPILE=/path/to/arm-linux-gnueabihf- [SYSROOT=/path] [CFLAGS=...]
if(DEFINED ENV{BUILDROOT_OUTPUT})
  include($ENV{BUILDROOT_OUTPUT}/host/share/buildroot/toolchainfile.cmake)
  return()
endif()

if(DEFINED ENV{SDKTARGETSYSROOT})
  # CMake takes the compiler and the machine's flags from CC.
  set(CMAKE_SYSROOT $ENV{SDKTARGETSYSROOT})
  separate_arguments(compiler UNIX_COMMAND "$ENV{CC}")
elseif(DEFINED ENV{CROSS_COMPILE})
  set(CMAKE_SYSROOT $ENV{SYSROOT})
  set(CMAKE_C_COMPILER $ENV{CROSS_COMPILE}gcc)
  set(compiler ${CMAKE_C_COMPILER})
else()
  message(FATAL_ERROR "No SDK is named. Source Yocto's environment-setup script, or set "
    "BUILDROOT_OUTPUT, or CROSS_COMPILE and SYSROOT")
endif()

execute_process(COMMAND ${compiler} -dumpmachine OUTPUT_VARIABLE machine)
if(NOT machine MATCHES "^([^-]+)-")
  message(FATAL_ERROR "The SDK's compiler does not run: ${compiler}")
endif()
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_MATCH_1})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
