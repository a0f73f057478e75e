pixlane_test_options(test_statistics.c NATIVE COST 10)
