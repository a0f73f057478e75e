if(NOT PIXLANE_V4L2)
  set(programs)
  set(scripts)
  set_target_properties(camera_test_capture PROPERTIES EXCLUDE_FROM_ALL TRUE)
  return()
endif()

file(GLOB fake_sources CONFIGURE_DEPENDS ${AREA_DIR}/fake/*.c)
add_library(camera_fake SHARED ${fake_sources})
target_link_libraries(camera_fake PRIVATE -pthread)
target_sources(camera_test_capture PRIVATE ${fake_sources})

pixlane_test_options(${scripts} ENVIRONMENT PIXLANE_FAKE_DRIVERS=$<TARGET_FILE:camera_fake>)
pixlane_test_options(test_cameras.py THREADED COST 20)
