pixlane_test_options(test_peers.py test_files.py NATIVE)
pixlane_test_options(test_opencl.c NATIVE UNSANITISED)
pixlane_test_options(test_points.c THREADED)
