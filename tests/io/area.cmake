pixlane_test_options(test_peers.py test_layouts.py NATIVE UNSANITISED)
pixlane_test_options(test_avi.py test_fields.py test_metadata.py test_npy.py NATIVE)
if(PIXLANE_PNG)
  pixlane_test_options(test_png.py test_metadata.py ENVIRONMENT HAS_PNG=1)
elseif(NOT PIXLANE_PNG_INCLUDE AND NOT CMAKE_CROSSCOMPILING)
  pixlane_test_options(test_png.py ENVIRONMENT LACKS_LIBPNG=1)
endif()
pixlane_test_options(test_source.c THREADED)

# The tests make their JPEG files, and the reference decodes, with libjpeg itself.
if(PIXLANE_JPEG)
  target_include_directories(io_settings SYSTEM INTERFACE
    ${PIXLANE_JPEG_INCLUDE} ${PIXLANE_JPEG_CONFIG_INCLUDE})
  target_link_libraries(io_settings INTERFACE ${PIXLANE_JPEG_LIBRARY})
else()
  message(FATAL_ERROR "The tests need JPEG: pass -DPIXLANE_JPEG=ON or -DPIXLANE_TESTS=OFF")
endif()
