// No kernel here has a tail: the last vector of a stretch steps back and overlaps the one before.
#include "core/cpu/copy/kernels.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "core/cpu/targets.h"
#include "core/runtime/block.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/copy/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/cpu/stream-inl.h"
#include "core/cpu/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {
namespace {

// Shuffles use at most 32 bytes. Wider ones would not outrun memory, and would fit fewer shapes.
template <class T>
using ShuffleTag = hn::CappedTag<T, 32 / sizeof(T)>;

// Calls body(i) for steps of kStep that cover [0, count) without crossing a multiple of `stretch`,
// which is at least kStep.
template <int64_t kStep, class Body>
HWY_INLINE void ForEachStep(int64_t count, int64_t stretch, const Body& body) {
  for (int64_t first = 0; first < count; first += stretch) {
    const int64_t last = first + stretch - kStep;
    for (int64_t i = first; i < last + kStep; i += kStep) body(std::min(i, last));
  }
}

// Into the second level of the cache, which has room for the next tile.
HWY_INLINE void Prefetch(const std::byte* address) { __builtin_prefetch(address, 0, 2); }

HWY_INLINE void PrefetchNext(Upcoming& upcoming) {
  if (upcoming.lines.empty()) return;
  Prefetch(upcoming.origin + upcoming.lines.front());
  upcoming.lines = upcoming.lines.subspan(1);
}

// Through bytes, since a unit of several elements is aligned only as one of them is.
template <class D>
HWY_INLINE hn::Vec<D> LoadBytes(D d, const std::byte* from) {
  return hn::BitCast(
      d, hn::LoadU(hn::Repartition<uint8_t, D>(), reinterpret_cast<const uint8_t*>(from)));
}

template <class V>
HWY_INLINE void StoreBytes(V v, std::byte* to) {
  const hn::Repartition<uint8_t, hn::DFromV<V>> d8;
  hn::StoreU(hn::BitCast(d8, v), d8, reinterpret_cast<uint8_t*>(to));
}

template <int64_t kBytes>
HWY_INLINE void Move(const std::byte* from, std::byte* to) {
  if constexpr (kBytes < 16) {
    std::memcpy(to, from, kBytes);
  } else {
    const hn::CappedTag<uint8_t, kBytes> d;
    HWY_UNROLL(4)
    for (size_t i = 0; i < kBytes; i += hn::MaxLanes(d)) StoreBytes(LoadBytes(d, from + i), to + i);
  }
}

// Calls body(move), where move(from, to) copies `bytes` bytes in the fewest steps.
template <int64_t kWidth = 32, class Body>
HWY_INLINE void WithMover(int64_t bytes, const Body& body) {
  if (bytes == kWidth) {
    body([](const std::byte* from, std::byte* to) HWY_ATTR { Move<kWidth>(from, to); });
  } else if constexpr (kWidth > 1) {
    if (bytes < kWidth) return WithMover<kWidth / 2>(bytes, body);
    body([last = bytes - kWidth](const std::byte* from, std::byte* to) HWY_ATTR {
      Move<kWidth>(from, to);
      if constexpr (kWidth == 32) {
        for (int64_t i = kWidth; i < last; i += kWidth) Move<kWidth>(from + i, to + i);
      }
      Move<kWidth>(from + last, to + last);
    });
  }
}

// One unit at a time, which suits any matrix.
HWY_NOINLINE void MoveUnits(const UnitMatrix matrix) {
  // Along the source's runs, unless they would make for a very short inner loop.
  const bool by_rows = matrix.columns.count >= std::min<int64_t>(matrix.rows.count, 16);
  const MatrixSide outer = by_rows ? matrix.rows : matrix.columns;
  const MatrixSide inner = by_rows ? matrix.columns : matrix.rows;
  WithMover(matrix.unit, [&](auto move) HWY_ATTR {
    for (const Offsets line : std::span(outer.offsets, outer.count)) {
      const std::byte* from = matrix.from + line.from;
      std::byte* to = matrix.to + line.to;
      HWY_UNROLL(4)
      for (const Offsets& unit : std::span(inner.offsets, inner.count)) {
        move(from + unit.from, to + unit.to);
      }
    }
  });
}

// Follows a band of rows from end to end, so it needs few of the source's lines at once, even if
// they all fall in one set of the cache.
template <class D>
HWY_NOINLINE void TransposeSquares(D d, const UnitMatrix matrix) {
  constexpr int64_t kSide = hn::MaxLanes(d);
  ForEachStep<kSide>(matrix.rows.count, matrix.rows.adjacent, [&](int64_t row) HWY_ATTR {
    const Offsets* rows = matrix.rows.offsets + row;
    std::byte* to = matrix.to + rows->to;
    ForEachStep<kSide>(matrix.columns.count, matrix.columns.adjacent, [&](int64_t column) HWY_ATTR {
      const Offsets* columns = matrix.columns.offsets + column;
      const std::byte* from = matrix.from + columns->from;
      hn::Vec<D> square[kSide];
      HWY_UNROLL(32)
      for (int64_t i = 0; i < kSide; ++i) square[i] = LoadBytes(d, from + rows[i].from);
      TransposeSquare(d, square);
      HWY_UNROLL(32)
      for (int64_t i = 0; i < kSide; ++i) StoreBytes(square[i], to + columns[i].to);
    });
  });
}

// Transposes enough squares at once to fill a line of each of their columns.
void StreamSquares(const UnitMatrix& tile, Upcoming upcoming) {
  const UnitMatrix matrix = tile;  // No store can alias a copy.
  const ShuffleTag<StreamedUnit> d;
  constexpr int64_t kSide = hn::MaxLanes(d);
  constexpr int64_t kSquares = kCacheLine / sizeof(StreamedUnit) / kSide;
  ForEachStep<kSide>(matrix.columns.count, matrix.columns.adjacent, [&](int64_t column) HWY_ATTR {
    const Offsets* columns = matrix.columns.offsets + column;
    const std::byte* from = matrix.from + columns->from;
    for (int64_t row = 0; row < matrix.rows.count; row += kSquares * kSide) {
      const Offsets* rows = matrix.rows.offsets + row;
      hn::Vec<decltype(d)> squares[kSquares][kSide];
      HWY_UNROLL(4)
      for (int64_t s = 0; s < kSquares; ++s) {
        HWY_UNROLL(8)
        for (int64_t i = 0; i < kSide; ++i) {
          squares[s][i] = LoadBytes(d, from + rows[s * kSide + i].from);
        }
        TransposeSquare(d, squares[s]);
      }
      std::byte* to = matrix.to + rows->to;
      HWY_UNROLL(8)
      for (int64_t i = 0; i < kSide; ++i) {
        auto* line = reinterpret_cast<StreamedUnit*>(to + columns[i].to);
        HWY_UNROLL(4)
        for (int64_t s = 0; s < kSquares; ++s) hn::Stream(squares[s][i], d, line + s * kSide);
        PrefetchNext(upcoming);
      }
    }
  });
}

// Calls body(planes, pixel) for each kCount channels, at the start of each vector of pixels.
template <class T, int64_t kCount, class Body>
HWY_INLINE void ForEachPixelVector(MatrixSide channels, MatrixSide pixels, const Body& body) {
  for (int64_t channel = 0; channel < channels.count; channel += kCount) {
    Offsets planes[kCount];
    std::copy_n(channels.offsets + channel, kCount, planes);
    ForEachStep<hn::MaxLanes(ShuffleTag<T>())>(
        pixels.count, pixels.even,
        [&](int64_t pixel) HWY_ATTR { body(planes, pixels.offsets[pixel]); });
  }
}

// Rows are channels: planes become pixels.
template <class T, int64_t kCount>
HWY_NOINLINE void Interleave(const UnitMatrix matrix) {
  const ShuffleTag<T> d;
  ForEachPixelVector<T, kCount>(matrix.rows, matrix.columns,
                                [&](const Offsets* planes, Offsets pixel) HWY_ATTR {
                                  hn::Vec<decltype(d)> v[kCount];
                                  HWY_UNROLL(4)
                                  for (int i = 0; i < kCount; ++i) {
                                    v[i] = LoadBytes(d, matrix.from + planes[i].from + pixel.from);
                                  }
                                  T* to = reinterpret_cast<T*>(matrix.to + planes[0].to + pixel.to);
                                  if constexpr (kCount == 2)
                                    hn::StoreInterleaved2(v[0], v[1], d, to);
                                  if constexpr (kCount == 3)
                                    hn::StoreInterleaved3(v[0], v[1], v[2], d, to);
                                  if constexpr (kCount == 4)
                                    hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, to);
                                });
}

