if(NOT PIXLANE_V4L2)
  set(programs)
  set(scripts)
  set_target_properties(camera_test_capture camera_test_dmabuf camera_test_exposure
    PROPERTIES EXCLUDE_FROM_ALL TRUE)
  return()
endif()

file(GLOB fake_sources CONFIGURE_DEPENDS ${AREA_DIR}/fake/*.c)
set_source_files_properties(${fake_sources} PROPERTIES COMPILE_OPTIONS "${device_time_option}")
add_library(camera_fake SHARED ${fake_sources})
target_link_libraries(camera_fake PRIVATE -pthread)
target_sources(camera_test_capture PRIVATE ${fake_sources})
target_sources(camera_test_exposure PRIVATE ${fake_sources})
target_sources(camera_test_dmabuf PRIVATE ${fake_sources})
add_executable(camera_example ${PROJECT_SOURCE_DIR}/docs/examples/dmabuf.c)
target_link_libraries(camera_example PRIVATE pixlane)

pixlane_test_options(${scripts} ENVIRONMENT PIXLANE_FAKE_DRIVERS=$<TARGET_FILE:camera_fake>
  PIXLANE_DMABUF_EXAMPLE=$<TARGET_FILE:camera_example>)
pixlane_test_options(test_cameras.py THREADED COST 20)
pixlane_test_options(test_uncopied.py NATIVE THREADED)
pixlane_test_options(test_exposure.c NATIVE)
