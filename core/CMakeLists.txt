# Each layer includes only those above it in this list.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  tensor/*.cc      # views, dtypes, errors
  runtime/*.cc     # threads, memory, files, contexts
  checkpoint/*.cc  # safetensors
  cpu/*.cc         # the CPU back end, which computes the structs of problems/
  ascend/*.cc      # the NPU back end, likewise
  ops/*.cc)        # validation, which builds them

list(FILTER sources EXCLUDE REGEX /runtime/os/)
list(TRANSFORM PULLBACK_SYSTEMS REPLACE ".+" "runtime/os/\\0*.cc" OUTPUT_VARIABLE patterns)
file(GLOB os_sources CONFIGURE_DEPENDS ${patterns})

add_library(pullback_core OBJECT ${sources} ${os_sources})
target_precompile_headers(pullback_core PRIVATE ${PULLBACK_COMMON_HEADERS})
if(PULLBACK_PLATFORM MATCHES x86_64)
  target_precompile_headers(pullback_core PRIVATE <immintrin.h>)
endif()
target_include_directories(pullback_core PUBLIC ${PROJECT_SOURCE_DIR} ../capi/include)
target_include_directories(pullback_core SYSTEM PUBLIC ${DLPACK_INCLUDE_DIR} ${HIGHWAY_INCLUDE_DIR})
target_include_directories(pullback_core SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
target_compile_definitions(pullback_core PRIVATE HWY_HEADER_ONLY)
# Kernels fuse a multiply and an add only where they say so: otherwise the body of a loop and its
# tail could round differently, and results would depend on where threads split the work.
target_compile_options(pullback_core PUBLIC
  -ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections
  -fvisibility=hidden -fvisibility-inlines-hidden)
# -O3 only makes these larger: it copies each loop of a loss for every combination of its options,
# and inlines the wording of every refusal. A checkpoint waits on the system, and the NPU on CANN.
file(GLOB_RECURSE plain cpu/loss/*.cc ops/*.cc)
file(GLOB_RECURSE small ascend/*.cc checkpoint/*.cc)
set_source_files_properties(${plain} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
set_source_files_properties(${small} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
# A precompiled header serves one level of optimisation. GCC would silently take the header's.
set_source_files_properties(${plain} ${small} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
# GELU is two long chains, which a processor overlaps poorly unless the compiler interleaves them.
set_source_files_properties(cpu/activation.cc PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fschedule-insns>)
if(PULLBACK_FUZZ)
  # Edges alone: tracing every comparison in the kernels' loops would leave few runs.
  target_compile_options(pullback_core PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endif()
target_link_libraries(pullback_core PUBLIC Threads::Threads ${PULLBACK_OS_LIBRARIES})
