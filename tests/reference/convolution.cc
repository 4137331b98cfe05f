#include "tests/reference/convolution.h"

#include "tests/reference/sums.h"

namespace pullback::reference {
namespace {

// Calls visit(y, x, weight) with the positions in each of every product of the convolution.
template <class Visit>
void ForEachProduct(int64_t items, const Shape& weight, const Windows& windows, int64_t groups,
                    const Visit& visit) {
  const int64_t outputs = weight[0];
  const int64_t inputs = weight[1];
  for (int64_t n = 0; n < items; ++n) {
    for (int64_t k = 0; k < outputs; ++k) {
      const int64_t group = k / (outputs / groups);
      for (int64_t c = 0; c < inputs; ++c) {
        const int64_t plane = ((n * groups + group) * inputs + c) * windows.input_size;
        for (int64_t at = (n * outputs + k) * std::ssize(windows.each);
             const Window& window : windows.each) {
          for (const auto [tap, place] : window.taps) {
            visit(at, plane + place, (k * inputs + c) * windows.taps + tap);
          }
          ++at;
        }
      }
    }
  }
}

bool HasItems(const Array& x, const Array& weight) { return x.shape.size() == weight.shape.size(); }

}  // namespace

Array Convolution(const Array& x, const Array& weight, const Array& bias, const Windows& windows,
                  int64_t groups) {
  const int64_t outputs = weight.shape[0];
  const int64_t items = HasItems(x, weight) ? x.shape[0] : 1;
  Sums y(windows.ShapeAfter(HasItems(x, weight) ? Shape{items, outputs} : Shape{outputs}));
  for (int64_t i = 0; i < y.totals.size(); ++i)
    y.Add(i, bias[i / std::ssize(windows.each) % outputs]);
  ForEachProduct(items, weight.shape, windows, groups,
                 [&](int64_t i, int64_t j, int64_t w) { y.Add(i, x[j] * weight[w]); });
  return y.totals;
}

ConvolutionGradients ConvolutionBackward(const Array& grad, const Array& x, const Array& weight,
                                         const Windows& windows, int64_t groups) {
  const int64_t outputs = weight.shape[0];
  Sums grad_x(x.shape);
  Sums grad_weight(weight.shape);
  Sums grad_bias({outputs});
  for (int64_t i = 0; i < grad.size(); ++i)
    grad_bias.Add(i / std::ssize(windows.each) % outputs, grad[i]);
  ForEachProduct(HasItems(x, weight) ? x.shape[0] : 1, weight.shape, windows, groups,
                 [&](int64_t i, int64_t j, int64_t w) {
                   grad_x.Add(j, grad[i] * weight[w]);
                   grad_weight.Add(w, grad[i] * x[j]);
                 });
  return {grad_x.totals, grad_weight.totals, grad_bias.totals};
}

}  // namespace pullback::reference
