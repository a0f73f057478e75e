if(NOT PIXLANE_V4L2)
  set(programs)
  set(scripts)
  set_target_properties(encoder_test_buffers PROPERTIES EXCLUDE_FROM_ALL TRUE)
  return()
endif()

file(GLOB fake_sources CONFIGURE_DEPENDS ${AREA_DIR}/fake/*.c)
set_source_files_properties(${fake_sources} PROPERTIES COMPILE_OPTIONS "${device_time_option}")
add_library(encoder_fake SHARED ${fake_sources})
target_link_libraries(encoder_fake PRIVATE -pthread ${CMAKE_DL_LIBS})
target_sources(encoder_test_buffers PRIVATE ${fake_sources})
target_link_libraries(encoder_test_buffers PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(encoder_fake camera_fake)

pixlane_test_options(${scripts} ENVIRONMENT
  PIXLANE_FAKE_DRIVERS=$<TARGET_FILE:encoder_fake>:$<TARGET_FILE:camera_fake>)
pixlane_test_options(test_buffers.c THREADED)
# The other two, and the emulated board, run the same code on ARM.
pixlane_test_options(test_h264.py test_jpeg.py NATIVE)
pixlane_test_options(test_recipes.py NATIVE UNSANITISED)
