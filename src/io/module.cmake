option(PIXLANE_JPEG "Read and write JPEG; needs libjpeg-turbo" ON)
# A board may lack the library, so a cross build links it in if the sysroot has the archive.
set(static_by_default OFF)
if(PIXLANE_JPEG AND CMAKE_CROSSCOMPILING)
  find_library(PIXLANE_JPEG_ARCHIVE NAMES libjpeg.a)
  if(PIXLANE_JPEG_ARCHIVE)
    set(static_by_default ON)
  else()
    message(STATUS "There is no libjpeg.a, so the board will need libjpeg.so")
  endif()
endif()
option(PIXLANE_STATIC_JPEG "Link libjpeg-turbo statically" ${static_by_default})

if(PIXLANE_JPEG)
  # One cache entry for each kind, so that changing the option takes effect.
  if(PIXLANE_STATIC_JPEG OR PIXLANE_STATIC)
    find_library(PIXLANE_JPEG_ARCHIVE NAMES libjpeg.a)
    set(jpeg_library ${PIXLANE_JPEG_ARCHIVE})
    set(jpeg_advice "link it dynamically (-DPIXLANE_STATIC_JPEG=OFF -DPIXLANE_STATIC=OFF), or ")
  else()
    find_library(PIXLANE_JPEG_SHARED NAMES jpeg)
    set(jpeg_library ${PIXLANE_JPEG_SHARED})
  endif()
  find_path(PIXLANE_JPEG_INCLUDE jpeglib.h)
  # Debian keeps this one in the architecture's own folder.
  find_path(PIXLANE_JPEG_CONFIG_INCLUDE jconfig.h)
  if(NOT jpeg_library OR NOT PIXLANE_JPEG_INCLUDE OR NOT PIXLANE_JPEG_CONFIG_INCLUDE)
    message(FATAL_ERROR "libjpeg-turbo was not found. Install libjpeg-dev (Debian, Ubuntu), "
      "libjpeg-turbo (Yocto) or jpeg-turbo (Buildroot), or ${jpeg_advice}"
      "build without JPEG: -DPIXLANE_JPEG=OFF")
  endif()
  # Some distributions keep the number in jconfig-32.h or jconfig-64.h.
  file(GLOB jpeg_configs ${PIXLANE_JPEG_CONFIG_INCLUDE}/jconfig*.h)
  foreach(config IN LISTS jpeg_configs)
    file(STRINGS ${config} jpeg_version REGEX "define +LIBJPEG_TURBO_VERSION +([2-9]|[1-9][0-9])\\.")
    list(APPEND jpeg_versions ${jpeg_version})
  endforeach()
  if(NOT jpeg_versions)
    message(FATAL_ERROR "${PIXLANE_JPEG_CONFIG_INCLUDE}/jconfig.h is not of libjpeg-turbo 2.0 or "
      "later. Install that, or build without JPEG: -DPIXLANE_JPEG=OFF")
  endif()
  set(PIXLANE_JPEG_LIBRARY ${jpeg_library} CACHE INTERNAL "The libjpeg-turbo in use")
  target_include_directories(pixlane SYSTEM PRIVATE
    ${PIXLANE_JPEG_INCLUDE} ${PIXLANE_JPEG_CONFIG_INCLUDE})
  target_link_libraries(pixlane PRIVATE ${PIXLANE_JPEG_LIBRARY})
  set(unused absent)
else()
  set(unused decoder encoder entropy libjpeg lossless)
endif()
foreach(name IN LISTS unused)
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/jpeg/${name}.c
    PROPERTIES HEADER_FILE_ONLY ON)
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/png/module.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/http/module.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/device/module.cmake OPTIONAL)
