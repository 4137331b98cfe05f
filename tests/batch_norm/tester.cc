#include "tests/batch_norm/tester.h"

#include <algorithm>
#include <cmath>

#include "tests/batch_norm/calls.h"
#include "tests/reference/batch_norm.h"

namespace pullback::test {
namespace {

using reference::Full;
using reference::Zeros;

// However long a sum is, it may drift no further than a float32 sum of this many terms does.
constexpr int64_t kLongestFloatSum = 32;

struct Expected {
  const char* name;
  Array values;
  Tolerance tolerance;
};

Array Negated(const Array& array) { return Add(Zeros(array.shape), array, -1); }

// The inputs of a case. The batch is one of two ranks, and the other has three elements more.
class Batch {
 public:
  explicit Batch(const BatchNormCase& settings)
      : case_(settings),
        channels_{settings.shape[1]},
        count_(reference::CountPerChannel(settings.shape)),
        arithmetic_(AccumulatorDType(settings.dtype)),
        channel_dtype_(settings.channel_dtype.value_or(arithmetic_)),
        counts_(Integers(kInt64, {count_, count_ + 3})) {
    Random random(count_);
    Array x = random.Uniform(case_.shape);
    Array grad = random.Uniform(case_.shape);
    if (case_.edit) case_.edit(x, grad);
    x_ = Input(case_.dtype, x, case_.x_layout(case_.shape));
    grad_ = Input(case_.dtype, grad, case_.grad_layout(case_.shape));
    stats_ = reference::BatchNormStats(x_.values(), kEps);
    mean_ = ChannelInput(stats_.mean);
    invstd_ = ChannelInput(stats_.invstd);
    const double typical_sum = std::sqrt(count_);
    sum_dy_ = ChannelInput(random.Uniform(channels_, -typical_sum, typical_sum));
    sum_dy_xmu_ = ChannelInput(Add(Zeros(channels_), random.Uniform(channels_), 1e-2));
    if (!case_.is_affine) return;
    weight_ = ChannelInput(random.Uniform(channels_, -2, 2));
    bias_ = ChannelInput(random.Uniform(channels_));
  }

  std::vector<Tensor> Compute(const Target& target) const {
    const Stats stats{x_, ChannelOutput(), ChannelOutput()};
    const Elemt elemt{x_, weight_, bias_, mean_, invstd_, BatchOutput()};
    const BackwardReduce reduce{
        grad_,          x_, mean_, invstd_, ChannelOutput(), ChannelOutput(), ChannelOutput(),
        ChannelOutput()};
    const BackwardElemt backward{grad_,   x_,          mean_,   invstd_,      weight_,
                                 sum_dy_, sum_dy_xmu_, counts_, BatchOutput()};
    for (const Op& op : {Op(stats), Op(elemt), Op(reduce), Op(backward)}) target.Run(op);
    return {stats.mean,        stats.invstd,       elemt.out,        reduce.sum_dy,
            reduce.sum_dy_xmu, reduce.grad_weight, reduce.grad_bias, backward.grad_x};
  }

  // In the order of Compute. A magnitude is the same formula with no term negative, in which x
  // counts only by its distance from the mean: an error that grows with the mean fails.
  std::vector<Expected> Expect() const {
    const Array x = x_.values();
    const Array grad = grad_.values();
    const Array mean = mean_.values();
    const Array invstd = invstd_.values();
    const Array weight = weight_ ? weight_.values() : Full(channels_, 1);
    const Array bias = bias_ ? bias_.values() : Zeros(channels_);
    const Array sum_dy = sum_dy_.values();
    const Array sum_dy_xmu = sum_dy_xmu_.values();
    const auto total = static_cast<double>(2 * count_ + 3);

    const Array distance = Abs(Centred(x, mean));
    const Array zero = Zeros(channels_);
    const reference::BatchSums sums = BatchNormBackwardReduce(grad, x, mean, invstd);
    const reference::BatchSums sizes = BatchNormBackwardReduce(Abs(grad), distance, zero, invstd);
    return {{"mean", stats_.mean, OfSum(MeanMagnitude())},
            {"invstd", stats_.invstd, OfSum(stats_.invstd)},
            {"out",
             BatchNormElemt(x, weight, bias, mean, invstd),
             {arithmetic_, 1, BatchNormElemt(distance, Abs(weight), Abs(bias), zero, invstd)}},
            {"sum_dy", sums.sum_dy, OfSum(sizes.sum_dy)},
            {"sum_dy_xmu", sums.sum_dy_xmu, OfSum(sizes.sum_dy_xmu)},
            {"grad_weight", sums.grad_weight, OfSum(sizes.grad_weight)},
            {"grad_bias", sums.sum_dy, OfSum(sizes.sum_dy)},
            {"grad_x",
             BatchNormBackwardElemt(grad, x, mean, invstd, weight, sum_dy, sum_dy_xmu, total),
             {arithmetic_, 3,
              BatchNormBackwardElemt(Abs(grad), distance, zero, invstd, Abs(weight),
                                     Negated(Abs(sum_dy)), Negated(Abs(sum_dy_xmu)), total)}}};
  }

 private:
  Tensor ChannelInput(const Array& values) const {
    return Input(channel_dtype_, values, case_.channel_layout(channels_));
  }
  Tensor ChannelOutput() const {
    return Output(channel_dtype_, channels_, case_.channel_layout(channels_));
  }
  Tensor BatchOutput() const {
    return Output(case_.dtype, case_.shape, case_.out_layout(case_.shape));
  }

  // In float64 the reference's own sums drift.
  Tolerance OfSum(const Array& magnitude) const {
    const int64_t terms = arithmetic_ == kFloat64 ? count_ : std::min(count_, kLongestFloatSum);
    return {arithmetic_, terms, magnitude};
  }

  // The standard deviation, and the mean itself as far as the reference's doubles feel it.
  Array MeanMagnitude() const {
    Array deviation = stats_.variance;
    for (double& value : deviation.values) value = std::sqrt(value);
    return Add(deviation, Abs(stats_.mean), Epsilon(kFloat64) / Epsilon(arithmetic_));
  }

  const BatchNormCase& case_;
  Shape channels_;
  int64_t count_;
  DLDataType arithmetic_;
  DLDataType channel_dtype_;
  reference::BatchStats stats_;
  Tensor counts_, x_, grad_, mean_, invstd_, weight_, bias_, sum_dy_, sum_dy_xmu_;
};

}  // namespace

Layout ChannelsLast(const Shape& shape) {
  Shape order{0};
  for (int64_t axis = 2; axis < std::ssize(shape); ++axis) order.push_back(axis);
  order.push_back(1);
  return Permuted(shape, order);
}

void BatchNormCase::Check(Targets targets) const {
  const Batch batch(*this);
  const std::vector<Expected> expected = batch.Expect();
  BOOST_TEST_CONTEXT("x is " << ToString(dtype) << ' ' << ToString(shape)) {
    targets([&](const Target& target) {
      const std::vector<Tensor> results = batch.Compute(target);
      for (size_t i = 0; i < results.size(); ++i) {
        ExpectClose(expected[i].name, results[i], expected[i].values, expected[i].tolerance);
      }
    });
  }
}

void BatchNormCase::CheckSameBits() const {
  const Batch batch(*this);
  ExpectSameBitsOnAnyThreads([&](const Target& target) { return batch.Compute(target); });
}

}  // namespace pullback::test
