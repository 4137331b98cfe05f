// A magnitude is the output's own formula with no term negative, in which x counts only by its
// distance from the mean: an error that grows with the mean fails.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/batch_norm/calls.h"
#include "tests/reference/batch_norm.h"
#include "tests/reference/elementwise.h"
#include "tests/support/npu.h"

namespace pullback::test {
namespace {

using reference::Full;
using reference::Zeros;

// However long a sum is, it may drift no further than a float32 sum of this many terms does.
constexpr int64_t kLongestFloatSum = 32;

// A float64 sum has no wider type to move into, so it may drift with its length.
Tolerance OfSum(const Tensor& x, const Array& magnitude) {
  const DLDataType arithmetic = AccumulatorDType(x.dtype());
  const int64_t count = reference::CountPerChannel(x.shape());
  return {arithmetic, arithmetic == kFloat64 ? count : std::min(count, kLongestFloatSum),
          magnitude};
}

Array ValuesOr(const Tensor& tensor, const Array& like, double value) {
  return tensor ? tensor.values() : Full(like.shape, value);
}

Array MinusAbs(const Tensor& tensor) {
  return Add(Zeros(tensor.shape()), Abs(tensor.values()), -1);
}

Array Distances(const Tensor& x, const Tensor& mean) {
  return Abs(Centred(x.values(), mean.values()));
}

// In training, batch_norm_backward undoes the rounding of a mean that is many deviations from 0.
Tensor UnroundedMean(const BatchNormBackward& call) {
  if (!call.training || call.x.dtype() != kFloat32 || call.mean.dtype() != kFloat32)
    return call.mean;
  const auto choose = [](double given, double invstd, double exact) {
    const bool is_of_x = std::abs(exact - given) <= Epsilon(kFloat32) * std::abs(given);
    return is_of_x && std::abs(given * invstd) > 32 ? exact : given;
  };
  return Input(kFloat64, Map(choose, call.mean.values(), call.invstd.values(),
                             reference::BatchNormStats(call.x.values(), 0).mean));
}

double Total(const Tensor& counts) {
  const Array array = counts.values();
  return std::reduce(array.values.begin(), array.values.end());
}

}  // namespace

Predictions BatchNorm::Predict() const {
  const DLDataType dtype = AccumulatorDType(x.dtype());
  const Array none = Zeros({x.shape()[1]});
  const Array old_mean = ValuesOr(running_mean, none, 0);
  const Array old_variance = ValuesOr(running_var, none, 0);
  const Array old_invstd = Map([&](double v) { return 1 / std::sqrt(v + eps); }, old_variance);
  Predictions used = {{dtype, old_mean, {kFloat64, 1, none}},
                      {dtype, old_invstd, {kFloat64, 1, old_invstd}}};
  if (training) used = BatchNormStats{.x = x, .eps = eps}.Predict();
  const Array& means = used[0].values;
  const Array& mean_size = used[0].tolerance.magnitude;
  const Array& invstds = used[1].values;

  const auto count = static_cast<double>(reference::CountPerChannel(x.shape()));
  const double step = training && count > 0 ? momentum : 0;
  const auto moved = [&](const Array& old, const Array& target, const Array& target_size) {
    if (step == 0) return Prediction{dtype, old, {kFloat64, 1, none}};
    const auto size = [&](double a, double b) { return std::abs(a) + std::abs(step * b); };
    return Prediction{dtype, Add(old, Add(target, old, -1), step),
                      OfSum(x, Map(size, old, target_size))};
  };
  const Array variance = reference::BatchNormStats(x.values(), eps).variance;
  const Array unbiased = Add(variance, variance, 1 / (count - 1));
  const Array unbiased_size = Map([&](double v) { return 2 * (v + eps); }, unbiased);

  const Array weights = ValuesOr(weight, none, 1);
  const Array biases = ValuesOr(bias, none, 0);
  const Array size = reference::BatchNormElemt(Abs(Centred(x.values(), means)), Abs(weights),
                                               Abs(biases), Add(none, mean_size, -1), invstds);
  return {moved(old_mean, means, mean_size),
          moved(old_variance, unbiased, unbiased_size),
          {.dtype = x.dtype(),
           .values = reference::BatchNormElemt(x.values(), weights, biases, means, invstds),
           .tolerance = OfSum(x, size),
           .keeps_memory_order = true},
          used[0],
          used[1]};
}

Predictions BatchNormBackward::Predict() const {
  const Array none = Zeros(mean.shape());
  const Array weights = ValuesOr(weight, none, 1);
  const Tensor centre = UnroundedMean(*this);
  const Predictions sums = BatchNormBackwardReduce{grad, x, centre, invstd}.Predict();
  const Array values = reference::BatchNormBackward(grad.values(), x.values(), centre.values(),
                                                    invstd.values(), weights, training);
  const auto negated_size = [&](const Prediction& sum) {
    return training ? Add(none, sum.tolerance.magnitude, -1) : none;
  };
  const Array size = reference::BatchNormBackwardElemt(
      Abs(grad.values()), training ? Distances(x, centre) : Zeros(x.shape()), none,
      Abs(invstd.values()), Abs(weights), negated_size(sums[0]), negated_size(sums[1]),
      static_cast<double>(reference::CountPerChannel(x.shape())));
  const DLDataType dtype = (weight ? weight : x).dtype();
  return {{x.dtype(), values, OfSum(x, size), /*keeps_memory_order=*/true},
          weight ? Prediction{dtype, sums[2].values, sums[2].tolerance} : Prediction{},
          {dtype, sums[3].values, sums[3].tolerance}};
}

Predictions BatchNormStats::Predict() const {
  const reference::BatchStats stats = reference::BatchNormStats(x.values(), eps);
  const DLDataType dtype = AccumulatorDType(x.dtype());
  // The standard deviation, and the mean itself as far as the reference's doubles feel it.
  Array size = stats.variance;
  for (double& value : size.values) value = std::sqrt(value);
  size = Add(size, Abs(stats.mean), Epsilon(kFloat64) / Epsilon(dtype));
  return {{dtype, stats.mean, OfSum(x, size)}, {dtype, stats.invstd, OfSum(x, stats.invstd)}};
}

Predictions BatchNormGatherStatsWithCounts::Predict() const {
  Array means = mean.values();
  if (means.shape.size() == 1) means.shape.insert(means.shape.begin(), 1);
  const reference::BatchStats all =
      reference::BatchNormGatherStats(means, invstd.values(), counts.values(), eps);
  // Both sides work in double, and feel the means' distance from 0.
  const double size = std::max(1.0, MaxAbs(means));
  const auto of = [&](const Array& values, double magnitude) {
    return Prediction{
        AccumulatorDType(mean.dtype()), values, {kFloat64, means.shape[0], {{}, {magnitude}}}};
  };
  const auto moved = [&](const Tensor& running, const Array& target, bool moves) {
    const Array before = ValuesOr(running, all.mean, 0);
    Prediction output = of(moves ? Add(before, Add(target, before, -1), momentum) : before,
                           size * (MaxAbs(before) + MaxAbs(target)));
    if (OnNpu()) {  // CANN takes the momentum as a float.
      output.tolerance = {kFloat32, means.shape[0], {{}, {MaxAbs(before) + MaxAbs(target)}}};
    }
    return output;
  };
  // An error in a mean moves invstd by its square times as much.
  const double total = Total(counts);
  const Array unbiased = Add(all.variance, all.variance, 1 / std::max(total - 1, 1.0));
  return {moved(running_mean, all.mean, total >= 1), moved(running_var, unbiased, total >= 2),
          of(all.mean, size),
          of(all.invstd, size * std::max(1.0, std::pow(MaxAbs(all.invstd) / 2, 2)))};
}

Predictions BatchNormElemt::Predict() const {
  const Array means = mean.values();
  const Array weights = ValuesOr(weight, means, 1);
  const Array biases = ValuesOr(bias, means, 0);
  const Array size = reference::BatchNormElemt(Distances(x, mean), Abs(weights), Abs(biases),
                                               Zeros(means.shape), Abs(invstd.values()));
  return {{.dtype = x.dtype(),
           .values = reference::BatchNormElemt(x.values(), weights, biases, means, invstd.values()),
           .tolerance = {AccumulatorDType(x.dtype()), 1, size},
           .keeps_memory_order = true}};
}

Predictions BatchNormBackwardReduce::Predict() const {
  const reference::BatchSums sums =
      reference::BatchNormBackwardReduce(grad.values(), x.values(), mean.values(), invstd.values());
  const reference::BatchSums sizes = reference::BatchNormBackwardReduce(
      Abs(grad.values()), Distances(x, mean), Zeros(mean.shape()), Abs(invstd.values()));
  const bool is_half = x.dtype() == kFloat16 && mean.dtype() == kFloat16;
  const DLDataType dtype = is_half ? kFloat16 : AccumulatorDType(x.dtype());
  return {{dtype, sums.sum_dy, OfSum(x, sizes.sum_dy)},
          {dtype, sums.sum_dy_xmu, OfSum(x, sizes.sum_dy_xmu)},
          {dtype, sums.grad_weight, OfSum(x, sizes.grad_weight)},
          {dtype, sums.sum_dy, OfSum(x, sizes.sum_dy)}};
}

Predictions BatchNormBackwardElemt::Predict() const {
  const Array weights = ValuesOr(weight, mean.values(), 1);
  const double total = Total(counts);
  const Array size = reference::BatchNormBackwardElemt(
      Abs(grad.values()), Distances(x, mean), Zeros(mean.shape()), Abs(invstd.values()),
      Abs(weights), MinusAbs(sum_dy), MinusAbs(sum_dy_xmu), total);
  const Array values =
      reference::BatchNormBackwardElemt(grad.values(), x.values(), mean.values(), invstd.values(),
                                        weights, sum_dy.values(), sum_dy_xmu.values(), total);
  return {{.dtype = x.dtype(),
           .values = values,
           .tolerance = {AccumulatorDType(x.dtype()), 3, size},
           .keeps_memory_order = true}};
}

}  // namespace pullback::test
