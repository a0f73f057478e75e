# i.MX6: Cortex-A9, hard float. Only the vector kernels are built with NEON.
set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(PIXLANE_TRIPLET arm-linux-gnueabihf)
set(PIXLANE_DEBIAN_ARCH armhf)
set(PIXLANE_EMULATOR qemu-arm -cpu cortex-a9)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-a9 -mfloat-abi=hard -mfpu=vfpv3-d16")
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
