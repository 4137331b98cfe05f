// Batched matrix products on operands of any strides and float dtype.
#ifndef PULLBACK_CORE_CPU_GEMM_GEMM_H_
#define PULLBACK_CORE_CPU_GEMM_GEMM_H_

#include <cstdint>

#include "core/cpu/gemm/matrix.h"
#include "core/runtime/job.h"
#include "core/tensor/small_vector.h"

namespace pullback::cpu {

// An axis outside the matrices, with its stride in each of them.
struct Loop {
  int64_t size;
  int64_t a;
  int64_t b;
  int64_t c;
};
using Loops = SmallVector<Loop, kMaxAxes>;

// For each index of `batch`:   c[m, n] = sign * (the total over `sum` of a[m, k] b[k, n]),
// plus c if `accumulate`. All three are float64, or each is float32 or a 16-bit float.
struct Gemm {
  int64_t m;
  int64_t n;
  int64_t k;
  Matrix a;
  Matrix b;
  Matrix c;
  bool accumulate = false;
  double sign = 1;
  bool may_round = false;  // Whether the operands may be rounded to bfloat16 for speed.
  Loops batch = {};
  Loops sum = {};

  Loop InnermostItems() const { return batch.empty() ? Loop{1, 1, 1, 1} : batch.back(); }
};

// The order of summation follows from the sizes, the strides and the instruction set alone.
void RunGemm(Job& job, Gemm&& gemm);

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_GEMM_GEMM_H_
