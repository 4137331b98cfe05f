#include "core/cpu/ctc/lattice.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/cpu/targets.h"
#include "core/tensor/integers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/ctc/lattice.cc"
#include <hwy/foreach_target.h>

#include "core/cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {
namespace {

using D = hn::ScalableTag<double>;
using V = hn::Vec<D>;

// Every count below is a whole number of vectors.

// sums = log(exp(a) + exp(b)) = max(a, b) + log(1 + exp(-|a - b|)). `sums` is neither input.
// A processor overlaps more turns of two short loops than of one long one.
HWY_NOINLINE void AddLogs(int64_t count, const double* a, const double* b, double* sums) {
  const D d;
  for (int64_t i = 0; i < count; i += kLanes<double>) {
    const V x = Read(d, a + i);
    const V y = Read(d, b + i);
    // Two states that are both out of reach differ by NaN.
    V ratio[] = {hn::IfThenZeroElse(hn::Eq(x, y), hn::Neg(hn::AbsDiff(x, y)))};
    ExpPlus(d, ratio, {1});
    Write(ratio[0], d, sums + i);
  }
  for (int64_t i = 0; i < count; i += kLanes<double>) {
    const V larger = hn::Max(Read(d, a + i), Read(d, b + i));
    Write(hn::Add(larger, Log(d, Read(d, sums + i))), d, sums + i);
  }
}

// Lets each alignment stay, or move on. Blank i lies between the labels behind[i] and ahead[i].
void MoveAlignments(int64_t count, const double* may_skip, const double* behind, double* blanks,
                    double* ahead, double* entries) {
  const D d;
  double* sums = entries + count;
  AddLogs(count, blanks, behind, sums);
  for (int64_t i = 0; i < count; i += kLanes<double>) {
    const V either = Read(d, sums + i);
    const auto skips = hn::Ne(Read(d, may_skip + i), hn::Zero(d));
    Write(hn::IfThenElse(skips, either, Read(d, blanks + i)), d, entries + i);
    Write(either, d, blanks + i);
  }
  AddLogs(count, ahead, entries, sums);
  std::copy_n(sums, count, ahead);
}

// Kahan's summation, since equal frames would otherwise round the same way every time. A carry is
// dropped if it is NaN, or too large to be a rounding of what its state has since become.
void AddScores(int64_t count, const double* scores, double* carries, double* row) {
  const D d;
  const V epsilon = hn::Set(d, std::numeric_limits<double>::epsilon());
  for (int64_t i = 0; i < count; i += kLanes<double>) {
    const V before = Read(d, row + i);
    const V carry = Read(d, carries + i);
    const auto fits = hn::Lt(hn::Abs(carry), hn::Mul(hn::Abs(before), epsilon));
    const V term = hn::Add(Read(d, scores + i), hn::IfThenElseZero(fits, carry));
    const V after = hn::Add(before, term);
    Write(hn::Sub(term, hn::Sub(after, before)), d, carries + i);
    Write(after, d, row + i);
  }
}

// Replaces the log probability of coming to each state by the share of all that pass through it.
void MakeShares(int64_t count, const double* leaving, double total, double* coming) {
  const D d;
  for (int64_t i = 0; i < count; i += kLanes<double>) {
    const V through = hn::Add(Read(d, coming + i), Read(d, leaving + i));
    Write(Exp(d, hn::Sub(through, hn::Set(d, total))), d, coming + i);
  }
}

}  // namespace
}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pullback::cpu {

int64_t CtcLattice::Width(const CtcSequence& sequence) {
  return RoundUp(std::ssize(sequence.labels) + 1, kGap);
}

int64_t CtcLattice::ScratchSize(const CtcSequence& sequence, bool keeps_history) {
  const int64_t width = Width(sequence);
  const int64_t rows = CheckedAdd(keeps_history ? sequence.frames : 0, 3, "log_probs");
  return CheckedAdd(3 * width, CheckedMul(rows, 2 * width + kGap, "log_probs"), "log_probs");
}

CtcLattice::CtcLattice(Isa isa, const Matrix& log_probs, const CtcSequence& sequence, int64_t blank,
                       bool keeps_history, double* scratch)
    : isa_(isa),
      log_probs_(log_probs),
      sequence_(sequence),
      blank_(blank),
      keeps_history_(keeps_history),
      width_(Width(sequence)),
      may_skip_(scratch),
      entries_(may_skip_ + width_),
      scores_(entries_ + 2 * width_),
      carries_(scores_ + row_size()),
      row_(carries_ + row_size()) {
  std::fill_n(scores_, row_size(), 0);
  std::fill_n(may_skip_, width_, 1);
  for (size_t i = 1; i < sequence.labels.size(); ++i) {
    if (sequence.labels[i] == sequence.labels[i - 1]) may_skip_[i] = 0;
  }
}

double CtcLattice::Forward() {
  StartAtBlank(0);
  for (int64_t frame = 0; frame < sequence_.frames; ++frame) {
    Move(Direction::kForward);
    Emit(frame);
    if (keeps_history_) std::copy_n(row_, row_size(), History(frame));
  }
  Move(Direction::kForward);  // Those that end at the last label join those at the last blank.
  return row_[sequence_.labels.size()];
}

void CtcLattice::Backward(double total) {
  StartAtBlank(std::ssize(sequence_.labels));
  for (int64_t frame = sequence_.frames - 1; frame >= 0; --frame) {
    Move(Direction::kBackward);
    PULLBACK_DISPATCH(isa_, MakeShares)(row_size(), row_, total, History(frame));
    Emit(frame);
  }
}

double CtcLattice::BlankShare(int64_t frame) const {
  const double* shares = History(frame);
  return std::reduce(shares, shares + sequence_.labels.size() + 1);
}

void CtcLattice::StartAtBlank(int64_t index) {
  std::fill_n(row_, row_size(), -INFINITY);
  std::fill_n(carries_, row_size(), 0);
  row_[index] = 0;
}

void CtcLattice::Move(Direction direction) {
  double* behind = Labels(row_) - 1;
  double* ahead = Labels(row_);
  if (direction == Direction::kBackward) std::swap(behind, ahead);
  PULLBACK_DISPATCH(isa_, MoveAlignments)(width_, may_skip_, behind, row_, ahead, entries_);
}

// Multiplies each state by the probability that this frame has its class.
void CtcLattice::Emit(int64_t frame) {
  VisitFloat(log_probs_.dtype, [&]<class Stored>() {
    const Stored* scores = log_probs_.From(frame).As<Stored>();
    const auto score = [&](int64_t index) {
      return hwy::ConvertScalarTo<Wide<Stored>>(scores[index * log_probs_.column_stride]);
    };
    std::fill_n(scores_, sequence_.labels.size() + 1, score(blank_));
    std::ranges::transform(sequence_.labels, Labels(scores_), score);
  });
  PULLBACK_DISPATCH(isa_, AddScores)(row_size(), scores_, carries_, row_);
}

}  // namespace pullback::cpu
#endif
