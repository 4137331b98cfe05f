#include "core/cpu/lstm/group_sums.h"

#include <algorithm>
#include <utility>

namespace pullback::cpu {
namespace {

// At this depth, loading and storing the total is 3% of a product, and 128 KiB hold the rows of
// 64 hidden units.
constexpr int64_t kRoomRows = 128;

}  // namespace

template <class T>
GroupSums<T>::GroupSums(Job& job, const LstmSizes& sizes, int64_t layer,
                        const Recurrence& recurrence, bool wanted)
    : isa_(job.isa()),
      kernels_(GemmKernels<T>::For(job.isa())),
      groups_(recurrence.groups()),
      room_(std::max(kRoomRows, recurrence.MostSlotsOfAGroup())),
      state_(sizes.state()),
      width_(state_ + sizes.InputOf(layer) + 1) {
  const int64_t rows = recurrence.group_team().size() * room_;
  grad_gates_ = Rows<T>::Allocate(job.arena(), rows, sizes.gates());
  if (!wanted) return;
  operands_ = Rows<T>::Allocate(job.arena(), rows, RoundUp(width_, kCacheLine / sizeof(T)));
  for (int64_t row = 0; row < rows; ++row) operands_[row][width_ - 1] = 1;
  totals_ = Rows<T>::Allocate(job.arena(), groups_ * width_, sizes.gates());
}

template <class T>
int64_t GroupSums<T>::Append(Pending& pending, int64_t count, Rows<T> input) const {
  if (pending.rows.size() + count > room_) Flush(pending);
  const int64_t first = std::exchange(pending.rows.end, pending.rows.end + count);
  if (!wanted()) return first;
  Convert(isa_, count, width_ - state_ - 1, input.matrix(), operands_.From(first, state_).matrix());
  return first;
}

template <class T>
void GroupSums<T>::Flush(Pending& pending) const {
  if (wanted()) {
    kernels_.outer({.m = width_,
                    .n = totals_.stride,
                    .k = pending.rows.size(),
                    .a = operands_[pending.rows.begin],
                    .a_row_stride = 1,
                    .a_depth_stride = operands_.stride,
                    .b = grad_gates_[pending.rows.begin],
                    .b_stride = kernels_.panel_width,
                    .b_depth_stride = grad_gates_.stride,
                    .c = totals_[pending.group * width_],
                    .c_row_stride = totals_.stride,
                    .accumulate = !pending.is_first});
  }
  pending.rows.end = pending.rows.begin;
  pending.is_first = false;
}

template <class T>
void GroupSums<T>::AddTo(Job& job, ParamSums& sums) const {
  if (!wanted()) return;
  const int64_t size = width_ * totals_.stride;
  const Matrix total = Rows<T>::Allocate(job.arena(), width_, totals_.stride).matrix();
  SumRows(job, groups_, size, Matrix::RowMajor(totals_.data, size), total);
  sums.w_hh.Add(total.Transposed());
  sums.w_ih.Add(total.From(state_).Transposed());
  sums.b_ih.Add(total.From(width_ - 1));
  sums.b_hh.Add(total.From(width_ - 1));
}

template class GroupSums<float>;
template class GroupSums<double>;

}  // namespace pullback::cpu
