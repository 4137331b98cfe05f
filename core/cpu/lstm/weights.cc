#include "core/cpu/lstm/weights.h"

#include <algorithm>
#include <type_traits>

#include "core/cpu/cache.h"
#include "core/cpu/gemm/gemm.h"
#include "core/cpu/gemm/pack.h"

namespace pullback::cpu {
namespace {

// A panel of this depth takes 20 KiB on AVX2, and stays in L1 while the rows of a pass it.
constexpr int64_t kMaxDepth = 336;
// A dot product ends with a sum across lanes, which this many vectors of terms repay.
constexpr int64_t kMinDotVectors = 8;
constexpr double kPackNanoseconds = 0.4;

}  // namespace

template <class T>
Weights<T>::Weights(Job& job, int64_t k, int64_t n, const Matrix& b, bool pack, int64_t most_rows)
    : job_(&job), kernels_(GemmKernels<T>::For(job.isa())), k_(k), n_(n), b_(b), depth_(k) {
  if (!pack) return;
  // With few columns, most lanes of a panel would multiply zeros.
  if (2 * n <= kernels_.lanes && k >= kMinDotVectors * kernels_.lanes) {
    columns_ = Rows<T>::Allocate(job.arena(), n, k);
    Convert(job.isa(), n, k, b.Transposed(), columns_.matrix());
    return;
  }
  if constexpr (std::is_same_v<T, float>) {
    if (b.dtype == kBFloat16) pairs_ = PairKernels::For(job.isa());
    if (pairs_ != nullptr) {
      kernels_.outer = pairs_->outer;
      depth_ = CeilDiv(k, 2);
      paired_a_ = Rows<T>::Allocate(job.arena(), most_rows, RoundUp(depth_, kernels_.lanes));
    }
  }
  const int64_t width = kernels_.panel_width;
  const int64_t row_bytes = std::max<int64_t>(depth_, 1) * sizeof(T);
  panels_ = job.arena().Allocate<T>(RoundUp(n, width), depth_);
  block_k_ = k == 0 ? 1 : CeilDiv(depth_, CeilDiv(depth_, kMaxDepth));
  // A band of a stays in L2 while all of b streams past, which 8 strips are enough to hide.
  band_rows_ = std::clamp<int64_t>(l2_bytes / 3 / row_bytes / kTileRows, 8, 32) * kTileRows;
  fits_l2_ = n * row_bytes <= l2_bytes / 2;

  const Team team = job.team().For(kPackNanoseconds * k * n);
  team.Run(team.size(),
           [&](int64_t task, int32_t /*member*/) { Pack(Part(n, team.size(), task, width)); });
}

template <class T>
void Weights<T>::Pack(Range columns) const {
  const int64_t width = kernels_.panel_width;
  const Matrix b = b_.From(0, columns.begin);
  T* panels = panels_ + columns.begin * depth_;
  if (pairs_ != nullptr) return pairs_->pack_panels(k_, columns.size(), b, panels, width * depth_);
  PackPanels(job_->isa(), k_, columns.size(), b, panels, width, width * depth_);
}

template <class T>
void Weights<T>::Multiply(const Team& team, Range share, Rows<T> a, Rows<T> c, bool accumulate,
                          std::span<const T> upcoming) const {
  const int64_t m = share.size();
  if (columns_) {
    return team.Run(team.size(), [&](int64_t task, int32_t /*member*/) {
      MultiplyColumns(Part(m, team.size(), task), a, c, accumulate);
    });
  }
  if (panels_ == nullptr)
    return RunGemm(*job_, {m, n_, k_, a.matrix(), b_, c.matrix(), accumulate});
  if (m == 0) return;
  if constexpr (std::is_same_v<T, float>) {
    if (pairs_ != nullptr) {
      const Rows<T> paired = paired_a_.From(share.begin);
      team.For(kPackNanoseconds * m * depth_).Run(m, [&](int64_t row, int32_t /*member*/) {
        pairs_->pair_row(k_, a[row], paired[row]);
      });
      a = paired;
    }
  }
  if (team.size() == 1 && m <= band_rows_) {
    return MultiplyPart({0, m}, {0, n_}, a, c, accumulate, upcoming);
  }
  // Columns are cut only as far as the bands alone cannot keep the team level.
  const int64_t bands = CeilDiv(m, band_rows_);
  const int64_t strips = std::min<int64_t>(CeilDiv(n_, kernels_.panel_width),
                                           bands >= 8 * team.size() ? 1 : team.size());
  team.Run(strips * bands, [&](int64_t task, int32_t /*member*/) {
    MultiplyPart(Part(m, bands, task % bands, kTileRows),
                 Part(n_, strips, task / bands, kernels_.panel_width), a, c, accumulate, {});
  });
}

template <class T>
void Weights<T>::MultiplyPart(Range rows, Range columns, Rows<T> a, Rows<T> c, bool accumulate,
                              std::span<const T> upcoming) const {
  const int64_t width = kernels_.panel_width;
  // Weights from beyond L2 come a panel at a time, each fetched while the one before is in use.
  const bool by_panel = !fits_l2_ && rows.size() > kThinRows;
  if (!fits_l2_ || rows.size() <= kThinRows) upcoming = {};
  const int64_t group = by_panel ? width : columns.size();
  for (int64_t column = columns.begin; column < columns.end; column += group) {
    for (int64_t depth = 0; depth == 0 || depth < depth_; depth += block_k_) {
      const int64_t k = std::min(block_k_, depth_ - depth);
      const T* b = panels_ + column * depth_ + depth * width;
      if (by_panel) upcoming = {b + k * width, static_cast<size_t>(block_k_ * width)};
      kernels_.outer({.m = rows.size(),
                      .n = std::min(group, columns.end - column),
                      .k = k,
                      .a = a[rows.begin] + depth,
                      .a_row_stride = a.stride,
                      .a_depth_stride = 1,
                      .b = b,
                      .b_stride = width * depth_,
                      .b_depth_stride = width,
                      .b_is_padded = true,
                      .c = c[rows.begin] + column,
                      .c_row_stride = c.stride,
                      .accumulate = accumulate || depth > 0,
                      .upcoming = upcoming.data(),
                      .upcoming_bytes = std::ssize(std::as_bytes(upcoming))});
      upcoming = {};
    }
  }
}

template <class T>
void Weights<T>::MultiplyColumns(Range rows, Rows<T> a, Rows<T> c, bool accumulate) const {
  kernels_.dots({.m = rows.size(),
                 .n = n_,
                 .k = k_,
                 .a = a[rows.begin],
                 .a_row_stride = a.stride,
                 .a_depth_stride = 1,
                 .b = columns_.data,
                 .b_stride = columns_.stride,
                 .b_depth_stride = 1,
                 .c = c[rows.begin],
                 .c_row_stride = c.stride,
                 .accumulate = accumulate});
}

template class Weights<float>;
template class Weights<double>;

}  // namespace pullback::cpu
