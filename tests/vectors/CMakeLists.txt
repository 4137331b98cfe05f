add_executable(write_vectors write_vectors.c)
target_link_libraries(write_vectors PRIVATE pullback)
# Designated initialisers leave out the fields that keep their defaults.
target_compile_options(write_vectors PRIVATE -O1 -Wno-missing-field-initializers)

# A binding's test requires the fixture `vectors`, and reads this file.
set(PULLBACK_VECTORS ${PROJECT_BINARY_DIR}/vectors.txt CACHE INTERNAL "")
add_test(NAME vectors COMMAND write_vectors ${PULLBACK_VECTORS})
set_tests_properties(vectors PROPERTIES FIXTURES_SETUP vectors)
