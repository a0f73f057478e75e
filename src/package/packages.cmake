# The .deb and the .tar.gz that CPack makes.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The pixlane authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/packing.cmake)
set(CPACK_PIXLANE_BUILD ${PROJECT_BINARY_DIR})
list(JOIN missing_notices ", " CPACK_PIXLANE_MISSING_NOTICES)

set(CPACK_PACKAGE_DESCRIPTION
  "A program and a C library that convert, filter, measure and record camera frames.")
if(PIXLANE_JPEG) # libjpeg's licence asks for this sentence
  string(APPEND CPACK_PACKAGE_DESCRIPTION
    "\nThis software is based in part on the work of the Independent JPEG Group.")
endif()

# Only the .deb has these, since it alone may write to /etc and add a user.
set(only_deb COMPONENT deb EXCLUDE_FROM_ALL)
set(board ${PROJECT_SOURCE_DIR}/board)
install(FILES ${board}/pixlane.service DESTINATION lib/systemd/system ${only_deb})
install(FILES ${board}/pixlane.sysusers DESTINATION lib/sysusers.d RENAME pixlane.conf ${only_deb})
install(FILES ${board}/pixlane.job DESTINATION /etc/pixlane RENAME job ${only_deb})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright ${only_deb})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(NOT PIXLANE_WITHOUT_OPENCL)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS ocl-icd-libopencl1)
endif()
if(NOT CMAKE_CROSSCOMPILING)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
elseif(PIXLANE_DEBIAN_ARCH)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${PIXLANE_DEBIAN_ARCH})
  if(NOT PIXLANE_STATIC)
    file(STRINGS /usr/${PIXLANE_TRIPLET}/include/features.h minor
      REGEX "^#define[ \t]+__GLIBC_MINOR__")
    string(REGEX MATCH "[0-9]+" minor "${minor}")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.${minor})")
  endif()
else()
  set(CPACK_GENERATOR TGZ)
endif()
include(CPack)
