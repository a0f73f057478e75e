pixlane_test_options(test_statistics.c test_sweep.c test_races.c NATIVE COST 10)
pixlane_test_options(test_commands.py NATIVE COST 20)
pixlane_test_options(test_probe.c test_device_search.c NATIVE UNSANITISED COST 20)

# The simulation charges for the CPU executor's runs, and a layer on the stand-in for the device's.
set(timings ${CMAKE_CURRENT_BINARY_DIR}/libtune_timings.so)
target_compile_definitions(tune_settings INTERFACE TIMINGS_LIBRARY="${timings}"
  RECORDED_FOLDER="${AREA_DIR}/recorded")
target_link_options(tune_settings INTERFACE -Wl,--wrap=px_cpu_run -Wl,--wrap=px_stream_run)
target_link_libraries(tune_settings INTERFACE ${CMAKE_DL_LIBS})

if(TARGET vivante_standin AND NOT CMAKE_CROSSCOMPILING AND NOT PIXLANE_SANITISED)
  add_library(tune_timings MODULE ${AREA_DIR}/timings/layer.c)
  target_include_directories(tune_timings SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/opencl)
  target_link_libraries(tune_timings PRIVATE
    -Wl,--no-as-needed $<TARGET_FILE:vivante_standin> ${CMAKE_DL_LIBS})
  add_dependencies(tune_timings vivante_standin)
  add_executable(tune_simulated_pixlane $<TARGET_OBJECTS:pixlane_cli>
    ${AREA_DIR}/timings/program.c ${AREA_DIR}/simulation.c ${AREA_DIR}/noise.c)
  target_link_libraries(tune_simulated_pixlane PRIVATE pixlane tune_settings -pthread
    -Wl,--wrap=pxl_probe -Wl,--wrap=px_tune)
  foreach(program tune_simulated_pixlane tune_test_probe tune_test_device_search)
    add_dependencies(${program} tune_timings)
  endforeach()
endif()
