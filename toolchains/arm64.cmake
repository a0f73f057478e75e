# Any AArch64 board, such as an i.MX8.
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(PIXLANE_TRIPLET aarch64-linux-gnu)
set(PIXLANE_DEBIAN_ARCH arm64)
set(PIXLANE_EMULATOR qemu-aarch64 -cpu cortex-a53)
include(${CMAKE_CURRENT_LIST_DIR}/debian-cross.cmake)
