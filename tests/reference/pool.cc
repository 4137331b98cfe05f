#include "tests/reference/pool.h"

#include <cmath>

#include "tests/reference/sums.h"

namespace pullback::reference {
namespace {

// Calls visit(the output's position, where its plane begins in the input, its window).
template <class Visit>
void ForEachWindow(const Shape& input_shape, const Windows& windows, const Visit& visit) {
  for (int64_t plane = 0, at = 0; plane < input_shape[0] * input_shape[1]; ++plane) {
    for (const Window& window : windows.each) visit(at++, plane * windows.input_size, window);
  }
}

double Divisor(const Window& window, bool counts_padding) {
  return static_cast<double>(counts_padding ? window.padded_size : std::ssize(window.taps));
}

}  // namespace

Maxima MaxPool(const Array& x, const Windows& windows) {
  const Array zeros = Zeros(windows.ShapeAfter({x.shape[0], x.shape[1]}));
  Maxima maxima{zeros, zeros};
  ForEachWindow(x.shape, windows, [&](int64_t at, int64_t plane, const Window& window) {
    int64_t best = window.taps.at(0).place;
    for (const auto [tap, place] : window.taps) {
      if (x[plane + place] > x[plane + best] || std::isnan(x[plane + place])) best = place;
    }
    maxima.values[at] = x[plane + best];
    maxima.indices[at] = static_cast<double>(best);
  });
  return maxima;
}

Array MaxPoolBackward(const Array& grad, const Array& indices, const Shape& input_shape) {
  Sums grad_x(input_shape);
  const int64_t planes = input_shape[0] * input_shape[1];
  for (int64_t i = 0; i < grad.size(); ++i) {
    const int64_t plane = i / (grad.size() / planes);
    grad_x.Add(plane * (grad_x.totals.size() / planes) + static_cast<int64_t>(indices[i]), grad[i]);
  }
  return grad_x.totals;
}

Array AvgPool(const Array& x, const Windows& windows, bool counts_padding) {
  Sums y(windows.ShapeAfter({x.shape[0], x.shape[1]}));
  ForEachWindow(x.shape, windows, [&](int64_t at, int64_t plane, const Window& window) {
    for (const Tap& tap : window.taps) y.Add(at, x[plane + tap.place]);
    y.totals[at] /= Divisor(window, counts_padding);
  });
  return y.totals;
}

Array AvgPoolBackward(const Array& grad, const Shape& input_shape, const Windows& windows,
                      bool counts_padding) {
  Sums grad_x(input_shape);
  ForEachWindow(input_shape, windows, [&](int64_t at, int64_t plane, const Window& window) {
    for (const Tap& tap : window.taps)
      grad_x.Add(plane + tap.place, grad[at] / Divisor(window, counts_padding));
  });
  return grad_x.totals;
}

}  // namespace pullback::reference
