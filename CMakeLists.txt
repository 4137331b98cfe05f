cmake_minimum_required(VERSION 3.25)

# The public header is the one place that defines the version.
file(STRINGS capi/include/pullback/pullback.h version_lines REGEX "^#define PBK_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . version)
project(pullback VERSION ${version} LANGUAGES C CXX
        DESCRIPTION "The gradient kernels of a deep-learning framework as one small C library")

option(PULLBACK_PYTHON "Build the Python package" OFF)
option(PULLBACK_JAVA "Build the Java jar, or in a cross build its native library" OFF)
option(PULLBACK_GO "Test the Go module" OFF)
option(PULLBACK_TESTS "Build the C and C++ tests and examples" OFF)
option(PULLBACK_FUZZ "Build the libFuzzer target; needs Clang and a sanitiser" OFF)
set(PULLBACK_SANITIZE "" CACHE STRING "What to pass to -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra)
if(PULLBACK_SANITIZE)
  add_compile_options(-fsanitize=${PULLBACK_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${PULLBACK_SANITIZE})
  link_libraries(stdc++)  # C programs too: a sanitiser must find __cxa_throw as it starts.
endif()

include(cmake/platform.cmake)
include(CMakeDependentOption)
cmake_dependent_option(PULLBACK_STATIC "Build libpullback.a; needs libstdc++.a and GNU binutils" ON
                       "PULLBACK_LINUX;NOT PULLBACK_SANITIZE" OFF)

# Precompiled, since most sources take longer to read these than to compile.
set(PULLBACK_COMMON_HEADERS <algorithm> <array> <atomic> <cmath> <functional> <memory> <mutex>
    <optional> <span> <string> <vector>)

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
endif()
if(PULLBACK_TESTS AND PULLBACK_PYTHON)
  add_subdirectory(tests/bench)
endif()
if(PULLBACK_GO)
  add_subdirectory(bindings/go)
endif()
if(PULLBACK_JAVA)
  add_subdirectory(bindings/java)
endif()
