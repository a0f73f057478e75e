if(NOT TARGET pixlane_python)
  set(scripts)
  return()
endif()

pixlane_test_options(test_header.py test_install.py test_manual.py test_opencl.py test_workers.py
  UNSANITISED)
pixlane_test_options(test_install.py COST 15)
if(TARGET camera_fake)
  pixlane_test_options(${scripts} ENVIRONMENT PIXLANE_FAKE_DRIVERS=$<TARGET_FILE:camera_fake>)
endif()
if(PIXLANE_SANITISED)
  # The interpreter is not instrumented, and keeps much of its memory to the end.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
  pixlane_test_options(${scripts} ENVIRONMENT LD_PRELOAD=${asan} ASAN_OPTIONS=detect_leaks=0)
endif()
