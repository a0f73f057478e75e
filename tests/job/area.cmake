pixlane_test_options(test_job.c THREADED)
pixlane_test_options(test_sharing.c COST 15)
