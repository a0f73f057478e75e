# It is linked in where libjpeg-turbo is.
set(libevent "")
if(PIXLANE_STATIC_JPEG OR PIXLANE_STATIC)
  find_library(PIXLANE_EVENT_EXTRA_ARCHIVE NAMES libevent_extra.a)
  find_library(PIXLANE_EVENT_CORE_ARCHIVE NAMES libevent_core.a)
  set(libevent ${PIXLANE_EVENT_EXTRA_ARCHIVE} ${PIXLANE_EVENT_CORE_ARCHIVE})
endif()
if(NOT libevent AND NOT PIXLANE_STATIC) # an SDK may have only these
  find_library(PIXLANE_EVENT_EXTRA_SHARED NAMES event_extra)
  find_library(PIXLANE_EVENT_CORE_SHARED NAMES event_core)
  set(libevent ${PIXLANE_EVENT_EXTRA_SHARED} ${PIXLANE_EVENT_CORE_SHARED})
endif()
find_path(PIXLANE_HTTP_INCLUDE event2/http.h)
# Some distributions keep this one in the architecture's own folder.
find_path(PIXLANE_HTTP_CONFIG_INCLUDE event2/event-config.h)
if(NOT PIXLANE_HTTP_INCLUDE OR NOT PIXLANE_HTTP_CONFIG_INCLUDE)
  set(libevent "")
endif()

set(http_by_default OFF)
if(libevent AND PIXLANE_JPEG AND NOT PIXLANE_STATIC)
  set(http_by_default ON)
endif()
option(PIXLANE_HTTP "Serve a live view; needs libevent 2.1" ${http_by_default})

file(GLOB http_sources ${CMAKE_CURRENT_LIST_DIR}/*.c)
set(http_libraries "")
if(PIXLANE_HTTP)
  set(http_libraries ${libevent})
  if(NOT libevent)
    message(FATAL_ERROR "libevent 2.1 was not found. Install libevent-dev (Debian, Ubuntu) or "
      "libevent (Yocto, Buildroot), or build without the live view: -DPIXLANE_HTTP=OFF")
  endif()
  target_link_libraries(pixlane PRIVATE ${http_libraries})

  set(page ${CMAKE_CURRENT_LIST_DIR}/page.html)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} page_bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," page_bytes ${page_bytes})
  string(REGEX REPLACE "0x0a,(0x20,)+" "0x0a," page_bytes ${page_bytes}) # drops the indentation
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/http/page.inc CONTENT "${page_bytes}\n")
  target_include_directories(pixlane SYSTEM PRIVATE
    ${PIXLANE_HTTP_INCLUDE} ${PIXLANE_HTTP_CONFIG_INCLUDE} ${PROJECT_BINARY_DIR}/http)
  # libevent takes a struct timeval, and was built with the toolchain's own time_t.
  set_source_files_properties(${http_sources} PROPERTIES COMPILE_OPTIONS "${device_time_option}")
  list(FILTER http_sources INCLUDE REGEX "/absent\\.c$")
else()
  message(STATUS "pixlane is built without the live view; -DPIXLANE_HTTP=ON and libevent add it")
  list(FILTER http_sources EXCLUDE REGEX "/absent\\.c$")
endif()
set_source_files_properties(${http_sources} PROPERTIES HEADER_FILE_ONLY ON)
set(PIXLANE_HTTP_LIBRARIES "${http_libraries}" CACHE INTERNAL "What libevent adds to a link")
