# The suites of the ops that multiply, linked with a library whose AMX is a model.
add_library(pullback_tile_stand_in OBJECT stand_in.cc)
target_link_libraries(pullback_tile_stand_in PRIVATE pullback_core pullback_test_support)
foreach(op convolution linear matmul recurrent)
  add_executable(${op}_tiles_test
    $<TARGET_OBJECTS:${op}_test> $<TARGET_OBJECTS:pullback_capi>
    $<FILTER:$<TARGET_OBJECTS:pullback_core>,EXCLUDE,/amx\\.cc\\.>)
  target_link_libraries(${op}_tiles_test
                        PRIVATE pullback_tile_stand_in pullback_test_support ${PULLBACK_OS_LIBRARIES})
  add_test(NAME ${op}_tiles COMMAND ${op}_tiles_test)
  set_tests_properties(${op}_tiles PROPERTIES ENVIRONMENT PULLBACK_TEST_BEST_ISA=1)
endforeach()
