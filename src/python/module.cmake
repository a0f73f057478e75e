# The Python package, laid out in python/ of the build folder as it is installed. It carries its own
# shared library, linked from the same objects, so the two always match.
set(python_by_default OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_CROSSCOMPILING AND NOT PIXLANE_STATIC
   AND NOT PIXLANE_STATIC_JPEG AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize=(fuzzer|thread)")
  set(python_by_default ON)
endif()
option(PIXLANE_PYTHON_PACKAGE "Build the Python package" ${python_by_default})
if(NOT PIXLANE_PYTHON_PACKAGE)
  return()
endif()

if(NOT PIXLANE_PYTHON_DIR)
  find_program(PIXLANE_PYTHON python3 HINTS /usr/bin)
  execute_process(OUTPUT_VARIABLE python_dir OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND ${PIXLANE_PYTHON}
    -c "import os, sysconfig as s; print(os.path.relpath(s.get_path('platlib'), s.get_path('data')))")
  if(NOT python_dir)
    set(python_dir lib/python3/dist-packages)
  endif()
endif()
set(PIXLANE_PYTHON_DIR ${python_dir} CACHE STRING "Where the Python package goes, under the prefix")

set(staged ${PROJECT_BINARY_DIR}/python/pixlane)
add_library(pixlane_python MODULE $<TARGET_OBJECTS:pixlane>)
foreach(isa IN LISTS instruction_sets)
  string(TOLOWER pixlane_${isa} objects)
  target_sources(pixlane_python PRIVATE $<TARGET_OBJECTS:${objects}>)
endforeach()
get_target_property(needed pixlane LINK_LIBRARIES)
target_link_libraries(pixlane_python PRIVATE ${needed})
target_link_options(pixlane_python PRIVATE
  -Wl,-Bsymbolic,--version-script=${PROJECT_SOURCE_DIR}/src/package/exports.map)
set_target_properties(pixlane_python PROPERTIES
  OUTPUT_NAME pixlane LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${staged})

file(GLOB python_files CONFIGURE_DEPENDS
  ${CMAKE_CURRENT_LIST_DIR}/pixlane/*.py ${CMAKE_CURRENT_LIST_DIR}/pixlane/py.typed)
file(MAKE_DIRECTORY ${staged})
add_custom_target(pixlane_python_files
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${python_files} ${staged}
  COMMENT "Laying out the Python package" VERBATIM)
add_dependencies(pixlane_python pixlane pixlane_python_files)

install(TARGETS pixlane_python DESTINATION ${PIXLANE_PYTHON_DIR}/pixlane COMPONENT python)
install(FILES ${python_files} DESTINATION ${PIXLANE_PYTHON_DIR}/pixlane COMPONENT python)
