# The only programs that link libyuv, OpenCV and zimg.
cmake_minimum_required(VERSION 3.16)
set(CMAKE_C_FLAGS_RELEASE "-O2" CACHE STRING "Flags of a release build")
project(pixlane_peers LANGUAGES C CXX)
set(CMAKE_BUILD_TYPE Release)
add_subdirectory(../../.. pixlane EXCLUDE_FROM_ALL)

find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
add_executable(peers main.cpp jobs.cpp measure.cpp ours.cpp)
target_compile_features(peers PRIVATE cxx_std_17)
target_compile_options(peers PRIVATE -Wall -Wextra)
target_include_directories(peers SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
target_link_libraries(peers PRIVATE pixlane::pixlane yuv opencv_imgcodecs opencv_imgproc opencv_core)

add_executable(updates ../updates/updates.c)
target_link_libraries(updates PRIVATE pixlane::pixlane)

add_executable(wide wide.cpp wide_jobs.cpp measure.cpp ours.cpp)
target_compile_features(wide PRIVATE cxx_std_17)
target_compile_options(wide PRIVATE -Wall -Wextra)
target_include_directories(wide SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
target_link_libraries(wide PRIVATE pixlane::pixlane yuv zimg opencv_core)
