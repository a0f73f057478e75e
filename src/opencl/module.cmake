set_source_files_properties(opencl/absent.c PROPERTIES COMPILE_DEFINITIONS
  "PX_NO_OPENCL_REASON=\"it was configured with PIXLANE_OPENCL=OFF\"")
