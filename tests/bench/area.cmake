# Instruction counts and modelled cycles are exact, so they alone of the benchmarks are also tests.
if(CMAKE_CROSSCOMPILING)
  add_executable(bench_run_job ${AREA_DIR}/counts/run_job.c)
  target_link_libraries(bench_run_job PRIVATE pixlane)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    set(counted imx6)
    pixlane_add_test(hints ${PIXLANE_PYTHON} -B ${AREA_DIR}/whole_jobs.py --size 320x240
      ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:pixlane_cli>)
    # The model finds each instruction's timing by its address.
    target_link_options(bench_run_job PRIVATE -no-pie)
    pixlane_add_test(a9_cycles ${PIXLANE_PYTHON} -B ${AREA_DIR}/counts/cycles.py
      $<TARGET_FILE:bench_run_job>)
  else()
    set(counted arm64)
  endif()
  pixlane_add_test(instruction_counts ${PIXLANE_PYTHON} ${AREA_DIR}/counts/count.py ${counted}
    ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:bench_run_job>)
  pixlane_add_test(shared_stages ${PIXLANE_PYTHON} ${AREA_DIR}/counts/shared_stages.py
    ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:pixlane_cli>)
endif()
