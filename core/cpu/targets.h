// Which of Highway's targets are compiled, and how a kernel is chosen among them. A kernel file
// includes this before foreach_target.h. Every target here has vectors of a fixed size, so kernels
// may keep them in arrays and use their width as a constant.
#ifndef PULLBACK_CORE_CPU_TARGETS_H_
#define PULLBACK_CORE_CPU_TARGETS_H_

#include "core/runtime/isa.h"

// PULLBACK_DISPATCH(isa, Kernel<float>) is the address of that function in the target for `isa`.
#if defined(__x86_64__)

#define HWY_DISABLE_PCLMUL_AES
#define HWY_BASELINE_TARGETS HWY_SSE2
#define HWY_DISABLED_TARGETS ~(HWY_SSE2 | HWY_AVX2 | HWY_AVX3)
#define PULLBACK_DISPATCH(isa, ...)                         \
  ((isa) == ::pullback::Isa::kAvx512 ? &N_AVX3::__VA_ARGS__ \
   : (isa) == ::pullback::Isa::kAvx2 ? &N_AVX2::__VA_ARGS__ \
                                     : &N_SSE2::__VA_ARGS__)

#else

#define HWY_COMPILE_ONLY_STATIC
#define HWY_BASELINE_TARGETS HWY_NEON_WITHOUT_AES
// The two arms use `isa`: GCC 12 cannot take the address of a template after a comma.
#define PULLBACK_DISPATCH(isa, ...)                                       \
  ((isa) == ::pullback::Isa::kBaseline ? &N_NEON_WITHOUT_AES::__VA_ARGS__ \
                                       : &N_NEON_WITHOUT_AES::__VA_ARGS__)

#endif

#endif  // PULLBACK_CORE_CPU_TARGETS_H_
