// The checks that the batch-norm operators share.
#ifndef PULLBACK_TESTS_CANN_CORE_CHANNELS_H_
#define PULLBACK_TESTS_CANN_CORE_CHANNELS_H_

#include <cmath>
#include <initializer_list>

#include "tests/cann/core/operator.h"

namespace pullback::cann {

// Requires an input [N, C, ...], and that each of the others, if present, is [C].
inline void RequireChannels(const Tensor& input, std::initializer_list<OptionalTensor> vectors) {
  Require(input.IsFloat() && input.rank() >= 2 && input.shape[1] > 0,
          "the input must be a float with at least one channel");
  for (const OptionalTensor& vector : vectors) {
    Require(!vector || (vector->IsFloat() && vector->shape == Shape{input.shape[1]}),
            "expected one float for each channel");
  }
}

// Unlike PyTorch, CANN promises no 0 in place of 1 / sqrt(0).
inline Array PlainInvstd(Array variance, double eps) {
  for (double& value : variance.values) value = 1 / std::sqrt(value + eps);
  return variance;
}

}  // namespace pullback::cann

#endif  // PULLBACK_TESTS_CANN_CORE_CHANNELS_H_
