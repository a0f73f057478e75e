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
    add_executable(bench_expr_side ${AREA_DIR}/expr/run_side.c ${AREA_DIR}/expr/by_hand.c)
    target_include_directories(bench_expr_side PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(bench_expr_side PRIVATE PX_VEC_NEON)
    target_compile_options(bench_expr_side PRIVATE -mfpu=neon -fno-ivopts)
    target_link_libraries(bench_expr_side PRIVATE pixlane -no-pie)
    pixlane_add_test(expr_cycles ${PIXLANE_PYTHON} -B ${AREA_DIR}/expr/on_a9.py
      $<TARGET_FILE:bench_expr_side>)
  else()
    set(counted arm64)
  endif()
  pixlane_add_test(instruction_counts ${PIXLANE_PYTHON} ${AREA_DIR}/counts/count.py ${counted}
    ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:bench_run_job>)
  pixlane_add_test(shared_stages ${PIXLANE_PYTHON} ${AREA_DIR}/counts/shared_stages.py
    ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:pixlane_cli>)
endif()
