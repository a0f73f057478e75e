# 32-bit boards have little flash, so there all code is built for size but what loops over the pixels
# or bytes of a live frame. An operation's scalar kernels are among those only where there is no NEON.
if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set(hot
    "_(vec|neon|x86)" "base/(hash|maths)" "cpu/(call|run|sample)"
    "image/compare" "io/device/framebuffer" "io/write/containers"
    "io/jpeg/(blocks|decoder|entropy|lossless|syntax)"
    "io/read/paint" "ops/demosaic/balance" "ops/motion/changes" "ops/resize/taps"
    "ops/stats/stats" "ops/text/paint" "ops/warp/mesh")
  if(NOT instruction_sets)
    list(APPEND hot "ops/[a-z_/0-9]+")
  endif()
  list(JOIN hot "|" hot)
  file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  list(FILTER cold_sources EXCLUDE REGEX "(${hot})\\.c$")
  set_source_files_properties(${cold_sources} PROPERTIES COMPILE_FLAGS -Os)
endif()
