pixlane_test_options(test_opencl.c NATIVE UNSANITISED COST 25)
pixlane_test_options(test_files.py NATIVE)
