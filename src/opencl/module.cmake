# OpenCL is opened at run time, so the build needs only its headers.
option(PIXLANE_OPENCL "Build the OpenCL back end; needs the OpenCL headers" ON)

set(no_opencl "")
if(PIXLANE_STATIC)
  set(no_opencl "a fully static program cannot load a driver")
elseif(NOT PIXLANE_OPENCL)
  set(no_opencl "it was configured with PIXLANE_OPENCL=OFF")
else()
  # The headers suit any architecture, so a cross build may take this machine's.
  find_path(PIXLANE_OPENCL_HEADERS CL/cl.h PATHS /usr/include /usr/local/include
    CMAKE_FIND_ROOT_PATH_BOTH)
  if(NOT EXISTS ${PIXLANE_OPENCL_HEADERS}/CL/cl.h)
    set(no_opencl "CL/cl.h was missing (Debian: opencl-c-headers)")
  endif()
endif()
set(PIXLANE_WITHOUT_OPENCL "${no_opencl}" CACHE INTERNAL "Why there is no OpenCL; empty if there is")

if(no_opencl)
  message(STATUS "pixlane is built for the CPU only: ${no_opencl}")
  file(GLOB left_out opencl/*.c)
  list(FILTER left_out EXCLUDE REGEX "/(absent|watch)\\.c$")
  set_source_files_properties(${left_out} PROPERTIES HEADER_FILE_ONLY ON)
  set_source_files_properties(opencl/absent.c PROPERTIES
    COMPILE_DEFINITIONS "PX_NO_OPENCL_REASON=\"${no_opencl}\"")
  return()
endif()
set_source_files_properties(opencl/absent.c PROPERTIES HEADER_FILE_ONLY ON)

# Copied, since the folder that holds them may also hold another architecture's C library.
set(generated ${PROJECT_BINARY_DIR}/opencl)
file(COPY ${PIXLANE_OPENCL_HEADERS}/CL DESTINATION ${generated} FILES_MATCHING PATTERN "*.h")

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)
add_custom_command(OUTPUT ${generated}/kernels.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=${generated}/kernels.inc
          -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${kernels} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake ${CMAKE_CURRENT_LIST_DIR}/abbreviate.cmake
  COMMENT "Embedding the OpenCL kernels")
# The text is longer than the 4,095 characters that C promises for a string.
set_source_files_properties(opencl/files.c PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
target_sources(pixlane PRIVATE ${generated}/kernels.inc)
target_include_directories(pixlane SYSTEM PRIVATE ${generated})
target_link_libraries(pixlane PRIVATE ${CMAKE_DL_LIBS})
