if(NOT PIXLANE_V4L2)
  set(scripts)
  return()
endif()

# On ARM, the emulated board has a real KMS driver.
if(NOT CMAKE_CROSSCOMPILING)
  file(GLOB fake_sources CONFIGURE_DEPENDS ${AREA_DIR}/fake/*.c)
  add_library(display_fake SHARED ${fake_sources})
  target_link_libraries(display_fake PRIVATE ${CMAKE_DL_LIBS})
endif()
pixlane_test_options(${scripts} NATIVE ENVIRONMENT
  PIXLANE_FAKE_DRIVERS=$<TARGET_FILE:display_fake>:$<TARGET_FILE:camera_fake>)
