#include "core/cpu/lstm/weights.h"

#include <algorithm>

#include "core/cpu/cache.h"
#include "core/cpu/gemm/gemm.h"
#include "core/cpu/gemm/pack.h"

namespace pullback::cpu {
namespace {

// A panel of this depth takes 20 KiB on AVX2, and stays in L1 while the rows of a pass it.
constexpr int64_t kMaxDepth = 336;
constexpr double kPackNanoseconds = 0.4;

}  // namespace

template <class T>
Weights<T>::Weights(Job& job, int64_t k, int64_t n, const Matrix& b, bool pack)
    : job_(&job), kernels_(GemmKernels<T>::For(job.isa())), k_(k), n_(n), b_(b) {
  if (!pack) return;
  const int64_t width = kernels_.panel_width;
  const int64_t row_bytes = std::max<int64_t>(k, 1) * sizeof(T);
  panels_ = job.arena().Allocate<T>(RoundUp(n, width), k);
  block_k_ = k == 0 ? 1 : CeilDiv(k, CeilDiv(k, kMaxDepth));
  // A band of a stays in L2 while all of b streams past, which 8 strips are enough to hide.
  band_rows_ = std::clamp<int64_t>(L2Bytes() / 3 / row_bytes / kTileRows, 8, 32) * kTileRows;
  fits_l2_ = n * row_bytes <= L2Bytes() / 2;

  const Team team = job.team().For(kPackNanoseconds * k * n);
  team.Run(team.size(), [&](int64_t task, int32_t /*member*/) {
    const Range columns = Part(n, team.size(), task, width);
    if (columns.size() == 0) return;
    PackPanels(job.isa(), k, columns.size(), b.From(0, columns.begin), panels_ + columns.begin * k,
               width, width * k);
  });
}

template <class T>
void Weights<T>::Multiply(const Team& team, int64_t m, Rows<T> a, Rows<T> c,
                          bool accumulate) const {
  if (panels_ == nullptr)
    return RunGemm(*job_, {m, n_, k_, a.matrix(), b_, c.matrix(), accumulate});
  if (m == 0) return;
  // Columns are cut only as far as the bands alone cannot keep the team level.
  const int64_t bands = CeilDiv(m, band_rows_);
  const int64_t strips = std::min<int64_t>(CeilDiv(n_, kernels_.panel_width),
                                           bands >= 8 * team.size() ? 1 : team.size());
  team.Run(strips * bands, [&](int64_t task, int32_t /*member*/) {
    MultiplyPart(Part(m, bands, task % bands, kTileRows),
                 Part(n_, strips, task / bands, kernels_.panel_width), a, c, accumulate);
  });
}

template <class T>
void Weights<T>::MultiplyPart(Range rows, Range columns, Rows<T> a, Rows<T> c,
                              bool accumulate) const {
  const int64_t width = kernels_.panel_width;
  // Weights from beyond L2 come a panel at a time, each fetched while the one before is in use.
  const bool by_panel = !fits_l2_ && rows.size() > kThinRows;
  const int64_t group = by_panel ? width : columns.size();
  for (int64_t column = columns.begin; column < columns.end; column += group) {
    for (int64_t depth = 0; depth == 0 || depth < k_; depth += block_k_) {
      const int64_t k = std::min(block_k_, k_ - depth);
      const T* b = panels_ + column * k_ + depth * width;
      kernels_.outer({.m = rows.size(),
                      .n = std::min(group, columns.end - column),
                      .k = k,
                      .a = a[rows.begin] + depth,
                      .a_row_stride = a.stride,
                      .a_depth_stride = 1,
                      .b = b,
                      .b_stride = width * k_,
                      .b_depth_stride = width,
                      .c = c[rows.begin] + column,
                      .c_row_stride = c.stride,
                      .accumulate = accumulate || depth > 0,
                      .upcoming = reinterpret_cast<const std::byte*>(b + k * width),
                      .upcoming_bytes = by_panel ? block_k_ * width * int64_t{sizeof(T)} : 0});
    }
  }
}

template class Weights<float>;
template class Weights<double>;

}  // namespace pullback::cpu
