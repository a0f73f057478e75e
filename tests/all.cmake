# The queue of ./dev test: each build's tests, and those that need more than one build.
foreach(preset desktop sanitize imx6 arm64 threads fuzz)
  subdirs(${ROOT}/build/${preset})
endforeach()

foreach(preset sanitize imx6 arm64)
  add_test(hash/${preset} cmp ${ROOT}/build/desktop/selftest.hash ${ROOT}/build/${preset}/selftest.hash)
  set_tests_properties(hash/${preset} PROPERTIES FIXTURES_REQUIRED "desktop-hash;${preset}-hash")
endforeach()
