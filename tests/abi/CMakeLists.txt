add_executable(header_test header_test.c)
set_target_properties(header_test PROPERTIES C_EXTENSIONS OFF)
target_compile_options(header_test PRIVATE -pedantic-errors -Wstrict-prototypes)
target_link_libraries(header_test PRIVATE pullback)
add_test(NAME header COMMAND header_test)

foreach(promise size dependencies exports tls)
  add_test(NAME library_${promise}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_library.sh ${promise} $<TARGET_FILE:pullback>
                   ${PROJECT_SOURCE_DIR}/capi/include/pullback/pullback.h)
  set_tests_properties(library_${promise} PROPERTIES ENVIRONMENT
                       "NM=${CMAKE_NM};READELF=${CMAKE_READELF};STRIP=${CMAKE_STRIP}")
endforeach()
