target_sources(expr_helpers PRIVATE ${AREA_DIR}/../sensor/samples.c)
pixlane_test_options(test_device.c test_commands.py test_cookbook.py NATIVE UNSANITISED COST 15)
pixlane_test_options(test_division.c COST 10)
pixlane_test_options(test_commands.py ENVIRONMENT
  PYTHONPATH=${AREA_DIR}/../support:${AREA_DIR}/../opencl)
pixlane_test_options(fuzz_program.c ENVIRONMENT PIXLANE_FUZZ_RUNS=5000)

target_compile_options(expr_test_division PRIVATE -O3) # its fills must keep up with vector code
target_sources(expr_test_device PRIVATE ${AREA_DIR}/../opencl/on_standin.c)
target_link_libraries(expr_test_device PRIVATE ${CMAKE_DL_LIBS})
if(NOT PIXLANE_WITHOUT_OPENCL AND NOT PIXLANE_FUZZING)
  add_dependencies(expr_test_device vivante_standin)
endif()