// Columns are channels: pixels become planes.
template <class T, int64_t kCount>
HWY_NOINLINE void Deinterleave(const UnitMatrix matrix) {
  const ShuffleTag<T> d;
  ForEachPixelVector<T, kCount>(
      matrix.columns, matrix.rows, [&](const Offsets* planes, Offsets pixel) HWY_ATTR {
        const T* from = reinterpret_cast<const T*>(matrix.from + planes[0].from + pixel.from);
        hn::Vec<decltype(d)> v[kCount];
        if constexpr (kCount == 2) hn::LoadInterleaved2(d, from, v[0], v[1]);
        if constexpr (kCount == 3) hn::LoadInterleaved3(d, from, v[0], v[1], v[2]);
        if constexpr (kCount == 4) hn::LoadInterleaved4(d, from, v[0], v[1], v[2], v[3]);
        HWY_UNROLL(4)
        for (int i = 0; i < kCount; ++i) StoreBytes(v[i], matrix.to + planes[i].to + pixel.to);
      });
}

// Between planes and packed pixels that are shorter than a block. A pixel is moved as a whole
// block, which spills into the next ones, so the last few of a stretch go one unit at a time.
template <class T, bool kToPixels>
HWY_NOINLINE void TransposeShortPixels(const UnitMatrix matrix) {
  const hn::Full128<T> d;
  constexpr int64_t kSide = hn::MaxLanes(d);
  const MatrixSide channels = kToPixels ? matrix.rows : matrix.columns;
  const MatrixSide pixels = kToPixels ? matrix.columns : matrix.rows;
  const int64_t count = channels.adjacent;
  const int64_t spilling = pixels.even - (kSide - 1) / count;
  const auto move_square = [&](const Offsets* planes, Offsets pixel) HWY_ATTR {
    hn::Vec<decltype(d)> square[kSide];
    const int64_t pitch = count * sizeof(T);
    HWY_UNROLL(16)
    for (int64_t i = 0; i < kSide; ++i) {
      const int64_t at = kToPixels ? planes[std::min(i, count - 1)].from : planes->from + i * pitch;
      square[i] = LoadBytes(d, matrix.from + pixel.from + at);
    }
    TransposeSquare(d, square);
    HWY_UNROLL(16)
    for (int64_t i = 0; i < kSide; ++i) {
      if (!kToPixels && i == count) break;
      const int64_t at = kToPixels ? planes->to + i * pitch : planes[i].to;
      StoreBytes(square[i], matrix.to + pixel.to + at);
    }
  };
  for (int64_t first = 0; first < pixels.count; first += pixels.even) {
    const Offsets* stretch = pixels.offsets + first;
    for (int64_t channel = 0; channel < channels.count; channel += count) {
      ForEachStep<kSide>(spilling, spilling, [&](int64_t pixel) HWY_ATTR {
        move_square(channels.offsets + channel, stretch[pixel]);
      });
    }
    UnitMatrix rest = matrix;
    (kToPixels ? rest.columns : rest.rows) = {stretch + spilling, pixels.even - spilling, 1, 1};
    MoveUnits(rest);
  }
}

