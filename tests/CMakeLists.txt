# Every folder here is an area. README.md gives the conventions.
find_path(CHECK_INCLUDE_DIR check.h)
find_library(CHECK_LIBRARY NAMES libcheck_pic.a libcheck.a check)
find_library(SUBUNIT_LIBRARY NAMES libsubunit.a subunit)
if(NOT CHECK_INCLUDE_DIR OR NOT CHECK_LIBRARY)
  message(FATAL_ERROR "The tests need libcheck (Debian: check); or pass -DPIXLANE_TESTS=OFF")
endif()
# The system's own interpreter is the one that sees the distribution's NumPy and OpenCV.
find_program(PIXLANE_PYTHON python3 HINTS /usr/bin)

if(CMAKE_C_FLAGS MATCHES "-fsanitize=")
  set(PIXLANE_SANITISED TRUE)
endif()
set(timeout 1200)
if(CMAKE_C_FLAGS MATCHES "-fsanitize=fuzzer")
  set(PIXLANE_FUZZING TRUE)
  set(timeout 1000000) # a search is as long as it is asked to be
  add_custom_target(fuzzers)
endif()
get_filename_component(PIXLANE_BUILD_NAME ${PROJECT_BINARY_DIR} NAME)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
# Builds that lie side by side share what PoCL compiles.
get_filename_component(pocl_cache ${PROJECT_BINARY_DIR}/../pocl-cache ABSOLUTE)

# Tests may include internal headers, so they see the library's definitions.
get_directory_property(library_definitions DIRECTORY ../src COMPILE_DEFINITIONS)
add_compile_definitions(${library_definitions}
  PIXLANE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PIXLANE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  TEST_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}> TEST_SANITISED=$<BOOL:${PIXLANE_SANITISED}>)
include_directories(. ../src ../src/include ../kernels/include)
include_directories(SYSTEM ${CHECK_INCLUDE_DIR})
# Check's macros rely on a GNU extension.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-gnu-zero-variadic-macro-arguments>)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support_sources})
target_compile_definitions(test_support PRIVATE POCL_CACHE="${pocl_cache}")
target_link_libraries(test_support INTERFACE pixlane ${CHECK_LIBRARY}
  $<$<BOOL:${SUBUNIT_LIBRARY}>:${SUBUNIT_LIBRARY}> m rt -pthread)
foreach(name malloc calloc realloc posix_memalign aligned_alloc strdup strndup free pthread_create)
  target_link_options(test_support INTERFACE -Wl,--wrap=${name})
endforeach()

include(support/register.cmake)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(area IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${area} AND NOT area STREQUAL "support")
    pixlane_add_area(${area})
  endif()
endforeach()
