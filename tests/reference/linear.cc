#include "tests/reference/linear.h"

#include "tests/reference/sums.h"

namespace pullback::reference {

Array Linear(const Array& x, const Array& weight, const Array& bias) {
  const int64_t out = weight.shape[0];
  const int64_t in = weight.shape[1];
  Shape shape = x.shape;
  shape.back() = out;
  Sums y(shape);
  for (int64_t i = 0; i < y.totals.size(); ++i) {
    const int64_t row = i / out;
    const int64_t o = i % out;
    for (int64_t k = 0; k < in; ++k) y.Add(i, x[row * in + k] * weight[o * in + k]);
    y.Add(i, bias[o]);
  }
  return y.totals;
}

LinearGradients LinearBackward(const Array& grad, const Array& x, const Array& weight) {
  const int64_t out = weight.shape[0];
  const int64_t in = weight.shape[1];
  Sums grad_x(x.shape);
  Sums grad_weight(weight.shape);
  Sums grad_bias({out});
  for (int64_t i = 0; i < grad.size(); ++i) {
    const int64_t row = i / out;
    const int64_t o = i % out;
    for (int64_t k = 0; k < in; ++k) {
      grad_x.Add(row * in + k, grad[i] * weight[o * in + k]);
      grad_weight.Add(o * in + k, grad[i] * x[row * in + k]);
    }
    grad_bias.Add(o, grad[i]);
  }
  return {grad_x.totals, grad_weight.totals, grad_bias.totals};
}

}  // namespace pullback::reference
