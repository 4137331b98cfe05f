// Runs a product and its two gradients, and compares them with the reference.
#ifndef PULLBACK_TESTS_MATMUL_TESTER_H_
#define PULLBACK_TESTS_MATMUL_TESTER_H_

#include <cstdint>

#include "tests/support/random.h"
#include "tests/support/target.h"

namespace pullback::test {

inline constexpr std::array kMatmulDTypes{kFloat32,  kFloat64,   kFloat16,
                                          kBFloat16, kComplex64, kComplex128};

// The arguments of both calls. The ops that it returns read them when they run.
struct MatmulCall {
  Tensor a, b, out;
  Tensor grad, grad_a, grad_b;
  uint32_t flags = 0;

  Op Forward() const;
  Op Backward() const;
  Op ForwardInfer(pbk_tensor_spec* out_spec) const;
  Op BackwardInfer(pbk_tensor_spec* a_spec, pbk_tensor_spec* b_spec) const;
};

struct MatmulCase {
  Shape a, b;
  DLDataType dtype = kFloat32;
  bool accumulate = false;
  bool float32_gradients = false;
  LayoutRule a_layout = NullStrides;
  LayoutRule b_layout = NullStrides;
  LayoutRule grad_layout = NullStrides;
  LayoutRule output_layout = NullStrides;
};

// Random inputs within [-1, 1]. To accumulate, the gradients hold such values too.
MatmulCall MakeMatmul(const MatmulCase& config, Random& random);
MatmulCall MakeMatmul(const MatmulCase& config);
// Shapes, dtypes, layouts and flags together, with any output left out.
MatmulCall DrawMatmul(Random& random, int64_t largest);

// Runs both calls into fresh copies of the outputs, and returns those.
MatmulCall RunMatmul(const MatmulCall& call, const Target& target);

void CheckMatmul(const MatmulCall& call, Targets targets = ForEachTarget);
void CheckMatmul(const MatmulCase& config, Targets targets = ForEachTarget);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_MATMUL_TESTER_H_
