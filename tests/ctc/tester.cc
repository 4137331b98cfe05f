#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tests/ctc/calls.h"
#include "tests/reference/ctc.h"
#include "tests/reference/softmax.h"
#include "tests/table/dice.h"

namespace pullback::test {
namespace {

using reference::Full;
using reference::Zeros;

Tensor HoldingIntegers(Dice& dice, const Array& values) {
  const DLDataType dtype = dice.Pick(std::array{kInt32, kInt64});
  return Input(dtype, values, dice.InputLayout(values.shape));
}

// Padding is no valid label. Targets lie end to end unless `shape` has rows.
Array DrawTargets(Dice& dice, const Shape& shape, const Array& lengths, int64_t classes,
                  int64_t blank) {
  Array targets = Full(shape, -1);
  for (int64_t n = 0, next = 0; n < lengths.size(); ++n) {
    if (shape.size() == 2) next = n * shape[1];
    for (int64_t i = 0; i < static_cast<int64_t>(lengths[n]); ++i) {
      targets[next++] = static_cast<double>((blank + dice.Integer(1, classes - 1)) % classes);
    }
  }
  return targets;
}

double Total(const Array& array) {
  return std::accumulate(array.values.begin(), array.values.end(), 0.0);
}

// How large the logarithms in the lattice are. That is the loss, if each frame's probabilities add
// up to 1. If not, the frames' excesses may cancel in the loss, but are in the lattice meanwhile.
double LatticeSize(const Array& log_probs, double loss) {
  const Array normalised = reference::Softmax(log_probs, -1, true);
  double excesses = 0;
  for (int64_t i = 0; i < log_probs.size(); i += log_probs.shape[1]) {
    const double excess = log_probs[i] - normalised[i];
    if (!std::isfinite(excess)) continue;
    loss += excess;
    excesses += std::abs(excess);
  }
  return std::abs(loss) + excesses;
}

}  // namespace

CtcLoss CtcLoss::Draw(Dice& dice) {
  const bool is_batched = dice.Chance(0.85);
  const int64_t frames = dice.Integer(0, std::min<int64_t>(dice.elements / 3, 100));
  const int64_t batch = is_batched ? dice.Integer(0, dice.elements > 10'000 ? 30 : 4) : 1;
  const int64_t classes = dice.Integer(2, 3 + dice.elements / (1 + frames * batch + 10));
  const int64_t longest = dice.Integer(0, frames / 2 + 1);

  // A broadcast axis repeats its first values, so the lengths are read back.
  const auto draw_lengths = [&](int64_t least, int64_t most) {
    Array lengths = Zeros(is_batched ? Shape{batch} : Shape());
    for (double& length : lengths.values) length = static_cast<double>(dice.Integer(least, most));
    return HoldingIntegers(dice, lengths);
  };
  const Shape shape = is_batched ? Shape{frames, batch, classes} : Shape{frames, classes};
  const double spread = dice.Pick({1, 5, 20});
  CtcLoss call{
      .log_probs = dice.Holding(reference::Softmax(dice.Uniform(shape, -spread, spread), -1, true)),
      .input_lengths = draw_lengths(dice.Chance(0.2) ? 0 : frames * 3 / 4, frames),
      .target_lengths = draw_lengths(0, longest),
      .blank = dice.Pick({0, 0, classes / 2, classes - 1}),
      .reduction = dice.Pick(std::array{PBK_REDUCTION_MEAN, PBK_REDUCTION_SUM, PBK_REDUCTION_NONE}),
      .zero_infinity = dice.Chance(0.5)};

  const Array lengths = call.target_lengths.values();
  const Shape room = dice.Chance(0.3) ? Shape{static_cast<int64_t>(Total(lengths))}
                     : is_batched     ? Shape{batch, longest}
                                      : Shape{longest};
  const Array targets = DrawTargets(dice, room, lengths, classes, call.blank);
  const DLDataType dtype = dice.Pick(std::array{kInt32, kInt64});
  call.targets = Input(dtype, targets, dice.OutputLayout(room));  // Never broadcast.
  return call;
}

Predictions CtcLoss::Predict() const {
  const Array scores = log_probs.values();
  const Array all_labels = targets.values();
  const Array frame_counts = input_lengths.values();
  const Array label_counts = target_lengths.values();
  const int64_t batch = frame_counts.size();
  const int64_t classes = scores.shape.back();
  // The lattice is always double, so its errors show only in float64. They are those of adding to
  // its logarithms at each frame.
  const bool shows_lattice = log_probs.dtype() == kFloat64;

  Array losses = Zeros(scores.shape.size() == 3 ? Shape{batch} : Shape());
  Array loss_sizes = losses;
  Array gradient = Zeros(scores.shape);
  Array gradient_sizes = gradient;
  for (int64_t n = 0, next = 0; n < batch; ++n) {
    const auto frames = static_cast<int64_t>(frame_counts[n]);
    const auto place = [&](int64_t i) { return (i / classes * batch + n) * classes + i % classes; };
    Array own = Zeros({frames, classes});
    for (int64_t i = 0; i < own.size(); ++i) own[i] = scores[place(i)];
    if (all_labels.shape.size() == 2) next = n * all_labels.shape[1];
    std::vector<int64_t> labels(static_cast<size_t>(label_counts[n]));
    for (int64_t& label : labels) label = static_cast<int64_t>(all_labels[next++]);

    const reference::CtcResult result = reference::Ctc(own, labels, blank);
    if (zero_infinity && result.loss == INFINITY) continue;
    const double weight =
        reduction == PBK_REDUCTION_MEAN ? 1 / (std::max(label_counts[n], 1.0) * batch) : 1;
    losses[n] = weight * result.loss;
    const double size = 1 + (shows_lattice ? LatticeSize(own, result.loss) : std::abs(result.loss));
    loss_sizes[n] = weight * size;
    const double share_size = shows_lattice ? size : 1;
    for (int64_t i = 0; i < own.size(); ++i) {
      gradient[place(i)] = weight * result.grad[i];
      gradient_sizes[place(i)] = weight * (std::exp(own[i]) + share_size);
    }
  }
  if (reduction != PBK_REDUCTION_NONE) {
    losses = Full({}, reduction == PBK_REDUCTION_MEAN && batch == 0 ? NAN : Total(losses));
    loss_sizes = Full({}, Total(loss_sizes));
  }
  const int64_t terms = shows_lattice ? scores.shape[0] + batch : 1;
  return {{.dtype = log_probs.dtype(),
           .values = losses,
           .tolerance = SumOf(log_probs, terms, loss_sizes)},
          {.dtype = log_probs.dtype(),
           .values = gradient,
           .tolerance = SumOf(log_probs, terms, gradient_sizes),
           .keeps_memory_order = true}};
}

}  // namespace pullback::test
