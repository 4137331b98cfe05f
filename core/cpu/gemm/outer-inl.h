// A block product as a sum of outer products, in register tiles.
#if defined(PULLBACK_CORE_CPU_GEMM_OUTER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef PULLBACK_CORE_CPU_GEMM_OUTER_INL_H_
#undef PULLBACK_CORE_CPU_GEMM_OUTER_INL_H_
#else
#define PULLBACK_CORE_CPU_GEMM_OUTER_INL_H_
#endif

#include <algorithm>
#include <array>
#include <utility>

#include "core/cpu/gemm/kernels.h"
#include "core/cpu/vectors-inl.h"
#include "core/runtime/block.h"
#include "core/tensor/integers.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {

inline constexpr bool kHas32Registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64;
inline constexpr int kPanelVectors = kHas32Registers ? 4 : 2;
// At most one cache line for every 12 cycles of arithmetic, about what L3 delivers to a core.
inline constexpr int kTermsPerFetch = HWY_TARGET == HWY_AVX3 ? 1 : 2;

// One register tile of a block, and a stream of memory to fetch into L2 during it.
template <class T, class B>
struct Tile {
  const T* a;
  const B* b;
  T* c;
  int64_t last_lanes;
  const std::byte* fetch;
  int64_t fetch_step;
};

// How b is stored, and how a lane of it and a lane of a join a sum.
template <class Stored>
struct Floats {
  using B = Stored;
  // Taller products widen b once, as they pack it.
  static constexpr int kMaxRows = sizeof(B) == 2 ? kThinRows : kTileRows;
  template <class V>
  static HWY_INLINE V MulAdd(V a, V b, V sum) {
    return hn::MulAdd(a, b, sum);
  }
};

template <class Terms, class T, int kRows, int kVectors, bool kRagged>
HWY_INLINE void OuterTileOfItem(const BlockProduct<T>& block,
                                const Tile<T, typename Terms::B>& tile, const T* a,
                                const typename Terms::B* b, T* c) {
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  const FirstLanes last{tile.last_lanes};
  const auto read = [&](const auto* row, int v) HWY_ATTR {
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
        __builtin_prefetch(c + r * block.c_row_stride + v * kLanes<T>, 1, 2);
      }
    }
  }

  const auto add_term = [&]() HWY_ATTR __attribute__((always_inline)) {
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
      for (int v = 0; v < kVectors; ++v) sums[r][v] = Terms::MulAdd(a_value, b_row[v], sums[r][v]);
    }
    a += block.a_depth_stride;
    b += block.b_depth_stride;
  };
  const std::byte* fetch = tile.fetch;
  int64_t remaining = block.k;
  if constexpr (kVectors == kPanelVectors && !kRagged) {  // Edges are not worth the code.
    for (; remaining >= kTermsPerFetch; remaining -= kTermsPerFetch, fetch += tile.fetch_step) {
      __builtin_prefetch(fetch, 0, 2);
      HWY_UNROLL(4)
      for (int i = 0; i < kTermsPerFetch; ++i) add_term();
    }
  }
  HWY_UNROLL(1)
  for (; remaining > 0; --remaining) add_term();

  const V sign = hn::Set(d, block.sign);
  const bool accumulate = block.accumulate;
  const int64_t c_row_stride = block.c_row_stride;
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

template <class Terms, class T, int kRows, int kVectors, bool kRagged>
void OuterTile(const BlockProduct<T>& block, const Tile<T, typename Terms::B>& tile) {
  for (int64_t item = 0; item < block.items; ++item) {
    OuterTileOfItem<Terms, T, kRows, kVectors, kRagged>(
        block, tile, tile.a + item * block.a_item_stride, tile.b + item * block.b_item_stride,
        tile.c + item * block.c_item_stride);
  }
}

template <class Terms, class T, int... kIndex>
constexpr auto OuterTiles(std::integer_sequence<int, kIndex...> /*indices*/) {
  return std::array{&OuterTile<Terms, T, kIndex / 2 / kPanelVectors + 1,
                               kIndex / 2 % kPanelVectors + 1, kIndex % 2>...};
}

