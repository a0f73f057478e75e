if(PIXLANE_WITHOUT_OPENCL OR PIXLANE_FUZZING)
  return()
endif()

# Like a real driver, it is built without the sanitisers.
file(GLOB standin_sources ${AREA_DIR}/standin/*.c)
add_library(vivante_standin MODULE ${standin_sources})
set_target_properties(vivante_standin PROPERTIES
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(vivante_standin SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/opencl)
target_compile_options(vivante_standin PRIVATE -fno-sanitize=all)
target_link_libraries(vivante_standin PRIVATE ${CMAKE_DL_LIBS} -pthread -Wl,-Bsymbolic)

add_executable(opencl_sweep ${AREA_DIR}/sweep/sweep.c)
add_executable(opencl_bench ${AREA_DIR}/bench/gpu_bench.c)
foreach(program opencl_sweep opencl_bench)
  target_link_libraries(${program} PRIVATE pixlane)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
