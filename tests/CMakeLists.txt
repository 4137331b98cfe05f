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
                      PUBLIC pullback pullback_reference Boost::unit_test_framework Threads::Threads)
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

pullback_add_suite(api)
pullback_add_suite(batch_norm)
pullback_add_suite(confusion_transpose)
pullback_add_suite(lstm)
pullback_add_suite(matmul)
pullback_add_suite(repeat_interleave)

add_subdirectory(abi)
