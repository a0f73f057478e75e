string(JOIN " " libraries ${PIXLANE_JPEG_LIBRARY} ${PIXLANE_PNG_LIBRARIES}
  ${PIXLANE_HTTP_LIBRARIES})
pixlane_test_options(test_interface.py UNSANITISED ENVIRONMENT "LIBRARIES=${libraries}")
