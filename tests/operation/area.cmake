pixlane_test_options(test_events.py test_reload.py test_event_program.c THREADED)
pixlane_test_options(test_events.py test_reload.py test_job_files.py test_event_program.c NATIVE)
pixlane_test_options(test_unit.py NATIVE UNSANITISED)
if(PIXLANE_V4L2)
  pixlane_test_options(test_events.py test_reload.py
    ENVIRONMENT PIXLANE_FAKE_DRIVERS=$<TARGET_FILE:camera_fake>)
endif()
