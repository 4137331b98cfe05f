#include "tests/reference/batch_norm.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/reference/sums.h"

namespace pullback::reference {
namespace {

// Calls visit(element, its channel) in row-major order.
template <class Visit>
void ForEachElement(const Shape& shape, const Visit& visit) {
  const int64_t spatial = ElementCount(Shape(shape.begin() + 2, shape.end()));
  for (int64_t n = 0, i = 0; n < shape[0]; ++n) {
    for (int64_t c = 0; c < shape[1]; ++c) {
      for (int64_t s = 0; s < spatial; ++s) visit(i++, c);
    }
  }
}

Array Product(Array a, const Array& b) {
  for (int64_t i = 0; i < a.size(); ++i) a[i] *= b[i];
  return a;
}

Array Divided(Array array, double divisor) {
  for (double& value : array.values) value /= divisor;
  return array;
}

Array Invstd(Array variance, double eps) {
  for (double& value : variance.values) value = value + eps == 0 ? 0 : 1 / std::sqrt(value + eps);
  return variance;
}

BatchStats NoStats(int64_t channels) {
  return {Zeros({channels}), Zeros({channels}), Zeros({channels})};
}

// Adds up every axis but the channels'.
Array SumByChannel(const Array& x) {
  Sums sums({x.shape[1]});
  ForEachElement(x.shape, [&](int64_t i, int64_t c) { sums.Add(c, x[i]); });
  return sums.totals;
}

}  // namespace

int64_t CountPerChannel(const Shape& shape) {
  return shape[0] * ElementCount(Shape(shape.begin() + 2, shape.end()));
}

Array Centred(Array x, const Array& mean) {
  ForEachElement(x.shape, [&](int64_t i, int64_t c) { x[i] -= mean[c]; });
  return x;
}

BatchStats BatchNormStats(const Array& x, double eps) {
  const auto count = static_cast<double>(CountPerChannel(x.shape));
  if (count == 0) return NoStats(x.shape[1]);
  Array mean = Divided(SumByChannel(x), count);
  // Left in the mean, the rounding of its sum would give a constant channel a variance.
  const Array error = Divided(SumByChannel(Centred(x, mean)), count);
  for (int64_t c = 0; c < mean.size(); ++c) mean[c] += std::isfinite(error[c]) ? error[c] : 0;
  const Array centred = Centred(x, mean);
  const Array variance = Divided(SumByChannel(Product(centred, centred)), count);
  return {mean, variance, Invstd(variance, eps)};
}

// Takes in one rank at a time, by the update of Chan, Golub and LeVeque.
BatchStats BatchNormGatherStats(const Array& mean, const Array& invstd, const Array& counts,
                                double eps) {
  const int64_t channels = mean.shape[1];
  BatchStats all = NoStats(channels);
  double seen = 0;
  for (int64_t rank = 0; rank < counts.size(); ++rank) {
    if (counts[rank] == 0) continue;
    seen += counts[rank];
    const double share = counts[rank] / seen;
    for (int64_t c = 0; c < channels; ++c) {
      const double variance = std::max(std::pow(invstd[rank * channels + c], -2) - eps, 0.0);
      const double gap = mean[rank * channels + c] - all.mean[c];
      all.mean[c] += share * gap;
      all.variance[c] = (1 - share) * (all.variance[c] + share * gap * gap) + share * variance;
    }
  }
  if (seen > 0) all.invstd = Invstd(all.variance, eps);
  return all;
}

Array BatchNormElemt(const Array& x, const Array& weight, const Array& bias, const Array& mean,
                     const Array& invstd) {
  Array out = x;
  ForEachElement(x.shape, [&](int64_t i, int64_t c) {
    out[i] = (x[i] - mean[c]) * invstd[c] * weight[c] + bias[c];
  });
  return out;
}

BatchSums BatchNormBackwardReduce(const Array& grad, const Array& x, const Array& mean,
                                  const Array& invstd) {
  const Array sum_dy_xmu = SumByChannel(Product(grad, Centred(x, mean)));
  return {SumByChannel(grad), sum_dy_xmu, Product(sum_dy_xmu, invstd)};
}

Array BatchNormBackwardElemt(const Array& grad, const Array& x, const Array& mean,
                             const Array& invstd, const Array& weight, const Array& sum_dy,
                             const Array& sum_dy_xmu, double count) {
  Array grad_x = x;
  ForEachElement(x.shape, [&](int64_t i, int64_t c) {
    const double through_mean = sum_dy[c] / count;
    const double through_variance =
        (x[i] - mean[c]) * invstd[c] * invstd[c] * sum_dy_xmu[c] / count;
    grad_x[i] = (grad[i] - through_mean - through_variance) * invstd[c] * weight[c];
  });
  return grad_x;
}

Array BatchNormBackward(const Array& grad, const Array& x, const Array& mean, const Array& invstd,
                        const Array& weight, bool training) {
  if (training) {
    const BatchSums sums = BatchNormBackwardReduce(grad, x, mean, invstd);
    return BatchNormBackwardElemt(grad, x, mean, invstd, weight, sums.sum_dy, sums.sum_dy_xmu,
                                  static_cast<double>(CountPerChannel(x.shape)));
  }
  Array grad_x = grad;
  ForEachElement(x.shape, [&](int64_t i, int64_t c) { grad_x[i] *= invstd[c] * weight[c]; });
  return grad_x;
}

}  // namespace pullback::reference
