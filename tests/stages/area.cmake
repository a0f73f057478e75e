pixlane_test_options(test_measures.c THREADED)
