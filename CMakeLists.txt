cmake_minimum_required(VERSION 3.16)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  # The hot loops are vectorised by hand, so -O3 only grows the program.
  set(CMAKE_C_FLAGS_RELEASE "-O2" CACHE STRING "Flags of a release build")
endif()
file(STRINGS src/include/pixlane.h version REGEX "^#define PXL_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(pixlane VERSION ${version} LANGUAGES C
  DESCRIPTION "Camera-frame pipeline for NEON, SSE, AVX2 and OpenCL")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build" FORCE)
endif()

option(PIXLANE_WERROR "Treat warnings as errors" OFF)
option(BUILD_SHARED_LIBS "Build libpixlane.so in place of libpixlane.a" OFF)
option(PIXLANE_STATIC "Link the program fully statically, which rules OpenCL out" OFF)
option(PIXLANE_TESTS "Build the tests; needs libcheck" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Tables must come out the same on every target, so a * b + c is never contracted.
add_compile_options(-ffp-contract=off -ffunction-sections -fdata-sections
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wcast-qual
  -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
  $<$<BOOL:${PIXLANE_WERROR}>:-Werror>)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_C_FLAGS MATCHES "-O")
  add_compile_options(-O2) # inside a project that chose nothing; unoptimised intrinsics crawl
endif()
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
# With a 32-bit time_t, a file dated after 2038 cannot be opened. Code that talks to V4L2 keeps the
# toolchain's own, since the wide form of a buffer's timestamp needs Linux 5.6.
include(CheckTypeSize)
check_type_size(time_t PIXLANE_TIME_BYTES)
if(PIXLANE_TIME_BYTES EQUAL 4)
  add_compile_definitions(_TIME_BITS=64)
  set(device_time_option -U_TIME_BITS)
endif()
add_link_options(-Wl,--gc-sections)

add_subdirectory(src)

if(PIXLANE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
