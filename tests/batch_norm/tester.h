// One batch through the four calls that read it:
//   BatchNormCase{.shape = {4, 3, 5, 5}, .x_layout = ChannelsLast}.Check();
#ifndef PULLBACK_TESTS_BATCH_NORM_TESTER_H_
#define PULLBACK_TESTS_BATCH_NORM_TESTER_H_

#include <functional>
#include <optional>

#include "tests/support/harness.h"

namespace pullback::test {

Layout ChannelsLast(const Shape& shape);

struct BatchNormCase {
  Shape shape;
  DLDataType dtype = kFloat32;
  std::optional<DLDataType> channel_dtype;  // Of the [C] tensors; by default, as inferred.
  LayoutRule x_layout = NullStrides;
  LayoutRule grad_layout = x_layout;
  LayoutRule out_layout = x_layout;
  LayoutRule channel_layout = NullStrides;
  bool is_affine = true;
  // Changes the values of x and grad, which are drawn from [-1, 1].
  std::function<void(Array& x, Array& grad)> edit;

  // Against the reference.
  void Check(Targets targets = ForEachIsa) const;
  void CheckSameBits() const;
};

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_BATCH_NORM_TESTER_H_
