pixlane_test_options(test_commands.py NATIVE UNSANITISED COST 20)
pixlane_test_options(test_library.c NATIVE COST 10 ENVIRONMENT
  LSAN_OPTIONS=suppressions=${AREA_DIR}/../opencl/driver-leaks.txt:print_suppressions=0)
pixlane_test_options(test_closing_line.py NATIVE UNSANITISED)
target_link_options(kernel_test_library PRIVATE
  -Wl,--wrap=px_cl_user_launch -Wl,--wrap=px_cl_bare_launch)

if(NOT CMAKE_CROSSCOMPILING AND NOT PIXLANE_SANITISED)
  add_executable(kernel_canned_pixlane $<TARGET_OBJECTS:pixlane_cli> ${AREA_DIR}/canned/report.c)
  target_link_libraries(kernel_canned_pixlane PRIVATE pixlane -pthread
    -Wl,--wrap=pxl_probe -Wl,--wrap=pxl_probe_report_free)
endif()
