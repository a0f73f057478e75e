# Somebody else's project. It fetches pixlane if PIXLANE_GIT is set, and else finds it installed.
cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES C CXX)

if(PIXLANE_GIT)
  include(FetchContent)
  FetchContent_Declare(pixlane GIT_REPOSITORY ${PIXLANE_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(pixlane)
else()
  find_package(pixlane 0.1 REQUIRED)
endif()

add_executable(from_c main.c)
add_executable(from_cpp main.cpp)
foreach(program from_c from_cpp)
  target_compile_options(${program} PRIVATE -Wall -Wextra -Wpedantic -Werror)
  target_link_libraries(${program} PRIVATE pixlane::pixlane)
endforeach()
