# The benchmark's native probes. They measure the machine that builds them.
add_executable(pullback_bench_limits limits.cc)
target_include_directories(pullback_bench_limits SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
target_compile_definitions(pullback_bench_limits PRIVATE HWY_HEADER_ONLY HWY_COMPILE_ONLY_STATIC)
target_compile_options(pullback_bench_limits PRIVATE -march=native)
target_link_libraries(pullback_bench_limits PRIVATE Threads::Threads)

add_executable(pullback_bench_calls calls.c)
target_link_libraries(pullback_bench_calls PRIVATE pullback)
