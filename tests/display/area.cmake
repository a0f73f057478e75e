if(NOT PIXLANE_V4L2)
  set(programs)
  set(scripts)
  set_target_properties(display_test_loans PROPERTIES EXCLUDE_FROM_ALL TRUE)
  return()
endif()

# On ARM, the emulated board has a real KMS driver.
if(NOT CMAKE_CROSSCOMPILING)
  file(GLOB fake_sources CONFIGURE_DEPENDS ${AREA_DIR}/fake/*.c)
  add_library(display_fake SHARED ${fake_sources})
  target_link_libraries(display_fake PRIVATE ${CMAKE_DL_LIBS})
  target_sources(display_test_loans PRIVATE ${fake_sources})
  target_link_libraries(display_test_loans PRIVATE ${CMAKE_DL_LIBS})
endif()
pixlane_test_options(${programs} NATIVE)
pixlane_test_options(${scripts} NATIVE ENVIRONMENT
  PIXLANE_FAKE_DRIVERS=$<TARGET_FILE:display_fake>:$<TARGET_FILE:camera_fake>)
