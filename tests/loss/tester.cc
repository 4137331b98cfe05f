#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tests/loss/calls.h"
#include "tests/reference/arithmetic.h"
#include "tests/reference/elementwise.h"
#include "tests/reference/loss.h"
#include "tests/reference/softmax.h"
#include "tests/table/dice.h"

namespace pullback::test {
namespace {

using reference::Full;
using reference::Losses;

int32_t DrawReduction(Dice& dice) {
  return dice.Pick(std::array{PBK_REDUCTION_MEAN, PBK_REDUCTION_SUM, PBK_REDUCTION_NONE});
}

// A target or a weight, which may have a dtype of its own.
Tensor DrawBeside(Dice& dice, const Shape& shape, double low, double high) {
  const DLDataType dtype = dice.Chance(0.2) ? dice.Pick(kFloatDTypes) : dice.dtype;
  const Array values = dice.Uniform(shape, low, high);
  return Input(dtype, values, dice.InputLayout(shape));
}

Tensor DrawWeight(Dice& dice, const Shape& shape) {
  return dice.Chance(0.5) ? DrawBeside(dice, shape, 0.1, 3) : Tensor();
}

Shape DrawBroadcastable(Dice& dice, const Shape& shape) {
  Shape smaller(shape.begin() + dice.Integer(0, std::ssize(shape)), shape.end());
  for (int64_t& size : smaller) size = dice.Chance(0.2) ? 1 : size;
  return smaller;
}

// A target or a weight, converted to the dtype that x is computed in. An absent one is all ones.
Array ValuesBeside(const Tensor& x, const Tensor& tensor, const Shape& shape) {
  if (!tensor) return Full(shape, 1);
  const auto convert = [&](double value) { return Round(AccumulatorDType(x.dtype()), value); };
  return BroadcastTo(Map(convert, tensor.values()), shape);
}

Array Total(const Array& array) {
  return Full({}, std::accumulate(array.values.begin(), array.values.end(), 0.0L));
}

// `sizes` has the magnitudes of what goes into each result, which is a sum of `terms`.
Predictions Reduce(const Tensor& x, int32_t reduction, Losses losses, Losses sizes, int64_t terms) {
  const int64_t summed = reduction == PBK_REDUCTION_NONE ? 0 : losses.each.size();
  const double count = reduction == PBK_REDUCTION_MEAN ? losses.count : 1;
  const auto divide = [&](const Array& array) {
    return Map([&](double value) { return value / (count == 0 ? NAN : count); }, array);
  };
  for (Losses* part : {&losses, &sizes}) {
    if (reduction != PBK_REDUCTION_NONE) part->each = divide(Total(part->each));
    part->grad = divide(part->grad);
  }
  return {{.dtype = x.dtype(),
           .values = losses.each,
           .tolerance = SumOf(x, terms + summed, Abs(sizes.each)),
           .keeps_memory_order = losses.each.shape == x.shape()},
          {.dtype = x.dtype(),
           .values = losses.grad,
           .tolerance = SumOf(x, terms, Abs(sizes.grad)),
           .keeps_memory_order = true}};
}

}  // namespace

CrossEntropy CrossEntropy::Draw(Dice& dice) {
  const Shape shape = dice.Sizes(1, 4);
  const double centre = dice.Pick({0, 0, 1000, -1000});
  const double spread = dice.Pick({1, 5, 30});
  CrossEntropy call{.x = dice.Values(shape, centre - spread, centre + spread),
                    .dim = dice.Axis(shape),
                    .reduction = DrawReduction(dice),
                    .label_smoothing = dice.Pick(std::array{0.0, 0.0, 0.0, 0.1, 1.0})};
  const int64_t classes = reference::SizeAlong(shape, call.dim);
  call.weight = DrawWeight(dice, {classes});
  if (classes == 0 || dice.Chance(0.3)) {
    call.target = DrawBeside(dice, shape, 0, 2.0 / std::max<int64_t>(classes, 1));
    return call;
  }

  Shape rows = shape;
  rows.erase(call.dim < 0 ? rows.end() + call.dim : rows.begin() + call.dim);
  call.ignore_index = dice.Pick({-100, -100, 0, classes});
  const double ignored_share = dice.Pick(std::array{0.0, 0.2, 0.9});
  const auto label = [&](double draw) {
    return draw < ignored_share
               ? call.ignore_index
               : std::floor((draw - ignored_share) / (1 - ignored_share) * classes);
  };
  const Array labels = Map(label, dice.Uniform(rows, 0, 1));
  const DLDataType index_dtype = dice.Pick(std::array{kInt32, kInt64});
  call.target = Input(index_dtype, labels, dice.InputLayout(rows));
  return call;
}

Predictions CrossEntropy::Predict() const {
  const int64_t classes = reference::SizeAlong(x.shape(), dim);
  const Array weights = ValuesBeside(x, weight, {classes});
  const auto losses_of = [&](const Array& scores, const Array& targets, const Array& factors) {
    return reference::CrossEntropy(scores, targets, dim, factors, ignore_index, label_smoothing);
  };
  const Losses losses = losses_of(x.values(), target.values(), weights);

  // Rounding the sum of exponentials moves a loss by about the sum of the shares. Equal scores have
  // log(classes) times that for their loss.
  const Array targets = target.shape() == x.shape() ? Abs(target.values()) : target.values();
  Losses sizes = losses_of(x.values(), targets, Abs(weights));
  sizes.each = Add(sizes.each, losses_of(Full(x.shape(), 0), targets, Abs(weights)).each, 2);
  // The first term is a softmax, whose tester explains its size.
  const Array shares =
      reference::ClassShares(x.shape(), targets, dim, Abs(weights), ignore_index, label_smoothing);
  const auto size = [](double p, double mass, double share) {
    return share + (p > 0 ? mass * p * (2 - std::log(p)) : 0);
  };
  sizes.grad = Map(size, reference::Softmax(x.values(), dim, false), SumAlong(shares, dim), shares);
  Predictions results = Reduce(x, reduction, losses, sizes, classes);

  // An ignored row's gradient stays 0 in a mean of nothing. Full smoothing gives all others a
  // share.
  const Array counted =
      reference::ClassShares(x.shape(), targets, dim, Full({classes}, 1), ignore_index, 1);
  Array& gradient = results[1].values;
  gradient =
      Map([](double value, double share) { return share == 0 ? 0 : value; }, gradient, counted);
  return results;
}

MseLoss MseLoss::Draw(Dice& dice) {
  const Shape shape = dice.Sizes(0, 4);
  const double centre = dice.Pick({0, 0, 100});
  return {.x = dice.Values(shape, centre - 1, centre + 1),
          .target = DrawBeside(dice, dice.Chance(0.3) ? DrawBroadcastable(dice, shape) : shape,
                               centre - 1, centre + 1),
          .reduction = DrawReduction(dice)};
}

Predictions MseLoss::Predict() const {
  const Losses losses = reference::MseLoss(x.values(), ValuesBeside(x, target, x.shape()));
  return Reduce(x, reduction, losses, losses, 1);
}

BinaryCrossEntropyWithLogits BinaryCrossEntropyWithLogits::Draw(Dice& dice) {
  const Shape shape = dice.Sizes(0, 4);
  const double spread = dice.Pick({1, 5, 50});
  BinaryCrossEntropyWithLogits call{.x = dice.Values(shape, -spread, spread),
                                    .target = DrawBeside(dice, shape, 0, 1),
                                    .weight = DrawWeight(dice, DrawBroadcastable(dice, shape)),
                                    .pos_weight = DrawWeight(dice, DrawBroadcastable(dice, shape)),
                                    .reduction = DrawReduction(dice)};
  if (dice.Chance(0.5)) {
    call.target.SetValues(Map([](double p) { return std::round(p); }, call.target.values()));
  }
  return call;
}

Predictions BinaryCrossEntropyWithLogits::Predict() const {
  const Shape& shape = x.shape();
  const Array weights = ValuesBeside(x, weight, shape);
  const Array pos_weights = ValuesBeside(x, pos_weight, shape);
  const Array targets = ValuesBeside(x, target, shape);
  const Losses losses = reference::BinaryCrossEntropy(x.values(), targets, weights, pos_weights);

  // Each result is the sum of a term for either class.
  const auto term = [&](double label) {
    const Array share =
        Map([&](double p, double w) { return w * (label == 1 ? p : 1 - p); }, targets, weights);
    return reference::BinaryCrossEntropy(x.values(), Full(shape, label), share, pos_weights);
  };
  const Losses yes = term(1);
  const Losses no = term(0);
  // Below the normal numbers, exp(-|x|) is as coarse as the least of them, and weights scale that.
  const DLDataType wide = AccumulatorDType(x.dtype());
  const auto coarseness = [&](double p, double w, double pos_w) {
    const double least = SmallestSubnormal(wide) / Epsilon(wide);
    const double size = least * std::abs(w) * (std::abs(p * pos_w) + std::abs(1 - p));
    return std::isfinite(size) ? size : 0;
  };
  const Array floor = Map(coarseness, targets, weights, pos_weights);
  const Losses sizes{Add(Add(Abs(yes.each), Abs(no.each)), floor),
                     Add(Add(Abs(yes.grad), Abs(no.grad)), floor)};
  return Reduce(x, reduction, losses, sizes, /*terms=*/2);
}

}  // namespace pullback::test
