# What differs between systems in the build.

# PULLBACK_SYSTEMS are the stems of the sources in core/runtime/os, and PULLBACK_PLATFORM names
# packages and the folders of the jar, such as linux-x86_64.
if(WIN32)
  set(PULLBACK_SYSTEMS windows)
elseif(APPLE)
  set(PULLBACK_SYSTEMS macos posix)
elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(PULLBACK_SYSTEMS linux posix)
  set(PULLBACK_LINUX ON)
  include(CheckSymbolExists)
  check_symbol_exists(__GLIBC__ features.h PULLBACK_GLIBC)
else()
  message(FATAL_ERROR "Pullback builds for Linux, Windows and macOS, not ${CMAKE_SYSTEM_NAME}")
endif()
if(MSVC)
  message(FATAL_ERROR "Build Pullback with MinGW-w64. Programs built by MSVC can use its DLL.")
endif()

list(GET PULLBACK_SYSTEMS 0 PULLBACK_PLATFORM)
if(PULLBACK_LINUX AND NOT PULLBACK_GLIBC)
  string(APPEND PULLBACK_PLATFORM -musl)
endif()
string(APPEND PULLBACK_PLATFORM -${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE AMD64 x86_64 PULLBACK_PLATFORM ${PULLBACK_PLATFORM})
string(REPLACE arm64 aarch64 PULLBACK_PLATFORM ${PULLBACK_PLATFORM})

set(PULLBACK_OS_LIBRARIES ${CMAKE_DL_LIBS})
if(WIN32)
  set(PULLBACK_OS_LIBRARIES bcrypt synchronization)
  set(CMAKE_SHARED_LIBRARY_PREFIX_CXX "")
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
  add_link_options(-static)  # MinGW's own runtimes are DLLs that Windows does not have.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC aligns this system's stack to 16 bytes only, and yet spills AVX registers to it with
    # instructions that need more.
    add_compile_options(-Wa,-muse-unaligned-vector-move)
  endif()
endif()

# Makes a shared library need nothing but the system, and show only the symbols that match `exports`.
# It stays mapped after dlclose, because the deleters of exported tensors may outlive every handle.
function(pullback_link_alone target exports)
  if(WIN32)  # Its sources mark what it exports.
    target_link_options(${target} PRIVATE LINKER:--gc-sections)
  elseif(APPLE)  # Likewise, and the C++ runtime is part of the system.
    target_link_options(${target} PRIVATE LINKER:-dead_strip)
  else()
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(GENERATE OUTPUT ${script} CONTENT "{ global: ${exports}; local: *; };\n")
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${script},--gc-sections,--as-needed,-z,nodelete)
    # Hidden, the C++ runtime cannot clash with the host's; but a sanitiser has to intercept it.
    if(NOT PULLBACK_SANITIZE)
      target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,defs)
    endif()
  endif()
endfunction()
