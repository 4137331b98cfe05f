cmake_minimum_required(VERSION 3.25)

# The public header is the one place that defines the version.
file(STRINGS capi/include/pullback/pullback.h version_lines REGEX "^#define PBK_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . version)
project(pullback VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "The gradient kernels of a deep-learning framework as one small C library")

option(PULLBACK_PYTHON "Build the Python package" OFF)
option(PULLBACK_TESTS "Build the tests, examples and benchmarks" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra)

include(cmake/find_headers.cmake)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(capi)
add_subdirectory(pkgconfig)
if(PULLBACK_PYTHON)
  add_subdirectory(bindings/python)
endif()
if(PULLBACK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples/c)
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(tests/bench)
  endif()
endif()
