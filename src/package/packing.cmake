# CPack reads this before it makes each kind of package.
if(CPACK_GENERATOR STREQUAL DEB)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_PIXLANE_BUILD} pixlane deb /)
endif()
if(CPACK_PIXLANE_MISSING_NOTICES)
  message(WARNING "These are linked in, but their notices were not found: "
    "${CPACK_PIXLANE_MISSING_NOTICES}. Add them before you pass the package on.")
endif()
