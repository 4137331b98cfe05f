#include "core/cpu/gemm/kernels.h"

#include <algorithm>
#include <array>

#include "core/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/gemm/kernels.cc"
#include <hwy/foreach_target.h>

#include "core/cpu/gemm/outer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {

// 3 rows by 4 columns: 12 accumulators, which fit beside their operands in 16 registers.
constexpr int64_t kDotRows = 3;
constexpr int64_t kDotColumns = 4;

template <class T, int kRows>
void DotTile(const BlockProduct<T>& block, int64_t row, int64_t column) {
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  const T* a = block.a + row * block.a_row_stride;
  const T* b[kDotColumns];  // Past the last column, that one is computed again and dropped.
  V sums[kDotColumns][kRows];
  for (int j = 0; j < kDotColumns; ++j) {
    b[j] = block.b + std::min(column + j, block.n - 1) * block.b_stride;
    for (V& sum : sums[j]) sum = hn::Zero(d);
  }

  ForEachVector(d, block.k, [&](int64_t i, auto lanes) HWY_ATTR {
    HWY_UNROLL(4)
    for (int j = 0; j < kDotColumns; ++j) {
      const V b_values = Read(d, b[j] + i, lanes);
      HWY_UNROLL(3)
      for (int r = 0; r < kRows; ++r) {
        sums[j][r] =
            hn::MulAdd(Read(d, a + r * block.a_row_stride + i, lanes), b_values, sums[j][r]);
      }
    }
  });

  HWY_UNROLL(4)
  for (int j = 0; j < kDotColumns; ++j) {
    if (column + j >= block.n) break;
    HWY_UNROLL(3)
    for (int r = 0; r < kRows; ++r) {
      T& c = block.c[(row + r) * block.c_row_stride + column + j];
      c = block.sign * hn::ReduceSum(d, sums[j][r]) + (block.accumulate ? c : 0);
    }
  }
}

template <class T>
void Dots(const BlockProduct<T>& first) {
  static constexpr std::array kTiles{&DotTile<T, 1>, &DotTile<T, 2>, &DotTile<T, kDotRows>};
  for (BlockProduct<T> block = first; block.items > 0; --block.items) {
    for (int64_t column = 0; column < block.n; column += kDotColumns) {
      for (int64_t row = 0; row < block.m; row += kDotRows) {
        kTiles[std::min(kDotRows, block.m - row) - 1](block, row, column);
      }
    }
    block.a += block.a_item_stride;
    block.b += block.b_item_stride;
    block.c += block.c_item_stride;
  }
}

template <class T>
GemmKernels<T> Kernels() {
  return {&Outer<Floats, T>, &Dots<T>, kLanes<T>, kPanelVectors * kLanes<T>};
}

}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pullback::cpu {

template <class T>
GemmKernels<T> GemmKernels<T>::For(Isa isa) {
  return PULLBACK_DISPATCH(isa, Kernels<T>)();
}

template struct GemmKernels<float>;
template struct GemmKernels<double>;

}  // namespace pullback::cpu
#endif
