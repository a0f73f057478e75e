pixlane_test_options(test_stream.py THREADED COST 10)
pixlane_test_options(test_usage.py NATIVE)
pixlane_test_options(test_peers.py test_recipes.py test_resources.py NATIVE UNSANITISED)

if(CMAKE_CROSSCOMPILING)
  pixlane_add_test(against_desktop.py
    ${PIXLANE_PYTHON} ${AREA_DIR}/../support/run_unittest.py ${AREA_DIR}/against_desktop.py)
endif()
