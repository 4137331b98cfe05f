// q, of problems/loss.h, has two parts. A label's own share is one number for a row, and scalar
// code handles it. Probabilities and smoothing give a share to every class, and take more passes.
#include <algorithm>
#include <cmath>

#include "core/cpu/float_types.h"
#include "core/cpu/loss/reduction.h"
#include "core/cpu/recast.h"
#include "core/cpu/targets.h"
#include "core/problems/copy.h"
#include "core/problems/loss.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/loss/cross_entropy.cc"
#include <hwy/foreach_target.h>

#include "core/cpu/loss/surprise-inl.h"
#include "core/cpu/math-inl.h"
#include "core/cpu/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {
namespace {

enum { kX, kGrad, kLoss, kLabels, kProbabilities, kWeight };

// What the labels pick out of one row or, across, out of one row for each lane.
template <class T, bool kAcross>
class Labels {
  using D = hn::ScalableTag<T>;
  static constexpr int64_t kRows = kAcross ? kLanes<T> : 1;

 public:
  HWY_INLINE Labels(const RowBlock& block, int64_t first_row, const CrossEntropyProblem& problem,
                    const T* weights)
      : block_(block), first_row_(first_row) {
    const RowBlock::Place& place = block.places[kLabels];
    const T kept = static_cast<T>(1 - problem.smoothing);
    for (int64_t i = 0; i < std::min(kRows, block.rows - first_row); ++i) {
      if (!problem.probabilities) {
        const int64_t label = problem.labels[place.offset + (first_row + i) * place.row_stride];
        if (label == problem.ignored_label) continue;
        columns_[i] = label;
        shares_[i] = weights == nullptr ? kept : kept * weights[label];
        scores_[i] = At(kX, i);
      }
      counts_[i] = 1;
    }
  }

  // Rows that are neither ignored nor padding.
  HWY_INLINE hn::Mask<D> counted() const { return hn::Ne(Load(counts_), hn::Zero(D())); }
  HWY_INLINE hn::Vec<D> shares() const { return Load(shares_); }
  HWY_INLINE hn::Vec<D> scores() const { return Load(scores_); }

  HWY_INLINE void SubtractSharesFromGrad(T scale) const {
    for (int64_t i = 0; i < kRows; ++i) {
      if (shares_[i] != 0) At(kGrad, i) -= shares_[i] * scale;
    }
  }

 private:
  static HWY_INLINE hn::Vec<D> Load(const T* values) {
    return kAcross ? hn::LoadU(D(), values) : hn::Set(D(), *values);
  }
  HWY_INLINE T& At(int operand, int64_t i) const {
    const RowBlock::Place& place = block_.places[operand];
    return reinterpret_cast<T*>(
        place.data)[(first_row_ + i) * place.row_stride + columns_[i] * place.column_stride];
  }

