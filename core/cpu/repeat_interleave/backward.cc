// Sums each run of rows. Rows of several elements are added lane by lane; a run of single elements
// is added across the lanes. Long runs are summed as a tree, by the same kernels.
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "core/cpu/repeat_interleave/strips.h"
#include "core/cpu/targets.h"
#include "core/problems/copy.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/repeat_interleave/backward.cc"
#include <hwy/foreach_target.h>

#include "core/cpu/repeat_interleave/writer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {
namespace {

// Rows that are read side by side. L1 has 8 ways, so they fit even at a power-of-two stride.
constexpr int64_t kRowsAtOnce = 8;

// The most terms that are added one after another, each with a rounding of its own.
constexpr int64_t kLongestChain = 32;

// How far ahead to prefetch: memory delivers 4 KiB to a core in about twice its latency.
template <class T>
constexpr int64_t kAhead = 4096 / sizeof(T);

// Along rows that are long enough for the hardware to follow, more than this only gets in its way.
template <class T>
constexpr int64_t kAlong = 256 / sizeof(T);

// The sums of a long row are gathered this many bytes at a time, a quarter of L1.
constexpr int64_t kRowChunkBytes = 8192;

// Sums across lanes use at most 32 bytes: runs are mostly short, and lanes beyond them are waste.
template <class T>
using RunTag = hn::CappedTag<Wide<T>, 32 / sizeof(Wide<T>)>;

// Asks for `count` elements, which need not exist.
template <class T>
HWY_INLINE void PrefetchElements(const T* from, int64_t count = 1) {
  for (int64_t i = 0; i < count; i += kCacheLine / sizeof(T)) hwy::Prefetch(from + i);
}

// Rows that are added at once.
template <class T>
struct RowGroup {
  const T* from;
  int64_t stride;
  int64_t rows;   // At least one.
  int64_t ahead;  // Elements from these to as many that are prefetched meanwhile.
  bool dense;     // Those have no gaps, so they are asked for in the order that memory likes best.
  bool first;     // Of its run: it sets the sums, and later groups increase them.

