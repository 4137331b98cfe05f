find_package(Boost REQUIRED CONFIG COMPONENTS unit_test_framework)

# Slow references in double. They know nothing of the library, DLPack or Boost.
file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.cc)
add_library(pullback_reference STATIC ${reference_sources})
target_include_directories(pullback_reference PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(pullback_reference PRIVATE -O2)

add_subdirectory(cann)

# The harness, with the main() of every suite.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(pullback_test_support STATIC ${support_sources})
target_link_libraries(pullback_test_support
                      PUBLIC pullback pullback_reference cann_stand_in Boost::unit_test_framework
                             Threads::Threads)
add_dependencies(pullback_test_support cann_libraries)
# An old-style run path would lead dlopen to the stand-in, whatever LD_LIBRARY_PATH says.
target_link_options(pullback_test_support PUBLIC LINKER:--enable-new-dtags)
# Designated initialisers leave out the fields that keep their defaults.
target_compile_options(pullback_test_support PRIVATE -O2 PUBLIC -Wno-missing-field-initializers)

# A suite is a folder of Boost.Test files: one program, <name>_test, and one CTest entry.
function(pullback_add_suite name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE pullback_test_support)
  target_compile_options(${name}_test PRIVATE -O1)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

# Runs a command with its tensors on the stand-in's NPU. Further arguments set the environment.
function(pullback_add_npu_test name command)
  add_test(NAME ${name} COMMAND ${command})
  set(environment PULLBACK_TEST_DEVICE=npu LD_LIBRARY_PATH=${CANN_STAND_IN_HOME}/lib64 ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS npu)
endfunction()

pullback_add_suite(api)
foreach(op batch_norm confusion_transpose lstm matmul repeat_interleave)
  pullback_add_suite(${op})
  pullback_add_npu_test(${op}_npu ${op}_test)
endforeach()
foreach(symbol nothing aclnnLstmBackward aclnnIndexSelect aclnnInplaceAdd)
  pullback_add_npu_test(lstm_npu_lacking_${symbol}
                        "lstm_test;--run_test=a_tape_is_read_where_it_was_written"
                        CANN_STAND_IN_MISSING=${symbol})
endforeach()

add_subdirectory(abi)
add_subdirectory(ascend)
add_subdirectory(vectors)
