pixlane_test_options(test_measures.c THREADED)
pixlane_test_options(test_peers.py NATIVE)
