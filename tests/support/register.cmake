# Turns an area's files into programs and ctest entries.

# pixlane_test_options(FILE... [NATIVE] [UNSANITISED] [THREADED] [COST seconds] [ENVIRONMENT K=V...])
# For an area.cmake. NATIVE leaves the files out of cross builds and UNSANITISED out of sanitised
# ones. THREADED also runs them under ThreadSanitizer. Tests with a higher COST start first.
# FIXTURES_SETUP is ctest's.
function(pixlane_test_options)
  cmake_parse_arguments(option "NATIVE;UNSANITISED;THREADED" "COST;FIXTURES_SETUP" "ENVIRONMENT" ${ARGN})
  foreach(file IN LISTS option_UNPARSED_ARGUMENTS)
    foreach(key NATIVE UNSANITISED THREADED COST ENVIRONMENT FIXTURES_SETUP)
      if(option_${key})
        set_property(GLOBAL APPEND PROPERTY ${AREA}/${file}/${key} ${option_${key}})
      endif()
    endforeach()
  endforeach()
endfunction()

# pixlane_add_test(NAME command...): an entry of the current area. It counts as one test unless it
# prints a tally; exit status 77 is a skip. Options for NAME must be given first.
function(pixlane_add_test name)
  foreach(key NATIVE UNSANITISED THREADED COST ENVIRONMENT FIXTURES_SETUP)
    get_property(${key} GLOBAL PROPERTY ${AREA}/${name}/${key})
  endforeach()
  if((NATIVE AND CMAKE_CROSSCOMPILING) OR (UNSANITISED AND PIXLANE_SANITISED)
     OR (NOT THREADED AND CMAKE_C_FLAGS MATCHES "-fsanitize=thread")
     OR (PIXLANE_FUZZING AND NOT name MATCHES "^fuzz_"))
    if(TARGET ${ARGV1})
      set_target_properties(${ARGV1} PROPERTIES EXCLUDE_FROM_ALL TRUE)
    endif()
    return()
  endif()
  list(PREPEND ENVIRONMENT
    PIXLANE_PROGRAM=${PROJECT_BINARY_DIR}/pixlane
    PIXLANE_BUILD_DIR=${PROJECT_BINARY_DIR}
    "PIXLANE_EMULATOR=${emulator}"
    PIXLANE_SANITISED=${PIXLANE_SANITISED}
    POCL_CACHE_DIR=${pocl_cache}
    POCL_WORK_GROUP_SPECIALIZATION=0 # or PoCL compiles each kernel again for each local size
    XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
    JSIMD_FORCENEON=1
    PYTHONDONTWRITEBYTECODE=1
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support)
  set(test ${PIXLANE_BUILD_NAME}/${AREA}/${name})
  add_test(NAME ${test} COMMAND ${ARGN})
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "${ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT ${timeout})
  foreach(key COST FIXTURES_SETUP)
    if(${key})
      set_tests_properties(${test} PROPERTIES ${key} ${${key}})
    endif()
  endforeach()
endfunction()

function(pixlane_add_fuzzers)
  file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${AREA_DIR} ${AREA_DIR}/fuzz_*.c)
  foreach(file IN LISTS fuzzers)
    get_filename_component(name ${file} NAME_WE)
    add_executable(${AREA}_${name} ${AREA_DIR}/${file})
    target_link_libraries(${AREA}_${name} PRIVATE pixlane ${AREA}_settings -fsanitize=fuzzer)
    add_dependencies(fuzzers ${AREA}_${name})
    pixlane_add_test(${file}
      ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/run-fuzzer $<TARGET_FILE:${AREA}_${name}> ${AREA_DIR}/${file})
  endforeach()
endfunction()

function(pixlane_add_area AREA)
  set(AREA_DIR ${CMAKE_CURRENT_SOURCE_DIR}/${AREA})
  file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${AREA_DIR} ${AREA_DIR}/test_*.c)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${AREA_DIR} ${AREA_DIR}/test_*.py)
  file(GLOB helpers CONFIGURE_DEPENDS ${AREA_DIR}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/(test|fuzz)_[^/]*$")

  # What an area.cmake gives this target with INTERFACE reaches all of the area's C files.
  add_library(${AREA}_settings INTERFACE)
  set(objects $<TARGET_OBJECTS:test_support>)
  if(programs AND helpers)
    add_library(${AREA}_helpers OBJECT EXCLUDE_FROM_ALL ${helpers})
    target_link_libraries(${AREA}_helpers PRIVATE ${AREA}_settings)
    list(APPEND objects $<TARGET_OBJECTS:${AREA}_helpers>)
  endif()
  foreach(file IN LISTS programs)
    get_filename_component(name ${file} NAME_WE)
    add_executable(${AREA}_${name} ${AREA_DIR}/${file} ${objects})
    target_link_libraries(${AREA}_${name} PRIVATE test_support ${AREA}_settings)
  endforeach()

  include(${AREA_DIR}/area.cmake OPTIONAL)

  if(PIXLANE_FUZZING)
    pixlane_add_fuzzers()
  endif()
  foreach(file IN LISTS programs)
    get_filename_component(name ${file} NAME_WE)
    pixlane_add_test(${file} ${AREA}_${name})
  endforeach()
  foreach(file IN LISTS scripts)
    pixlane_add_test(${file}
      ${PIXLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/support/run_unittest.py ${AREA_DIR}/${file})
  endforeach()
endfunction()
