// Normalisation by given statistics, and the two halves of its gradient.
#include <cmath>

#include "core/cpu/batch_norm/passes.h"
#include "core/problems/batch_norm.h"

namespace pullback::cpu::batch_norm {
namespace {

// The mean as the kernels subtract it, and the rest of it, which they leave in x - centre. Making
// up for that rest lets a float64 mean keep all its digits.
class SplitMean {
 public:
  SplitMean(Arena& arena, const View& mean, DType dtype) : centre_(ReadChannels(arena, mean)) {
    if (mean.dtype != kFloat64 || dtype == kFloat64) return;
    rest_ = ReadChannels(arena, mean);
    RoundCentres(dtype, centre_);
    for (size_t c = 0; c < rest_.size(); ++c) {
      rest_[c] = std::isfinite(centre_[c]) ? rest_[c] - centre_[c] : 0;
    }
  }

  Channels centre() const { return centre_; }

  // values -= rest * factor. An infinite factor has made its mark already, and would add only NaN.
  void Correct(Channels values, Channels factor) const {
    for (size_t c = 0; c < rest_.size(); ++c) {
      if (std::isfinite(factor[c])) values[c] -= rest_[c] * factor[c];
    }
  }

 private:
  Channels centre_;
  Channels rest_;
};

void MultiplyBy(Arena& arena, const OptionalView& factors, Channels values) {
  if (!factors) return;
  const Arena::Scope scope(arena);
  const Channels factor = ReadChannels(arena, *factors);
  for (size_t c = 0; c < values.size(); ++c) values[c] *= factor[c];
}

}  // namespace
}  // namespace pullback::cpu::batch_norm

namespace pullback {

using namespace cpu::batch_norm;  // NOLINT: the back end's entry points are declared outside it

void RunOnCpu(Job& job, const BatchNormElemtProblem& problem) {
  if (!problem.out || problem.x.empty()) return;
  Arena& arena = job.arena();
  const SplitMean mean(arena, problem.mean, problem.x.dtype);
  const Channels scale = ReadChannels(arena, problem.invstd);
  MultiplyBy(arena, problem.weight, scale);
  const Channels shift =
      problem.bias ? ReadChannels(arena, *problem.bias) : arena.Make<double>(std::ssize(scale));
  mean.Correct(shift, scale);
  MapBatch(job, problem.x, nullptr, {mean.centre(), scale, shift, {}}, *problem.out);
}

void RunOnCpu(Job& job, const BatchNormBackwardReduceProblem& problem) {
  if (!problem.sum_dy && !problem.sum_dy_xmu && !problem.grad_weight && !problem.grad_bias) return;
  Arena& arena = job.arena();
  Sums sums;
  if (problem.x.empty()) {
    sums.sum = sums.product = arena.Make<double>(problem.x.shape[kChannelAxis]);
  } else {
    const SplitMean mean(arena, problem.mean, problem.x.dtype);
    sums = SumBatch(job, problem.x, &problem.grad, mean.centre());
    mean.Correct(sums.product, sums.sum);
  }
  WriteChannels(sums.sum, problem.sum_dy);
  WriteChannels(sums.sum, problem.grad_bias);
  WriteChannels(sums.product, problem.sum_dy_xmu);
  // An empty rank gives zeros, whatever its statistics hold.
  if (!problem.x.empty()) MultiplyBy(arena, problem.invstd, sums.product);
  WriteChannels(sums.product, problem.grad_weight);
}

void RunOnCpu(Job& job, const BatchNormBackwardElemtProblem& problem) {
  if (!problem.grad_x || problem.x.empty()) return;
  Arena& arena = job.arena();
  const SplitMean mean(arena, problem.mean, problem.x.dtype);
  const Channels scale = ReadChannels(arena, problem.invstd);
  const Channels shift = ReadChannels(arena, problem.sum_dy);
  const Channels slope = ReadChannels(arena, problem.sum_dy_xmu);
  const double share = 1 / static_cast<double>(problem.total_count);
  for (size_t c = 0; c < scale.size(); ++c) {
    shift[c] *= share;
    slope[c] = slope[c] * share * scale[c] * scale[c];
  }
  MultiplyBy(arena, problem.weight, scale);
  mean.Correct(shift, slope);
  MapBatch(job, problem.x, &problem.grad, {mean.centre(), scale, shift, slope}, *problem.grad_x);
}

}  // namespace pullback
