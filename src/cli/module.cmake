file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(pixlane_cli ${cli_sources})
target_link_libraries(pixlane_cli PRIVATE pixlane -pthread)
set_target_properties(pixlane_cli PROPERTIES
  OUTPUT_NAME pixlane RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(PIXLANE_JPEG AND (PIXLANE_STATIC_JPEG OR PIXLANE_STATIC) AND NOT BUILD_SHARED_LIBS)
  target_sources(pixlane_cli PRIVATE package/jpeg_left_out.c)
  target_include_directories(pixlane_cli SYSTEM PRIVATE
    ${PIXLANE_JPEG_INCLUDE} ${PIXLANE_JPEG_CONFIG_INCLUDE})
endif()
if(PIXLANE_HTTP_LIBRARIES MATCHES "\\.a$" AND NOT BUILD_SHARED_LIBS)
  target_sources(pixlane_cli PRIVATE package/libevent_left_out.c)
endif()