// For units that are the lanes of a vector.
template <class T>
void RearrangeLanes(const UnitMatrix& matrix) {
  constexpr int64_t kWidth = hn::MaxLanes(ShuffleTag<T>());
  const MatrixSide& rows = matrix.rows;
  const MatrixSide& columns = matrix.columns;
  const int64_t side = std::min(rows.adjacent, columns.adjacent);
  const auto are_pixels = [&](const MatrixSide& pixels, int64_t Offsets::* packed, int64_t count) {
    return count >= 2 && std::min(pixels.adjacent, pixels.even) >= kWidth &&
           pixels.offsets[1].*packed == count * matrix.unit;
  };
  const bool to_pixels = are_pixels(columns, &Offsets::to, rows.adjacent);
  const bool to_planes = are_pixels(rows, &Offsets::from, columns.adjacent);
  if (to_pixels && rows.adjacent <= 4) {
    constexpr std::array kByCount{Interleave<T, 2>, Interleave<T, 3>, Interleave<T, 4>};
    kByCount[rows.adjacent - 2](matrix);
  } else if (to_planes && columns.adjacent <= 4) {
    constexpr std::array kByCount{Deinterleave<T, 2>, Deinterleave<T, 3>, Deinterleave<T, 4>};
    kByCount[columns.adjacent - 2](matrix);
  } else if (side >= kWidth) {
    TransposeSquares(ShuffleTag<T>(), matrix);
  } else if (side * matrix.unit >= 16) {
    TransposeSquares(hn::Full128<T>(), matrix);
  } else {
    if constexpr (sizeof(T) <= 2) {
      // With 16-byte vectors, the pixels that do not spill may be too few for a square.
      const auto is_long = [](const MatrixSide& pixels) { return pixels.even * sizeof(T) >= 32; };
      if (to_pixels && is_long(columns)) return TransposeShortPixels<T, true>(matrix);
      if (to_planes && is_long(rows)) return TransposeShortPixels<T, false>(matrix);
    }
    MoveUnits(matrix);
  }
}

