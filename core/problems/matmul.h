// c[..., m, n] = sum over k of a[..., m, k] * b[..., k, n]
//
// The forward is one such product. The backward is up to two, on transposed views.
#ifndef PULLBACK_CORE_PROBLEMS_MATMUL_H_
#define PULLBACK_CORE_PROBLEMS_MATMUL_H_

#include <span>

#include "core/problems/back_ends.h"
#include "core/tensor/view.h"

namespace pullback {

// The three views have one rank, 2 or more. On a batch axis a or b may have size 1, and is then
// broadcast; c may have size 1, and the products along that axis are then added up. a and b share
// a dtype; c has it too, or float32 for 16-bit operands. c is not empty.
struct Product {
  View a;
  View b;
  View c;
  bool conjugate_a = false;
  bool conjugate_b = false;
  bool accumulate = false;
};

struct MatmulProblem {
  std::span<const Product> products;
};

void RunOnCpu(Job& job, const MatmulProblem& problem);
void RunOnNpu(ascend::Queue& queue, const MatmulProblem& problem);

}  // namespace pullback

#endif  // PULLBACK_CORE_PROBLEMS_MATMUL_H_
