# 32-bit boards have little flash, so there the code that loops over no pixels is built for size.
if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS
    cli/*.c engine/*.c graph/*.c image/*.c job/*.c measure/*.c opencl/*.c pipeline/*.c plan/*.c
    probe/*.c selftest/*.c tune/*.c io/device/*.c io/http/*.c io/write/*.c ops/convolve/*.c
    ops/crop/*.c ops/expr/*.c ops/shortcuts/*.c)
  list(FILTER cold_sources EXCLUDE REGEX
    "(_vec|_neon|_x86|/compare|/samples|/evaluate|/framebuffer|/containers)\\.c$")
  list(APPEND cold_sources
    cpu/plan.c cpu/rings.c cpu/schedule.c io/metadata.c io/jpeg/describe.c io/jpeg/exif.c
    io/read/avi.c io/read/file.c io/read/inputs.c io/read/source.c io/read/source_open.c
    io/read/y4m.c ops/picture.c ops/box/box_list.c ops/demosaic/demosaic.c ops/format/format.c
    ops/format/packing.c ops/resize/resize.c ops/tensor/tensor.c ops/warp/calibration.c
    ops/warp/undistort.c ops/warp/warp.c)
  set_source_files_properties(${cold_sources} PROPERTIES COMPILE_FLAGS -Os)
endif()
