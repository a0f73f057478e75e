# The queue of ./dev test: each build's tests, and those that need more than one build.
foreach(preset desktop sanitize imx6 arm64 threads fuzz)
  subdirs(${ROOT}/build/${preset})
endforeach()

add_test(board/emulated ${ROOT}/board/run)
set_tests_properties(board/emulated PROPERTIES
  COST 1000 TIMEOUT 1200 SKIP_RETURN_CODE 77 WORKING_DIRECTORY ${ROOT}
  ENVIRONMENT "PYTHONDONTWRITEBYTECODE=1;XDG_CACHE_HOME=${ROOT}/build/all/cache")

foreach(preset sanitize imx6 arm64)
  add_test(hash/${preset} cmp ${ROOT}/build/desktop/selftest.hash ${ROOT}/build/${preset}/selftest.hash)
  set_tests_properties(hash/${preset} PROPERTIES FIXTURES_REQUIRED "desktop-hash;${preset}-hash")
endforeach()
