# A module is every .c file of its folder. One that needs more has a module.cmake.
set(modules base image graph ops plan cpu opencl engine measure probe tune pipeline selftest io job)

include_directories(${CMAKE_CURRENT_SOURCE_DIR} include ${PROJECT_SOURCE_DIR}/kernels/include)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  add_compile_definitions(PX_HAVE_X86)
  set(family x86)
  set(instruction_sets SSE AVX2)
  set(flags_SSE -msse4.1)
  set(flags_AVX2 -mavx2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm|cortexa)")
  include(CheckCSourceCompiles)
  check_c_source_compiles("
    #if __ARM_ARCH < 7 || defined(__SOFTFP__)
    #error
    #endif
    int main(void) { return 0; }" PIXLANE_NEON_POSSIBLE)
  if(PIXLANE_NEON_POSSIBLE)
    add_compile_definitions(PX_HAVE_NEON)
    set(family neon)
    set(instruction_sets NEON)
  endif()
  if(PIXLANE_NEON_POSSIBLE AND CMAKE_SIZEOF_VOID_P EQUAL 4)
    # NEON has no indexed addressing, and GCC would turn post-increments into it at an add each.
    set(flags_NEON -mfpu=neon $<$<C_COMPILER_ID:GNU>:-fno-ivopts>)
  endif()
endif()

if(NOT instruction_sets)
  message(STATUS "pixlane has no vector code for this target: scalar only")
endif()

list(TRANSFORM modules APPEND /*.c OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
set(vector_sources ${sources})
list(FILTER vector_sources INCLUDE REGEX "_(vec|${family})\\.c$")
list(FILTER sources EXCLUDE REGEX "_(vec|x86|neon)\\.c$")

add_library(pixlane ${sources})
add_library(pixlane::pixlane ALIAS pixlane)
target_include_directories(pixlane PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(pixlane PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The scalar back end is the reference, and must run where there are no vectors.
target_compile_options(pixlane PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize)
target_link_libraries(pixlane PRIVATE -pthread)

include(package/size.cmake)

# Only these objects get an instruction set's flags.
foreach(isa IN LISTS instruction_sets)
  string(TOLOWER pixlane_${isa} objects)
  add_library(${objects} OBJECT ${vector_sources})
  target_compile_definitions(${objects} PRIVATE PX_VEC_${isa})
  target_compile_options(${objects} PRIVATE ${flags_${isa}})
  if(CMAKE_C_FLAGS MATCHES "-fsanitize=fuzzer")
    # The fuzzers are for parsers, and instrumenting kernels would double their build time.
    target_compile_options(${objects} PRIVATE -fno-sanitize=all)
  endif()
  target_sources(pixlane PRIVATE $<TARGET_OBJECTS:${objects}>)
endforeach()
if(TARGET pixlane_avx2 AND NOT CMAKE_C_COMPILER_LAUNCHER
   AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)
  # Reading this header takes longer than compiling most files. A compiler cache would miss with it.
  target_precompile_headers(pixlane_avx2 PRIVATE <immintrin.h>)
endif()

if(flags_NEON)
  # The C compiler assembles these, so that they get its flags and need no second toolchain.
  file(GLOB_RECURSE assembly CONFIGURE_DEPENDS ops/*_armv7.S)
  set_source_files_properties(${assembly} PROPERTIES LANGUAGE C COMPILE_OPTIONS -xassembler-with-cpp)
  target_sources(pixlane_neon PRIVATE ${assembly})
endif()

foreach(module IN LISTS modules ITEMS cli)
  include(${module}/module.cmake OPTIONAL)
endforeach()

set(parts "")
foreach(part jpeg png http opencl v4l2)
  string(TOUPPER PIXLANE_${part} switch)
  if(${switch} AND NOT (part STREQUAL "opencl" AND PIXLANE_WITHOUT_OPENCL))
    string(APPEND parts "\"${part}\",")
  endif()
endforeach()
set_source_files_properties(base/version.c PROPERTIES COMPILE_DEFINITIONS "PX_BUILD_PARTS=${parts}")

if(PIXLANE_STATIC)
  target_link_options(pixlane_cli PRIVATE -static)
  target_sources(pixlane_cli PRIVATE package/libc_left_out.c)
endif()
include(python/module.cmake)
include(package/install.cmake)