  const RowBlock& block_;
  int64_t first_row_;
  int64_t columns_[kRows] = {};
  T counts_[kRows] = {};
  T shares_[kRows] = {};
  T scores_[kRows] = {};
};

// Returns the sum of the block's losses. `weights` is contiguous, or null.
template <class T>
HWY_FLATTEN double CrossEntropy(const RowBlock& block, const CrossEntropyProblem& problem,
                                const T* weights, T scale) {
  const hn::ScalableTag<T> d;
  const bool is_dense = problem.is_dense();
  const bool has_grad = block.Has(kGrad);
  const auto kept = hn::Set(d, static_cast<T>(1 - problem.smoothing));
  const auto spread = hn::Set(d, static_cast<T>(problem.smoothing / block.columns));
  const auto dense_share = [&](auto at) HWY_ATTR {
    const auto p =
        at.block.Has(kProbabilities) ? hn::MulAdd(at.Read(kProbabilities), kept, spread) : spread;
    return at.block.Has(kWeight) ? hn::Mul(p, at.Read(kWeight)) : p;
  };

  double total = 0;
  ForEachRow<T>(block, [&]<bool kAcross>(Row<T, kAcross> row) HWY_ATTR {
    const Labels<T, kAcross> labels(block, row.index(), problem, weights);
    const auto counted = labels.counted();
    if (hn::AllFalse(d, counted)) {
      if (block.Has(kLoss)) row.Write(kLoss, hn::Zero(d));
      if (has_grad) row.ForEach([&](auto at) HWY_ATTR { at.Write(kGrad, hn::Zero(d)); });
      return;
    }

    // -log(softmax(x)) = (largest - x) + log(sum). x is last read as grad is first written.
    const auto largest = row.Max([&](auto at) HWY_ATTR { return at.Read(kX); });
    auto mass = labels.shares();
    auto loss = Surprise(d, mass, hn::Sub(largest, labels.scores()));
    if (is_dense) {
      mass = hn::Add(mass, row.Sum(dense_share));
      loss = hn::Add(loss, row.Sum([&](auto at) HWY_ATTR {
        return Surprise(d, dense_share(at), hn::Sub(largest, at.Read(kX)));
      }));
    }
    const auto sum = row.Sum([&](auto at) HWY_ATTR {
      const auto e = Exp(d, hn::Sub(at.Read(kX), largest));
      if (has_grad) at.Write(kGrad, e);
      return e;
    });
    loss = hn::IfThenElseZero(counted, hn::MulAdd(mass, Log(d, sum), loss));
    if (block.Has(kLoss)) row.Write(kLoss, loss);
    total += kAcross ? hn::ReduceSum(d, loss) : hn::GetLane(loss);
    if (!has_grad) return;

    const auto factor = hn::Div(mass, sum);
    row.ForEach([&](auto at) HWY_ATTR {
      auto grad = hn::Mul(at.Read(kGrad), factor);
      if (is_dense) grad = hn::Sub(grad, dense_share(at));
      at.Write(kGrad, hn::IfThenElseZero(counted, hn::Mul(grad, hn::Set(d, scale))));
    });
    labels.SubtractSharesFromGrad(scale);
  });
  return total;
}

}  // namespace
}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pullback {

using namespace cpu;  // NOLINT: the back end's entry points are declared outside it

namespace {

constexpr double kNanosecondsPerScore = 0.7;
constexpr double kNanosecondsPerLabel = 0.7;

// A contiguous copy in T, which broadcasts along the classes of x.
template <class T>
OptionalView WideWeight(Job& job, const CrossEntropyProblem& problem) {
  if (!problem.weight) return std::nullopt;
  Dims shape = problem.weight->shape;
  T* values = job.arena().Allocate<T>(shape[0]);
  Recast(job.isa(), 1, shape[0], Matrix::Of(*problem.weight), Matrix::RowMajor(values, 0));
  shape.resize(problem.x.rank() - problem.axis, 1);
  return View::RowMajor(values, kDTypeOf<T>, shape);
}

// The same few weights round the same way over and over, so what each addition loses is kept.
template <class T>
double SumOfWeights(std::span<const int64_t> labels, int64_t ignored_label, const T* weights) {
  double sum = 0;
  double lost = 0;
  for (const int64_t label : labels) {
    if (label == ignored_label) continue;
    const double before = sum;
    sum += weights[label];
    lost += weights[label] - (sum - before);
  }
  return std::isfinite(sum) ? sum + lost : sum;
}

// What a mean divides by. `rows` locates the labels.
template <class T>
double CountRows(Job& job, const CrossEntropyProblem& problem, const View& rows, const T* weights) {
  if (problem.probabilities) return static_cast<double>(rows.count());
  const RowLoop loop = RowLoop::OverElements({Locates(&rows)});
  return SumOverBlocks(job, loop, kNanosecondsPerLabel, [&](const RowBlock& block) {
    const auto labels = problem.labels.subspan(block.places[0].offset, block.columns);
    if (weights != nullptr) return SumOfWeights(labels, problem.ignored_label, weights);
    return static_cast<double>(block.columns - std::ranges::count(labels, problem.ignored_label));
  });
}

template <class T>
void Run(Job& job, const CrossEntropyProblem& problem) {
  const View& x = problem.x;
  const LossOutputs& outputs = problem.outputs;
  const OptionalView weight = WideWeight<T>(job, problem);
  const T* weights = weight ? reinterpret_cast<const T*>(weight->data) : nullptr;
  Dims row_shape = x.shape;
  row_shape[problem.axis] = 1;
  const View rows = View::RowMajor(nullptr, kInt64, row_shape);
  const bool is_mean = outputs.reduction == PBK_REDUCTION_MEAN;
  const double scale = ScaleOf(outputs, is_mean ? CountRows(job, problem, rows, weights) : 0);

  const RowLoop loop = RowLoop::OverRows(
      {Reads(&x), Writes(outputs.grad), WritesEachLoss(outputs).PerRow(), Locates(&rows),
       Reads(problem.probabilities), problem.is_dense() ? Reads(weight) : LoopOperand()},
      {problem.axis}, RowLoop::Across::kShortRows);
  const auto kernel = PULLBACK_DISPATCH(job.isa(), CrossEntropy<T>);
  const double sum = SumOverBlocks(job, loop, kNanosecondsPerScore, [&](const RowBlock& block) {
    return kernel(block, problem, weights, static_cast<T>(scale));
  });
  WriteReducedLoss(job, outputs, sum * scale);
}

// There may be rows even so, with no classes. The loss of each is 0.
void RunOnEmpty(Job& job, const LossOutputs& outputs) {
  WriteReducedLoss(job, outputs, 0 * ScaleOf(outputs, 0));
  const View* losses = WritesEachLoss(outputs).view;
  if (losses == nullptr || losses->empty()) return;
  double zero = 0;  // Its bytes are those of 0 in any float dtype.
  View zeros = View::RowMajor(&zero, losses->dtype, losses->shape);
  std::ranges::fill(zeros.strides, 0);
  RunOnCpu(job, CopyProblem{zeros, *losses});
}

}  // namespace

void RunOnCpu(Job& job, const CrossEntropyProblem& problem) {
  if (problem.x.empty()) return RunOnEmpty(job, problem.outputs);
  VisitWide(problem.x.dtype, [&]<class T>() { Run<T>(job, problem); });
}

}  // namespace pullback
#endif
