foreach(example char_lstm fit_line)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE pullback)
endforeach()
add_test(NAME example_fit_line COMMAND fit_line)
set_tests_properties(example_fit_line PROPERTIES PASS_REGULAR_EXPRESSION "^y = 2.000 x \\+ 3.000")

if(WIN32)  # It has no dlopen.
  return()
endif()

# The header alone: nothing of Pullback is linked.
add_executable(load_at_run_time load_at_run_time.c)
target_include_directories(load_at_run_time PRIVATE ${PROJECT_SOURCE_DIR}/capi/include)
target_include_directories(load_at_run_time SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(load_at_run_time PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(load_at_run_time pullback)
add_test(NAME example_dlopen COMMAND load_at_run_time $<TARGET_SONAME_FILE:pullback>)
set_tests_properties(example_dlopen PROPERTIES PASS_REGULAR_EXPRESSION
                     "^grad_a: 3 7 3 7 3 7 3 7\ngrad_b: 16 16 20 20\n$")
