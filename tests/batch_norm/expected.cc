// A magnitude is the output's own formula with no term negative, in which x counts only by its
// distance from the mean: an error that grows with the mean fails.
#include "tests/batch_norm/expected.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/reference/batch_norm.h"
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

double Total(const Tensor& counts) {
  const Array array = counts.values();
  return std::reduce(array.values.begin(), array.values.end());
}

}  // namespace

ExpectedOutputs Predict(const Stats& call) {
  const auto [mean, variance, invstd] = reference::BatchNormStats(call.x.values(), call.eps);
  // The standard deviation, and the mean itself as far as the reference's doubles feel it.
  Array size = variance;
  for (double& value : size.values) value = std::sqrt(value);
  size = Add(size, Abs(mean), Epsilon(kFloat64) / Epsilon(AccumulatorDType(call.x.dtype())));
  return {{"mean", mean, OfSum(call.x, size)}, {"invstd", invstd, OfSum(call.x, invstd)}};
}

ExpectedOutputs Predict(const GatherStats& call) {
  Array means = call.mean.values();
  if (means.shape.size() == 1) means.shape.insert(means.shape.begin(), 1);
  const auto [mean, variance, invstd] =
      BatchNormGatherStats(means, call.invstd.values(), call.counts.values(), call.eps);
  // Both sides work in double, and feel the means' distance from 0.
  const double size = std::max(1.0, MaxAbs(means));
  const auto of = [&](const char* name, const Array& values, double magnitude) {
    return ExpectedOutput{name, values, {kFloat64, means.shape[0], {{}, {magnitude}}}};
  };
  const auto moved = [&](const char* name, const Tensor& running, const Array& target, bool moves) {
    const Array before = ValuesOr(running, mean, 0);
    ExpectedOutput output =
        of(name, moves ? Add(before, Add(target, before, -1), call.momentum) : before,
           size * (MaxAbs(before) + MaxAbs(target)));
    if (OnNpu()) {  // CANN takes the momentum as a float.
      output.tolerance = {kFloat32, means.shape[0], {{}, {MaxAbs(before) + MaxAbs(target)}}};
    }
    return output;
  };
  // An error in a mean moves invstd by its square times as much.
  const double total = Total(call.counts);
  const Array unbiased = Add(variance, variance, 1 / std::max(total - 1, 1.0));
  return {moved("running_mean", call.running_mean, mean, total >= 1),
          moved("running_var", call.running_var, unbiased, total >= 2),
          of("global_mean", mean, size),
          of("global_invstd", invstd, size * std::max(1.0, std::pow(MaxAbs(invstd) / 2, 2)))};
}

ExpectedOutputs Predict(const Elemt& call) {
  const Array x = call.x.values();
  const Array mean = call.mean.values();
  const Array invstd = call.invstd.values();
  const Array weight = ValuesOr(call.weight, mean, 1);
  const Array bias = ValuesOr(call.bias, mean, 0);
  const Array size =
      BatchNormElemt(Abs(Centred(x, mean)), Abs(weight), Abs(bias), Zeros(mean.shape), Abs(invstd));
  return {{"out",
           BatchNormElemt(x, weight, bias, mean, invstd),
           {AccumulatorDType(call.x.dtype()), 1, size}}};
}

ExpectedOutputs Predict(const BackwardReduce& call) {
  const Array grad = call.grad.values();
  const Array x = call.x.values();
  const Array mean = call.mean.values();
  const Array invstd = ValuesOr(call.invstd, mean, 1);
  const reference::BatchSums sums = BatchNormBackwardReduce(grad, x, mean, invstd);
  const reference::BatchSums sizes =
      BatchNormBackwardReduce(Abs(grad), Abs(Centred(x, mean)), Zeros(mean.shape), Abs(invstd));
  return {{"sum_dy", sums.sum_dy, OfSum(call.x, sizes.sum_dy)},
          {"sum_dy_xmu", sums.sum_dy_xmu, OfSum(call.x, sizes.sum_dy_xmu)},
          {"grad_weight", sums.grad_weight, OfSum(call.x, sizes.grad_weight)},
          {"grad_bias", sums.sum_dy, OfSum(call.x, sizes.sum_dy)}};
}

ExpectedOutputs Predict(const BackwardElemt& call) {
  const Array grad = call.grad.values();
  const Array x = call.x.values();
  const Array mean = call.mean.values();
  const Array invstd = call.invstd.values();
  const Array weight = ValuesOr(call.weight, mean, 1);
  const double total = Total(call.counts);
  const Array size =
      BatchNormBackwardElemt(Abs(grad), Abs(Centred(x, mean)), Zeros(mean.shape), Abs(invstd),
                             Abs(weight), MinusAbs(call.sum_dy), MinusAbs(call.sum_dy_xmu), total);
  return {{"grad_x",
           BatchNormBackwardElemt(grad, x, mean, invstd, weight, call.sum_dy.values(),
                                  call.sum_dy_xmu.values(), total),
           {AccumulatorDType(call.x.dtype()), 3, size}}};
}

void ExpectOutputs(const std::vector<Tensor>& outputs, const ExpectedOutputs& expected) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto& [name, values, tolerance] = expected.at(i);
    if (outputs[i]) ExpectClose(name, outputs[i], values, tolerance);
  }
}

}  // namespace pullback::test
