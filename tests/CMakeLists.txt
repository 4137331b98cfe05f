find_path(BOOST_INCLUDE_DIR boost/test/included/unit_test.hpp REQUIRED)
set(precompiled ${PULLBACK_COMMON_HEADERS} <boost/test/unit_test.hpp>)
add_library(pullback_test_main STATIC main.cc)
target_include_directories(pullback_test_main SYSTEM PUBLIC ${BOOST_INCLUDE_DIR})
target_compile_options(pullback_test_main PRIVATE -O0)

# Slow references in double. They know nothing of the library, DLPack or Boost.
file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.cc)
add_library(pullback_reference STATIC ${reference_sources})
target_include_directories(pullback_reference PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(pullback_reference PRIVATE -O2)

if(PULLBACK_GLIBC)  # As CANN itself needs.
  add_subdirectory(cann)
else()
  add_library(cann_stand_in STATIC cann/absent.cc)
  target_include_directories(cann_stand_in PUBLIC ${PROJECT_SOURCE_DIR})
endif()

# The harness, and from each op's folder what calls the op and checks it: all but the test cases.
file(GLOB ops CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */calls.h)  # The table's.
list(TRANSFORM ops REPLACE /calls.h "")
list(APPEND ops recurrent table)
list(TRANSFORM ops APPEND /*.cc OUTPUT_VARIABLE op_sources)
list(TRANSFORM PULLBACK_SYSTEMS REPLACE ".+" "support/\\0/*.cc" OUTPUT_VARIABLE os_sources)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc samples/*.cc ${op_sources} ${os_sources})
list(FILTER support_sources EXCLUDE REGEX "_test\\.cc$")
add_library(pullback_test_support STATIC ${support_sources})
target_link_libraries(pullback_test_support
                      PUBLIC pullback pullback_reference cann_stand_in pullback_test_main
                             Threads::Threads)
target_precompile_headers(pullback_test_support PRIVATE ${precompiled})
if(PULLBACK_GLIBC)
  add_dependencies(pullback_test_support cann_libraries)
  # An old-style run path would lead dlopen to the stand-in, whatever LD_LIBRARY_PATH says.
  target_link_options(pullback_test_support PUBLIC LINKER:--enable-new-dtags)
endif()
# Designated initialisers leave out the fields that keep their defaults.
target_compile_options(pullback_test_support PRIVATE -O2 PUBLIC -Wno-missing-field-initializers)

# A suite is a folder of Boost.Test files: one program, <name>_test, and one CTest entry. A
# folder within it that is named after a system is built only there. Further arguments are more
# sources.
function(pullback_add_suite name)
  list(TRANSFORM PULLBACK_SYSTEMS REPLACE ".+" "${name}/\\0/*_test.cc" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*_test.cc ${patterns})
  if(NOT sources)
    message(FATAL_ERROR "tests/${name} has no *_test.cc")
  endif()
  add_executable(${name}_test ${sources} ${ARGN})
  target_link_libraries(${name}_test PRIVATE pullback_test_support)
  # Cases only call the harness, and optimising Boost's macros would triple the time to build them.
  target_compile_options(${name}_test PRIVATE -O0)
  if(name STREQUAL api)  # The first.
    target_precompile_headers(api_test PRIVATE ${precompiled})
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${name}_test REUSE_FROM api_test)
  endif()
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

# Runs a command with its tensors on the stand-in's NPU. Further arguments set the environment.
function(pullback_add_npu_test name command)
  if(NOT PULLBACK_GLIBC)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${command})
  set(environment PULLBACK_TEST_DEVICE=npu LD_LIBRARY_PATH=${CANN_STAND_IN_HOME}/lib64 ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS npu)
endfunction()

# Runs a suite with its tensors against guard pages and, natively, 128 KiB of stack in every thread.
function(pullback_add_fenced_test name)
  set(command ${name}_test)
  if(NOT CMAKE_CROSSCOMPILING_EMULATOR)
    set(command sh -c "ulimit -s 128 && exec \"$0\"" $<TARGET_FILE:${name}_test>)
  endif()
  add_test(NAME ${name}_fenced COMMAND ${command})
  set_tests_properties(${name}_fenced PROPERTIES ENVIRONMENT PULLBACK_TEST_FENCED=1 LABELS fenced)
endfunction()

pullback_add_suite(api)
foreach(op ${ops})
  pullback_add_suite(${op})
  if(NOT PULLBACK_SANITIZE)
    pullback_add_fenced_test(${op})
  endif()
  pullback_add_npu_test(${op}_npu ${op}_test)
endforeach()
foreach(symbol nothing aclnnLstmBackward aclnnIndexSelect aclnnInplaceAdd)
  pullback_add_npu_test(lstm_npu_lacking_${symbol}
                        "recurrent_test;--run_test=a_tape_is_read_where_it_was_written"
                        CANN_STAND_IN_MISSING=${symbol})
endforeach()

pullback_add_suite(checkpoint)
pullback_add_npu_test(checkpoint_npu checkpoint_test)
if(NOT PULLBACK_SANITIZE)
  pullback_add_fenced_test(checkpoint)
endif()

pullback_add_suite(guest)
if(PULLBACK_LINUX)
  target_sources(guest_test PRIVATE ../core/runtime/os/linux_quota.cc)
  if(CMAKE_CROSSCOMPILING_EMULATOR)  # QEMU 7.2 itself aborts when any forked child starts a thread.
    set_tests_properties(guest PROPERTIES ENVIRONMENT BOOST_TEST_RUN_FILTERS=!forks)
  endif()
  add_test(NAME signal_stack COMMAND guest_test --run_test=bfloat16_beside_a_small_signal_stack)
endif()
list(GET PULLBACK_SYSTEMS 0 system)
file(GLOB reload guest/${system}/reload.c)
if(reload)
  add_executable(reload ${reload})
  target_include_directories(reload SYSTEM PRIVATE ../capi/include ${DLPACK_INCLUDE_DIR})
  target_link_libraries(reload PRIVATE ${CMAKE_DL_LIBS})
  if(WIN32)
    add_library(plugin MODULE guest/windows/plugin.c)
    target_link_libraries(plugin PRIVATE pullback)
    set(plugin $<TARGET_FILE:plugin>)
  endif()
  add_test(NAME reload COMMAND reload $<TARGET_FILE:pullback> ${plugin})
  set_tests_properties(reload PROPERTIES TIMEOUT 300)
endif()

if(NOT PULLBACK_SANITIZE)  # A sanitiser changes the library's file, and has a malloc of its own.
  add_subdirectory(abi)
  if(PULLBACK_GLIBC)
    pullback_add_suite(starved starved/famine.cc)
    target_link_libraries(starved_test PRIVATE ${CMAKE_DL_LIBS})
    pullback_add_npu_test(starved_npu starved_test)
  endif()
endif()
if(PULLBACK_GLIBC)
  add_subdirectory(ascend)
endif()
add_subdirectory(fuzz)
add_subdirectory(machinery)
add_subdirectory(tiles)
add_subdirectory(vectors)