void Rearrange(const UnitMatrix& matrix) {
  if (matrix.unit == 1) return RearrangeLanes<uint8_t>(matrix);
  if (matrix.unit == 2) return RearrangeLanes<uint16_t>(matrix);
  if (matrix.unit == 4) return RearrangeLanes<uint32_t>(matrix);
  if (matrix.unit == 8) return RearrangeLanes<uint64_t>(matrix);
  MoveUnits(matrix);
}

// Part of a cache line, and nothing beside it: the next line may be streamed.
HWY_INLINE void MovePartOfLine(const std::byte* from, std::byte* to, int64_t bytes) {
  if (bytes > 0) WithMover(bytes, [&](auto move) HWY_ATTR { move(from, to); });
}

template <bool kStream, class AfterLine>
HWY_INLINE void WriteRun(const std::byte* from, std::byte* to, int64_t bytes,
                         const AfterLine& after_line) {
  int64_t done = std::min(BytesToNextLine(to), bytes);
  MovePartOfLine(from, to, done);
  for (; done + kCacheLine <= bytes; done += kCacheLine) {
    if constexpr (kStream) {
      StreamLine(from + done, to + done);
    } else {
      Move<kCacheLine>(from + done, to + done);
    }
    after_line();
  }
  MovePartOfLine(from + done, to + done, bytes - done);
}

// Calls body(from, to) for each run. The loops around the innermost count like an odometer.
template <class Body>
HWY_INLINE void ForEachRun(const RunNest& runs, const Body& body) {
  const RunLoop inner = runs.loops[0];
  Dims indices;
  indices.resize(runs.loops.size());
  Offsets at{};
  for (int level = 0; level < indices.size();) {
    for (int64_t i = 0; i < inner.count; ++i) {
      body(runs.from + at.from + i * inner.step.from, runs.to + at.to + i * inner.step.to);
    }
    for (level = 1; level < indices.size(); ++level) {
      const RunLoop& loop = runs.loops[level];
      const int64_t steps = indices[level] + 1 < loop.count ? 1 : -indices[level];
      indices[level] += steps;
      at = {at.from + steps * loop.step.from, at.to + steps * loop.step.to};
      if (steps == 1) break;
    }
  }
}

void WriteRuns(const RunNest& runs) {
  ForEachRun(runs, [bytes = runs.bytes](const std::byte* from, std::byte* to)
                       HWY_ATTR { WriteRun<false>(from, to, bytes, [] {}); });
}

void StreamRuns(const RunNest& runs, Upcoming upcoming) {
  const int64_t bytes = runs.bytes;
  // A line that a run only partly covers must be read first, which takes about four runs' time.
  const int64_t lead = 4 * runs.loops[0].step.to;
  ForEachRun(runs, [&](const std::byte* from, std::byte* to) HWY_ATTR {
    if (BytesToNextLine(to + lead) > 0) Prefetch(to + lead);
    if (BytesToNextLine(to + lead + bytes) > 0) Prefetch(to + lead + bytes);
    WriteRun<true>(from, to, bytes, [&]() HWY_ATTR { PrefetchNext(upcoming); });
  });
  while (!upcoming.lines.empty()) PrefetchNext(upcoming);
}

void FinishStreams() { hwy::FlushStream(); }

constexpr CopyKernels kCopyKernels{Rearrange, StreamSquares, WriteRuns, StreamRuns, FinishStreams};

}  // namespace
}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pullback::cpu {

const CopyKernels& CopyKernelsFor(Isa isa) { return *PULLBACK_DISPATCH(isa, kCopyKernels); }

}  // namespace pullback::cpu
#endif
