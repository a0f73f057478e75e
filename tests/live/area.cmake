if(NOT PIXLANE_HTTP)
  set(programs)
  set_target_properties(live_test_library PROPERTIES EXCLUDE_FROM_ALL TRUE)
endif()
if(PIXLANE_V4L2)
  pixlane_test_options(test_no_signal.py THREADED
    ENVIRONMENT PIXLANE_FAKE_DRIVERS=$<TARGET_FILE:camera_fake>)
else()
  list(REMOVE_ITEM scripts test_no_signal.py)
endif()
pixlane_test_options(test_server.py test_library.c THREADED)
pixlane_test_options(test_soak.py test_page.py NATIVE UNSANITISED COST 15)

if(PIXLANE_HTTP AND NOT PIXLANE_FUZZING AND NOT PIXLANE_SANITISED AND NOT BUILD_SHARED_LIBS)
  # The program as -DPIXLANE_HTTP=OFF gives it, for the price of a link: with the stand-in ahead of
  # the library, neither the server nor libevent is drawn in.
  add_executable(live_without_http $<TARGET_OBJECTS:pixlane_cli>
    ${PROJECT_SOURCE_DIR}/src/io/http/absent.c)
  get_target_property(link_options pixlane_cli LINK_OPTIONS)
  if(link_options)
    target_link_options(live_without_http PRIVATE ${link_options})
  endif()
  target_include_directories(live_without_http PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(live_without_http PRIVATE pixlane)
  set_target_properties(live_without_http PROPERTIES
    OUTPUT_NAME pixlane-without-http RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
