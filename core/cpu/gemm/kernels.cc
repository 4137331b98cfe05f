#include "core/cpu/gemm/kernels.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/cpu/targets.h"
#include "core/runtime/block.h"
#include "core/tensor/integers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/gemm/kernels.cc"
#include <hwy/foreach_target.h>

#include "core/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {

constexpr bool kHas32Registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64;
constexpr int kPanelVectors = kHas32Registers ? 4 : 2;

// One register tile of a block, and a stream of memory to fetch into L2 during it.
template <class T>
struct Tile {
  const T* a;
  const T* b;
  T* c;
  int64_t last_lanes;
  const std::byte* fetch;
  int64_t fetch_step;
};

template <class T, int kRows, int kVectors, bool kRagged>
void OuterTile(const BlockProduct<T>& block, const Tile<T>& tile) {
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  const FirstLanes last{tile.last_lanes};
  const auto read = [&](const T* row, int v) HWY_ATTR {
    return kRagged && v == kVectors - 1 ? Read(d, row + v * kLanes<T>, last)
                                        : Read(d, row + v * kLanes<T>);
  };

  V sums[kRows][kVectors];
  HWY_UNROLL(6)
  for (int r = 0; r < kRows; ++r) {
    HWY_UNROLL(8)
    for (int v = 0; v < kVectors; ++v) {
      sums[r][v] = hn::Zero(d);
      if (v * HWY_MAX_BYTES % kCacheLine == 0) {
        __builtin_prefetch(tile.c + r * block.c_row_stride + v * kLanes<T>, 1, 2);
      }
    }
  }

  const T* a = tile.a;
  const T* b = tile.b;
  const std::byte* fetch = tile.fetch;
  for (int64_t remaining = block.k; remaining > 0; --remaining) {
    V b_row[kVectors];
    HWY_UNROLL(8)
    for (int v = 0; v < kVectors; ++v) {
      const int64_t panel = v / kPanelVectors;
      b_row[v] = read(b + panel * (block.b_stride - kPanelVectors * kLanes<T>), v);
    }
    HWY_UNROLL(6)
    for (int r = 0; r < kRows; ++r) {
      const V a_value = hn::Set(d, a[r * block.a_row_stride]);
      HWY_UNROLL(8)
      for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(a_value, b_row[v], sums[r][v]);
    }
    __builtin_prefetch(fetch, 0, 2);
    fetch += tile.fetch_step;
    a += block.a_depth_stride;
    b += block.b_depth_stride;
  }

  const V sign = hn::Set(d, block.sign);
  const bool accumulate = block.accumulate;
  const int64_t c_row_stride = block.c_row_stride;
  T* c = tile.c;
  HWY_UNROLL(6)
  for (int r = 0; r < kRows; ++r, c += c_row_stride) {
    HWY_UNROLL(8)
    for (int v = 0; v < kVectors; ++v) {
      const V result = hn::MulAdd(sign, sums[r][v], accumulate ? read(c, v) : hn::Zero(d));
      if (kRagged && v == kVectors - 1) {
        Write(result, d, c + v * kLanes<T>, last);
      } else {
        Write(result, d, c + v * kLanes<T>);
      }
    }
  }
}

template <class T, int... kIndex>
constexpr auto OuterTiles(std::integer_sequence<int, kIndex...> /*indices*/) {
  return std::array{
      &OuterTile<T, kIndex / 2 / kPanelVectors + 1, kIndex / 2 % kPanelVectors + 1, kIndex % 2>...};
}

template <class T>
HWY_INLINE auto ChooseOuterTile(int64_t rows, int64_t vectors, bool ragged) {
  static constexpr auto kTiles =
      OuterTiles<T>(std::make_integer_sequence<int, kTileRows * kPanelVectors * 2>());
  return kTiles[((rows - 1) * kPanelVectors + vectors - 1) * 2 + (ragged ? 1 : 0)];
}

// Computes as many columns of a thin block as fill wide tiles, and returns their number.
template <class T, int kRows>
int64_t ThinTiles(const BlockProduct<T>& block) {
  constexpr int kVectors = 8 / kRows;
  constexpr int64_t kColumns = kVectors * kLanes<T>;
  Tile<T> tile{block.a, block.b, block.c, 0, reinterpret_cast<const std::byte*>(block.a), 0};
  for (int64_t column = kColumns; column <= block.n; column += kColumns) {
    OuterTile<T, kRows, kVectors, false>(block, tile);
    tile.b += kVectors / kPanelVectors * block.b_stride;
    tile.c += kColumns;
  }
  return block.n / kColumns * kColumns;
}

// A strip of a stays put while the panels of b stream past it from L2.
template <class T>
void Outer(const BlockProduct<T>& block) {
  constexpr int64_t kPanel = kPanelVectors * kLanes<T>;
  const int64_t first_column = block.m == 1           ? ThinTiles<T, 1>(block)
                               : block.m == kThinRows ? ThinTiles<T, kThinRows>(block)
                                                      : 0;
  // The upcoming memory is fetched at an even pace, so that it never holds up a tile.
  const std::byte* upcoming = block.upcoming;
  int64_t upcoming_step = 0;
  if (block.upcoming_bytes > 0 && block.k > 0) {
    const int64_t iterations = CeilDiv(block.m, kTileRows) * CeilDiv(block.n, kPanel) * block.k;
    upcoming_step = std::min(CeilDiv(block.upcoming_bytes, iterations), kCacheLine);
  }

  for (int64_t row = 0, rows = 0; row < block.m; row += rows) {
    // The last two strips share their rows evenly: a very thin one would wait on its loads.
    const int64_t left = block.m - row;
    rows = left <= kTileRows ? left : std::min(kTileRows, (left + 1) / 2);
    Tile<T> tile{block.a + row * block.a_row_stride,
                 block.b + first_column / kPanel * block.b_stride,
                 block.c + row * block.c_row_stride + first_column,
                 0,
                 nullptr,
                 0};
    int64_t fetched_row = rows;
    for (int64_t column = first_column; column < block.n; column += kPanel) {
      if (upcoming_step > 0) {
        tile.fetch = upcoming;
        tile.fetch_step = upcoming_step;
        upcoming += block.k * upcoming_step;
      } else {  // Otherwise each tile fetches one row of the next strip.
        fetched_row = std::min({fetched_row, rows + kTileRows - 1, left - 1});
        tile.fetch =
            reinterpret_cast<const std::byte*>(tile.a + fetched_row++ * block.a_row_stride);
        tile.fetch_step = block.a_depth_stride * int64_t{sizeof(T)};
      }
      const int64_t columns = std::min(kPanel, block.n - column);
      tile.last_lanes = columns % kLanes<T>;
      ChooseOuterTile<T>(rows, CeilDiv(columns, kLanes<T>), tile.last_lanes != 0)(block, tile);
      tile.b += block.b_stride;
      tile.c += kPanel;
    }
  }
}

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
void Dots(const BlockProduct<T>& block) {
  static constexpr std::array kTiles{&DotTile<T, 1>, &DotTile<T, 2>, &DotTile<T, kDotRows>};
  for (int64_t column = 0; column < block.n; column += kDotColumns) {
    for (int64_t row = 0; row < block.m; row += kDotRows) {
      kTiles[std::min(kDotRows, block.m - row) - 1](block, row, column);
    }
  }
}

template <class T>
GemmKernels<T> Kernels() {
  return {&Outer<T>, &Dots<T>, kLanes<T>, kPanelVectors * kLanes<T>};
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