template <class Terms, class T>
HWY_INLINE auto ChooseOuterTile(int64_t rows, int64_t vectors, bool ragged) {
  static constexpr auto kTiles =
      OuterTiles<Terms, T>(std::make_integer_sequence<int, Terms::kMaxRows * kPanelVectors * 2>());
  return kTiles[((rows - 1) * kPanelVectors + vectors - 1) * 2 + (ragged ? 1 : 0)];
}

// Computes as many columns of a thin block as fill wide tiles, and returns their number.
template <class Terms, class T, int kRows>
int64_t ThinTiles(const BlockProduct<T>& block) {
  constexpr int kVectors = 8 / kRows;
  constexpr int64_t kColumns = kVectors * kLanes<T>;
  using B = Terms::B;
  Tile<T, B> tile{block.a,
                  static_cast<const B*>(block.b),
                  block.c,
                  0,
                  reinterpret_cast<const std::byte*>(block.a),
                  0};
  for (int64_t column = kColumns; column <= block.n; column += kColumns) {
    OuterTile<Terms, T, kRows, kVectors, false>(block, tile);
    tile.b += kVectors / kPanelVectors * block.b_stride;
    tile.c += kColumns;
  }
  return block.n / kColumns * kColumns;
}

// A strip of a stays put while the panels of b stream past it from L2.
template <class Terms, class T>
void Outer(const BlockProduct<T>& block) {
  constexpr int64_t kPanel = kPanelVectors * kLanes<T>;
  const int64_t first_column = block.m == 1           ? ThinTiles<Terms, T, 1>(block)
                               : block.m == kThinRows ? ThinTiles<Terms, T, kThinRows>(block)
                                                      : 0;
  // The upcoming memory is fetched at an even pace, so that it never holds up a tile.
  const std::byte* upcoming = block.upcoming;
  const int64_t fetches = block.k / kTermsPerFetch;
  int64_t upcoming_step = 0;
  if (block.upcoming_bytes > 0 && fetches > 0) {
    const int64_t iterations = CeilDiv(block.m, kTileRows) * CeilDiv(block.n, kPanel) * fetches;
    upcoming_step = std::min(CeilDiv(block.upcoming_bytes, iterations), kCacheLine);
  }

  for (int64_t row = 0, rows = 0; row < block.m; row += rows) {
    // The last two strips share their rows evenly: a very thin one would wait on its loads.
    const int64_t left = block.m - row;
    rows = left <= kTileRows ? left : std::min(kTileRows, (left + 1) / 2);
    using B = Terms::B;
    Tile<T, B> tile{block.a + row * block.a_row_stride,
                    static_cast<const B*>(block.b) + first_column / kPanel * block.b_stride,
                    block.c + row * block.c_row_stride + first_column,
                    0,
                    nullptr,
                    0};
    int64_t fetched_row = rows;
    for (int64_t column = first_column; column < block.n; column += kPanel) {
      if (upcoming_step > 0) {
        tile.fetch = upcoming;
        tile.fetch_step = upcoming_step;
        upcoming += fetches * upcoming_step;
      } else {  // Otherwise each tile fetches one row of the next strip.
        fetched_row = std::min({fetched_row, rows + kTileRows - 1, left - 1});
        tile.fetch =
            reinterpret_cast<const std::byte*>(tile.a + fetched_row++ * block.a_row_stride);
        tile.fetch_step = block.a_depth_stride * int64_t{kTermsPerFetch * sizeof(T)};
      }
      const int64_t columns = std::min(kPanel, block.n - column);
      tile.last_lanes = columns % kLanes<T>;
      ChooseOuterTile<Terms, T>(rows, CeilDiv(columns, kLanes<T>), tile.last_lanes != 0)(block,
                                                                                         tile);
      tile.b += block.b_stride;
      tile.c += kPanel;
    }
  }
}

}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // PULLBACK_CORE_CPU_GEMM_OUTER_INL_H_
