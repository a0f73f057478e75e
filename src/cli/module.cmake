file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(pixlane_cli ${cli_sources})
target_link_libraries(pixlane_cli PRIVATE pixlane -pthread)
set_target_properties(pixlane_cli PROPERTIES
  OUTPUT_NAME pixlane RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
