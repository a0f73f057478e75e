pixlane_test_options(test_stream.py test_outputs.py test_inside.c THREADED COST 10)
pixlane_test_options(test_usage.py test_inside.c test_outputs.py test_recordings.py NATIVE)
pixlane_test_options(test_raw.py NATIVE)
pixlane_test_options(test_peers.py test_recipes.py test_resources.py test_gpu.py
  NATIVE UNSANITISED COST 10)

if(CMAKE_CROSSCOMPILING)
  pixlane_add_test(against_desktop.py
    ${PIXLANE_PYTHON} ${AREA_DIR}/../support/run_unittest.py ${AREA_DIR}/against_desktop.py)
endif()

# The program without its entry point, with a spy between it and the library.
add_dependencies(cli_test_inside pixlane_cli)
target_sources(cli_test_inside PRIVATE
  "$<FILTER:$<TARGET_OBJECTS:pixlane_cli>,EXCLUDE,/(main|help)\\.c\\.o$>")
foreach(name plan submit collect run_batch)
  target_link_options(cli_test_inside PRIVATE -Wl,--wrap=pxl_pipeline_${name})
endforeach()
