pixlane_test_options(test_measures.c THREADED)
pixlane_test_options(test_peers.py NATIVE)
pixlane_test_options(test_opencl.c NATIVE UNSANITISED)
pixlane_test_options(test_requests.py NATIVE)
