pixlane_test_options(${scripts} NATIVE UNSANITISED COST 10)

# The emulated board runs this build's program and compares it with the desktop's.
if(PIXLANE_BUILD_NAME STREQUAL "imx6" AND PIXLANE_V4L2)
  pixlane_test_options(emulated.py COST 1000)
  pixlane_add_test(emulated.py ${CMAKE_COMMAND} -E env --unset=PIXLANE_EMULATOR
    PIXLANE_PROGRAM=${PROJECT_BINARY_DIR}/../desktop/pixlane
    ${PIXLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/support/run_unittest.py ${AREA_DIR}/emulated.py)
endif()
