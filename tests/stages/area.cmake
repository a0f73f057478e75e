pixlane_test_options(test_measures.c THREADED)
pixlane_test_options(test_peers.py NATIVE)
pixlane_test_options(test_opencl.c NATIVE UNSANITISED)