  template <int kVectors, class Lanes>
  HWY_INLINE void Add(int64_t column, Lanes lanes, Wide<T>* sums) const {
    const hn::ScalableTag<Wide<T>> d;
    constexpr int64_t kStep = hn::MaxLanes(d);
    const T* row = from + column;
    const T* wanted = from + ahead + (dense ? column * rows : column);
    hn::Vec<decltype(d)> sum[kVectors];
    PrefetchElements(wanted, kVectors * kStep);
    for (int v = 0; v < kVectors; ++v) sum[v] = Read(d, row + v * kStep, lanes);
    for (int64_t i = 1; i < rows; ++i) {
      row += stride;
      wanted += dense ? kVectors * kStep : stride;
      PrefetchElements(wanted, kVectors * kStep);
      for (int v = 0; v < kVectors; ++v) sum[v] = hn::Add(sum[v], Read(d, row + v * kStep, lanes));
    }
    for (int v = 0; v < kVectors; ++v) {
      Wide<T>* const to = sums + column + v * kStep;
      hn::StoreU(first ? sum[v] : hn::Add(sum[v], hn::LoadU(d, to)), d, to);
    }
  }
};

// The same as SumRowRuns below, for short runs of rows that fit in one vector.
template <class D, class T>
HWY_INLINE void SumShortRowRuns(D d, const T* from, int64_t stride, const Runs all, Range runs,
                                int64_t width, Wide<T>* sums) {
  const T* row = from + all.Start(runs.begin) * stride;
  for (int64_t run = runs.begin; run < runs.end; ++run, sums += width) {
    auto sum = hn::Zero(d);
    PrefetchElements(row + kAhead<T>);
    for (const T* const end = from + all.Start(run + 1) * stride; row != end; row += stride) {
      sum = hn::Add(sum, Read(d, row));
    }
    hn::StoreU(sum, d, sums);
  }
}

// The sums of these columns of these runs, row after row.
template <class T>
void SumRowRuns(const Strip& strip, Range runs, Range columns, Wide<T>* sums) {
  const hn::ScalableTag<Wide<T>> d;
  constexpr int64_t kStep = hn::MaxLanes(d);
  const Runs all = strip.runs;
  const int64_t stride = strip.from_stride / int64_t{sizeof(T)};
  const int64_t width = columns.size();
  const T* const first = reinterpret_cast<const T*>(strip.from) + columns.begin;
  const bool may_overshoot =
      CanLoad(first + (all.Start(runs.end) - 1) * stride, width + kStep, strip.readable_end);

  if (may_overshoot && width <= kStep && all.longest <= kLongestChain) {
    const hn::Full128<Wide<T>> block;  // Whose stores cross fewer cache lines.
    return width <= int64_t{hn::MaxLanes(block)}
               ? SumShortRowRuns(block, first, stride, all, runs, width, sums)
               : SumShortRowRuns(d, first, stride, all, runs, width, sums);
  }

  // Next comes more of these rows if they are long, and otherwise the rows further down.
  const bool long_rows = strip.columns > width;
  // The distance is the same for every group, or unequal groups would leave rows out.
  const int64_t rows_ahead =
      std::max(CeilDiv(kAhead<T>, width), std::min(all.longest, kRowsAtOnce));
  const int64_t ahead = long_rows ? kAlong<T> : rows_ahead * stride;

  for (int64_t run = runs.begin, begin = all.Start(run); run < runs.end; ++run, sums += width) {
    const int64_t end = all.Start(run + 1);
    if (begin == end) {
      for (int64_t i = 0; i < width; i += kStep) hn::StoreU(hn::Zero(d), d, sums + i);
    }
    for (int64_t row = begin; row < end; row += kRowsAtOnce) {
      const int64_t rows = std::min(kRowsAtOnce, end - row);
      const RowGroup<T> group{first + row * stride, stride,      rows, ahead,
                              stride == width,      row == begin};
      int64_t i = 0;
      for (; i + 4 * kStep <= width; i += 4 * kStep) group.template Add<4>(i, AllLanes{}, sums);
      for (; i + (may_overshoot ? 1 : kStep) <= width; i += kStep) {
        group.template Add<1>(i, AllLanes{}, sums);
      }
      if (i < width) group.template Add<1>(i, FirstLanes{width - i}, sums);
    }
    begin = end;
  }
}

// `count` elements, at most a vector, and zeros. Reads a whole vector.
template <class D, class T>
HWY_INLINE hn::Vec<D> ReadFirst(D d, const T* from, int64_t count) {
  constexpr int64_t kStep = hn::MaxLanes(d);
  // The vector at kStep - n keeps n lanes.
  static constexpr auto kKeep = [] {
    std::array<hwy::MakeSigned<Wide<T>>, 2 * kStep> bits{};
    std::fill_n(bits.begin(), kStep, -1);
    return bits;
  }();
  const auto keep = hn::LoadU(hn::RebindToSigned<D>(), kKeep.data() + kStep - count);
  return hn::And(Read(d, from), hn::BitCast(d, keep));
}

// A vector whose lanes add up to `count` elements. Reads up to a vector past them.
template <class D, class T>
HWY_INLINE hn::Vec<D> SumIntoLanes(D d, const T* from, int64_t count) {
  constexpr int64_t kStep = hn::MaxLanes(d);
  auto sum = hn::Zero(d);
  for (; count >= 4 * kStep; from += 4 * kStep, count -= 4 * kStep) {
    PrefetchElements(from + kAhead<T>, 4 * kStep);
    const auto first = hn::Add(Read(d, from), Read(d, from + kStep));
    const auto second = hn::Add(Read(d, from + 2 * kStep), Read(d, from + 3 * kStep));
    sum = hn::Add(sum, hn::Add(first, second));
  }
  for (;; from += kStep, count -= kStep) {
    PrefetchElements(from + kAhead<T>);
    if (count <= kStep) return hn::Add(sum, ReadFirst(d, from, count));
    sum = hn::Add(sum, Read(d, from));
  }
}

// One level of a transposition that adds as it goes: a and b each hold parts of kSums sums, and the
// result holds half as many parts of all of them.
template <int64_t kSums, class D>
HWY_INLINE hn::Vec<D> MergeSums(D d, hn::Vec<D> a, hn::Vec<D> b) {
  constexpr size_t kBytes = kSums * sizeof(hn::TFromD<D>);
  if constexpr (kBytes == 16) {
    return hn::Add(hn::ConcatUpperLower(d, b, a), hn::ConcatLowerUpper(d, b, a));
  } else {
    const hn::Repartition<hwy::UnsignedFromSize<kBytes>, D> groups;
    const auto x = hn::BitCast(groups, a);
    const auto y = hn::BitCast(groups, b);
    return hn::Add(hn::BitCast(d, hn::InterleaveLower(groups, x, y)),
                   hn::BitCast(d, hn::InterleaveUpper(groups, x, y)));
  }
}

// With as many runs as lanes, lane i is the sum of the lanes of vector_of(run + i).
template <int64_t kRuns, class D, class VectorOf>
HWY_INLINE hn::Vec<D> SumAcrossLanes(D d, const VectorOf& vector_of, int64_t run) {
  if constexpr (kRuns == 1) {
    return vector_of(run);
  } else {
    const auto a = SumAcrossLanes<kRuns / 2>(d, vector_of, run);
    const auto b = SumAcrossLanes<kRuns / 2>(d, vector_of, run + kRuns / 2);
    return MergeSums<kRuns / 2>(d, a, b);
  }
}

// The same for runs of 2, 3 or 4 elements, which a load can deal out to vectors of their own.
template <int kLength, class D, class T>
HWY_INLINE hn::Vec<D> SumInterleaved(D d, const T* from) {
  using Lane = std::conditional_t<sizeof(T) == 2, uint16_t, T>;
  const hn::Rebind<Lane, D> stored;
  const auto* lanes = reinterpret_cast<const Lane*>(from);
  PrefetchElements(from + kAhead<T>, kLength * hn::MaxLanes(d));
  hn::Vec<decltype(stored)> v[kLength];
  if constexpr (kLength == 2) hn::LoadInterleaved2(stored, lanes, v[0], v[1]);
  if constexpr (kLength == 3) hn::LoadInterleaved3(stored, lanes, v[0], v[1], v[2]);
  if constexpr (kLength == 4) hn::LoadInterleaved4(stored, lanes, v[0], v[1], v[2], v[3]);
  auto sum = Widen(d, hn::BitCast(hn::Rebind<T, D>(), v[0]));
  for (int i = 1; i < kLength; ++i) {
    sum = hn::Add(sum, Widen(d, hn::BitCast(hn::Rebind<T, D>(), v[i])));
  }
  return sum;
}

// The sums of runs of single, adjacent elements.
template <class T>
void SumElementRuns(const Strip& strip, Range runs, Wide<T>* sums) {
  const RunTag<T> d;
  constexpr int64_t kStep = hn::MaxLanes(d);
  const T* const from = reinterpret_cast<const T*>(strip.from);
  const int64_t* const starts = strip.runs.starts;
  const int64_t length = strip.runs.longest;

  // As many runs as fill whole vectors of sums, and leave room for a load after them.
  int64_t whole = runs.size() / kStep * kStep;
  while (whole > 0 &&
         !CanLoad(from + strip.runs.Start(runs.begin + whole), kStep, strip.readable_end)) {
    whole -= kStep;
  }
  const auto sum_with = [&](const auto& sum_from) HWY_ATTR {
    for (int64_t i = 0; i < whole; i += kStep) hn::StoreU(sum_from(runs.begin + i), d, sums + i);
  };
  const auto sum_across_lanes = [&](const auto& vector_of) HWY_ATTR {
    sum_with([&](int64_t run) HWY_ATTR { return SumAcrossLanes<kStep>(d, vector_of, run); });
  };
  if (starts != nullptr && length <= kStep) {
    constexpr int64_t kBlock = 16 / sizeof(Wide<T>);
    const auto read_run = [=](auto tag, int64_t run) HWY_ATTR {
      return ReadFirst(tag, from + starts[run], starts[run + 1] - starts[run]);
    };
    if (kStep == 2 * kBlock && length <= kBlock) {
      // Two runs to a vector halve the merging.
      const hn::Half<RunTag<T>> half;
      const auto read_pair = [=](int64_t run) HWY_ATTR {
        PrefetchElements(from + starts[run] + kAhead<T>);
        return hn::Combine(d, read_run(half, run + kStep / 2), read_run(half, run));
      };
      sum_with([&](int64_t run) HWY_ATTR { return SumAcrossLanes<kStep / 2>(d, read_pair, run); });
    } else {
      sum_across_lanes([=](int64_t run) HWY_ATTR {
        PrefetchElements(from + starts[run] + kAhead<T>);
        return read_run(d, run);
      });
    }
  } else if (starts != nullptr) {
    sum_across_lanes([=](int64_t run) HWY_ATTR {
      return SumIntoLanes(d, from + starts[run], starts[run + 1] - starts[run]);
    });
  } else if (length == 2) {
    sum_with([&](int64_t run) HWY_ATTR { return SumInterleaved<2>(d, from + 2 * run); });
  } else if (length == 3) {
    sum_with([&](int64_t run) HWY_ATTR { return SumInterleaved<3>(d, from + 3 * run); });
  } else if (length == 4) {
    sum_with([&](int64_t run) HWY_ATTR { return SumInterleaved<4>(d, from + 4 * run); });
  } else {
    sum_across_lanes([=](int64_t run)
                         HWY_ATTR { return SumIntoLanes(d, from + run * length, length); });
  }
  // The rest go one by one, and the general way if they end too near the end of the line.
  for (int64_t run = runs.begin + whole; run < runs.end; ++run) {
    const T* const first = from + strip.runs.Start(run);
    const int64_t count = strip.runs.Length(run);
    Wide<T>* const sum = sums + (run - runs.begin);
    if (!CanLoad(first, count + kStep, strip.readable_end)) {
      return SumRowRuns<T>(strip, {run, runs.end}, {0, 1}, sum);
    }
    *sum = hn::ReduceSum(d, SumIntoLanes(d, first, count));
  }
}

template <class Half>
void RoundInPlace(float* sums, int64_t count) {
  const hn::ScalableTag<float> d;
  for (int64_t i = 0; i < count; i += kLanes<float>) {
    // As bytes, which may share their memory with the floats.
    const auto rounded = Narrow<Half>(hn::LoadU(d, sums + i));
    const hn::Repartition<uint8_t, hn::DFromV<decltype(rounded)>> bytes;
    hn::StoreU(hn::BitCast(bytes, rounded), bytes, reinterpret_cast<uint8_t*>(sums) + 2 * i);
  }
}

template <class T>
void SumStrip(const Strip& strip) {
  constexpr int64_t kChunk = kRowChunkBytes / sizeof(Wide<T>);
  HWY_ALIGN Wide<T> sums[kChunk + kLanes<Wide<T>>];
  Writer writer(strip.stream);
  const int64_t to_size = strip.to_dtype.size();
  const bool adjacent = strip.to_stride == strip.to_bytes();
  const int64_t row_bytes = strip.columns * int64_t{sizeof(Wide<T>)};
  const int64_t step = adjacent ? std::max<int64_t>(kChunkBytes / row_bytes, 1) : 1;

  for (int64_t run = strip.rows.begin; run < strip.rows.end; run += step) {
    const Range runs{run, std::min(run + step, strip.rows.end)};
    for (int64_t column = 0; column < strip.columns; column += kChunk) {
      const Range columns{column, std::min(column + kChunk, strip.columns)};
      if (strip.columns == 1 && strip.from_stride == sizeof(T)) {
        SumElementRuns<T>(strip, runs, sums);
      } else {
        SumRowRuns<T>(strip, runs, columns, sums);
      }
      const int64_t count = runs.size() * columns.size();
      if constexpr (!std::is_same_v<T, double>) {
        if (strip.to_dtype == kFloat16) RoundInPlace<Float16>(sums, count);
        if (strip.to_dtype == kBFloat16) RoundInPlace<BFloat16>(sums, count);
      }
      writer.Copy(sums, count * to_size, strip.to + run * strip.to_stride + column * to_size);
    }
  }
}

}  // namespace
}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pullback {
namespace cpu {
namespace {

// The longest run that a kernel sums. It adds 8 rows or lanes at a time, so no chain of additions
// is longer than 32; and the sums of such pieces take under 1% more memory and time.
constexpr int64_t kLongestPiece = 256;

// Cuts long runs into pieces and sums those, and then each run's pieces. Rounding errors so grow
// with the logarithm of the length, and many threads can share a single run.
void SumLines(Job& job, const Lines& lines) {
  const Runs& runs = lines.runs;
  if (runs.longest <= kLongestPiece) {
    const auto kernel = VisitFloat(
        lines.repeated.dtype, [&]<class T>() { return PULLBACK_DISPATCH(job.isa(), SumStrip<T>); });
    return ForEachStrip(job, Direction::kBackward, lines, kernel);
  }

  auto* const first_pieces = job.arena().Allocate<int64_t>(runs.count + 1);
  auto* const piece_starts =
      job.arena().Allocate<int64_t>(runs.total() / kLongestPiece + runs.count + 1);
  int64_t pieces = 0;
  for (int64_t run = 0; run < runs.count; ++run) {
    first_pieces[run] = pieces;
    for (int64_t row = runs.Start(run); row < runs.Start(run + 1); row += kLongestPiece) {
      piece_starts[pieces++] = row;
    }
  }
  first_pieces[runs.count] = pieces;
  piece_starts[pieces] = runs.total();

  Dims shape = lines.compact.shape;
  shape[lines.row_axis()] = pieces;
  const View sums = AllocateView(job, Widened(lines.repeated.dtype), shape);
  SumLines(job, {sums, lines.repeated, {pieces, kLongestPiece, piece_starts}});
  SumLines(job,
           {lines.compact, sums, {runs.count, CeilDiv(runs.longest, kLongestPiece), first_pieces}});
}

// Copies `source` along its axes of size 1 to fill `destination`.
void Broadcast(Job& job, View source, const View& destination) {
  for (int axis = 0; axis < source.rank(); ++axis) {
    if (source.shape[axis] == 1) source.strides[axis] = 0;
  }
  source.shape = destination.shape;
  RunOnCpu(job, CopyProblem{source, destination});
}

void SumRuns(Job& job, const RepeatInterleaveBackwardProblem& problem) {
  const auto& [grad, grad_x, axis, runs] = problem;
  if (grad.empty()) {
    double zero = 0;  // Whose first bytes are 0 in every float dtype.
    Dims ones;
    ones.resize(grad_x.rank(), 1);
    return Broadcast(job, View::RowMajor(&zero, grad_x.dtype, ones), grad_x);
  }

  // The gradient of a sum or a mean is broadcast. Sums that would be equal are computed once.
  View distinct = grad;
  Dims shape = grad_x.shape;
  for (int i = 0; axis && i < grad.rank(); ++i) {
    if (i != *axis && grad.strides[i] == 0) distinct.shape[i] = shape[i] = 1;
  }
  const bool broadcast = shape != grad_x.shape;
  const View sums = broadcast ? AllocateView(job, grad_x.dtype, shape) : grad_x;
  ComputeByLines(job, Direction::kBackward, sums, distinct, axis, runs, SumLines);
  if (broadcast) Broadcast(job, sums, grad_x);
}

}  // namespace
}  // namespace cpu

void RunOnCpu(Job& job, const RepeatInterleaveBackwardProblem& problem) {
  cpu::SumRuns(job, problem);
}

}  // namespace pullback
#endif
