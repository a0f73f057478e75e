set(no_driver_leaks LSAN_OPTIONS=suppressions=${AREA_DIR}/driver-leaks.txt:print_suppressions=0)
pixlane_test_options(test_frames.c test_faults.c test_hooks.c test_threads.c
  test_takeover.c test_state.c test_turns.c test_outliving.py NATIVE COST 10)
pixlane_test_options(test_frames.c test_faults.c test_hooks.c test_threads.c test_drivers.py
  test_measures.py test_takeover.c test_state.c test_turns.c test_outliving.py
  ENVIRONMENT ${no_driver_leaks} "PIXLANE_OPENCL_ROOT=${CMAKE_FIND_ROOT_PATH}-opencl")
pixlane_test_options(test_threads.c test_takeover.c test_turns.c
  THREADED ENVIRONMENT TSAN_OPTIONS=ignore_noninstrumented_modules=1)
pixlane_test_options(test_kernels.py test_quads.py NATIVE UNSANITISED COST 100)
pixlane_test_options(test_exactness.py NATIVE UNSANITISED COST 20)
pixlane_test_options(test_outliving.py UNSANITISED)
pixlane_test_options(fuzz_cache.c ENVIRONMENT PIXLANE_FUZZ_RUNS=2000)
target_link_libraries(opencl_settings INTERFACE ${CMAKE_DL_LIBS})

if(TARGET opencl_test_state)
  target_link_options(opencl_test_state PRIVATE -Wl,--wrap=px_op)
  target_link_options(opencl_test_turns PRIVATE -Wl,--wrap=px_cpu_run -Wl,--wrap=px_cl_wait)
endif()

if(PIXLANE_WITHOUT_OPENCL OR PIXLANE_FUZZING)
  return()
endif()

# Like a real driver, it is built without the sanitisers.
file(GLOB standin_sources CONFIGURE_DEPENDS ${AREA_DIR}/standin/*.c)
add_library(vivante_standin MODULE ${standin_sources})
set_target_properties(vivante_standin PROPERTIES
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(vivante_standin SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/opencl)
target_compile_options(vivante_standin PRIVATE -fno-sanitize=all)
target_link_libraries(vivante_standin PRIVATE ${CMAKE_DL_LIBS} -pthread -Wl,-Bsymbolic)
foreach(test frames faults hooks threads takeover state turns)
  add_dependencies(opencl_test_${test} vivante_standin)
endforeach()

add_executable(opencl_sweep ${AREA_DIR}/sweep/sweep.c)
add_executable(opencl_bad_kernel ${AREA_DIR}/sweep/bad_kernel.c)
add_executable(opencl_sources ${AREA_DIR}/sweep/sources.c)
add_executable(opencl_bench ${AREA_DIR}/bench/gpu_bench.c)
foreach(program opencl_sweep opencl_sources opencl_bad_kernel opencl_bench)
  target_link_libraries(${program} PRIVATE pixlane)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
target_link_libraries(opencl_sweep PRIVATE m)
foreach(program opencl_sources opencl_test_faults)
  target_include_directories(${program} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/opencl)
endforeach()
