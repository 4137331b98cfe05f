# Sets DLPACK_INCLUDE_DIR, HIGHWAY_INCLUDE_DIR and JSON_INCLUDE_DIR. Only headers are needed. Where
# they are missing, or too old as on Debian 12, they are fetched into the build folder: from
# conda-forge if there is a conda client, and otherwise from their makers.

# Sets `version` to the "major.minor" that a header's macros define, or to nothing.
function(read_version header prefix)
  file(STRINGS ${header} version REGEX "^#define ${prefix}_M(AJ|IN)OR(_VERSION)? ")
  string(REGEX REPLACE "[^0-9;]" "" version "${version}")
  list(JOIN version . version)
  set(version "${version}" PARENT_SCOPE)
endfunction()

function(has_dlpack_1_3 result directory)
  # The Python extension uses the exchange API as 1.3 defines it.
  read_version(${directory}/dlpack/dlpack.h DLPACK)
  if(NOT version VERSION_GREATER_EQUAL 1.3 OR version VERSION_GREATER_EQUAL 2)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(has_highway_1_2 result directory)
  # Releases before 1.2 define their version in another header.
  read_version(${directory}/hwy/base.h HWY)
  if(NOT version VERSION_GREATER_EQUAL 1.2)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(has_json_3_11 result directory)
  # From the banner, because the single header and the split ones keep their macros apart.
  file(STRINGS ${directory}/nlohmann/json.hpp banner LIMIT_COUNT 1 REGEX "version [0-9.]+$")
  string(REGEX MATCH "[0-9.]+$" version "${banner}")
  if(NOT version VERSION_GREATER_EQUAL 3.11 OR version VERSION_GREATER_EQUAL 4)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The makers' releases. For a mirror or a machine with no network, set the URL to a copy.
macro(pin_release name url sha256)
  set(PULLBACK_${name}_URL ${url} CACHE STRING "The archive to fetch if these headers are missing")
  set(PULLBACK_${name}_SHA256 ${sha256} CACHE STRING "Its hash")
endmacro()
pin_release(DLPACK https://github.com/dmlc/dlpack/archive/v1.3.tar.gz
            f3d567f885f6c142183afc91a58873b31d0e0b36faa2e45c232b98c74596404f)
pin_release(HIGHWAY https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz
            e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c)
pin_release(JSON https://github.com/nlohmann/json/archive/v3.12.0.tar.gz
            4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)

macro(find_headers)
  foreach(name DLPACK HIGHWAY JSON)
    if(NOT IS_DIRECTORY "${${name}_INCLUDE_DIR}")  # An earlier run's find may have gone.
      unset(${name}_INCLUDE_DIR CACHE)
    endif()
  endforeach()
  find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h VALIDATOR has_dlpack_1_3 ${ARGN})
  find_path(HIGHWAY_INCLUDE_DIR hwy/base.h VALIDATOR has_highway_1_2 ${ARGN})
  find_path(JSON_INCLUDE_DIR nlohmann/json.hpp VALIDATOR has_json_3_11 ${ARGN})
  set(missing "")
  foreach(name DLPACK HIGHWAY JSON)
    if(NOT ${name}_INCLUDE_DIR)
      list(APPEND missing ${name})
    endif()
  endforeach()
endmacro()

macro(find_fetched_headers)
  find_headers(PATHS ${ARGN} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
endmacro()

function(fetch_with_conda prefix)
  find_program(conda NAMES micromamba mamba conda NO_CACHE NO_DEFAULT_PATH PATHS ENV PATH)
  if(conda)
    message(STATUS "Fetching the headers of DLPack, Highway and nlohmann-json with ${conda}")
    file(REMOVE_RECURSE ${prefix})
    execute_process(COMMAND ${conda} create --yes --no-deps --override-channels
                            --channel conda-forge --prefix ${prefix}
                            "dlpack>=1.3" "libhwy>=1.2" "nlohmann_json>=3.11,<4")
  endif()
endfunction()

# Unpacks a release into `folder`. SOURCE_SUBDIR names nothing, so that its own build is left out.
function(download_release name folder)
  message(STATUS "Fetching the headers of ${name} from PULLBACK_${name}_URL: ${PULLBACK_${name}_URL}")
  include(FetchContent)
  FetchContent_Declare(pullback_${name} URL "${PULLBACK_${name}_URL}" SOURCE_DIR ${folder}
                       URL_HASH SHA256=${PULLBACK_${name}_SHA256} SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(pullback_${name})
endfunction()

set(fetched ${PROJECT_BINARY_DIR}/headers)
find_headers()
if(missing)
  fetch_with_conda(${fetched}/conda)
  find_fetched_headers(${fetched}/conda/include)
endif()
foreach(name IN LISTS missing)
  download_release(${name} ${fetched}/${name})
  find_fetched_headers(${fetched}/${name} ${fetched}/${name}/include)
  if(NOT ${name}_INCLUDE_DIR)
    message(FATAL_ERROR "${PULLBACK_${name}_URL} lacks the headers of ${name}, or they are too old")
  endif()
endforeach()

# What was fetched comes first: the folder of one that was found may hold an old copy of another.
foreach(folder ${DLPACK_INCLUDE_DIR} ${HIGHWAY_INCLUDE_DIR} ${JSON_INCLUDE_DIR})
  cmake_path(IS_PREFIX fetched ${folder} was_fetched)
  if(was_fetched)
    include_directories(BEFORE SYSTEM ${folder})
  endif()
endforeach()
