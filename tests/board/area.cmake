pixlane_test_options(${scripts} NATIVE UNSANITISED COST 10)

# The emulated board runs this build's program and compares it with the desktop's.
if(PIXLANE_BUILD_NAME STREQUAL "imx6" AND PIXLANE_V4L2)
  add_custom_target(board_programs)
  file(GLOB board_sources CONFIGURE_DEPENDS ${AREA_DIR}/cases/*.c)
  foreach(file IN LISTS board_sources)
    get_filename_component(name ${file} NAME_WE)
    add_executable(board_${name} ${file})
    target_link_libraries(board_${name} PRIVATE pixlane -s)
    add_dependencies(board_programs board_${name})
  endforeach()
  pixlane_test_options(emulated.py COST 1000)
  pixlane_add_test(emulated.py ${CMAKE_COMMAND} -E env --unset=PIXLANE_EMULATOR
    PIXLANE_PROGRAM=${PROJECT_BINARY_DIR}/../desktop/pixlane
    ${PIXLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/support/run_unittest.py ${AREA_DIR}/emulated.py)
endif()
