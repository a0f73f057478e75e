target_link_options(core_test_selftest_faults PRIVATE -Wl,--wrap=pxl_pipeline_run,--wrap=pxl_pipeline_step)

pixlane_test_options(test_selftest_faults.c NATIVE UNSANITISED)
pixlane_test_options(test_threads.c THREADED)
pixlane_test_options(test_layers.py NATIVE UNSANITISED)
pixlane_test_options(test_on_device.c test_selftest_on_device.py NATIVE UNSANITISED COST 60)
pixlane_test_options(test_properties.c COST 15)
pixlane_test_options(test_selftest.py COST 15 FIXTURES_SETUP ${PIXLANE_BUILD_NAME}-hash)
pixlane_test_options(test_copy.c NATIVE UNSANITISED)
