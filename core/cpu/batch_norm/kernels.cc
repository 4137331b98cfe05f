#include "core/cpu/batch_norm/kernels.h"

#include <algorithm>

#include "core/cpu/targets.h"
#include "core/tensor/integers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/cpu/batch_norm/kernels.cc"
#include <hwy/foreach_target.h>

#include "core/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pullback::cpu::HWY_NAMESPACE {
namespace {

using namespace batch_norm;  // NOLINT: these are its kernels, in the namespace of their target

// A float sum takes this many terms at most before it moves into a double, so that its error does
// not grow with the batch. The move costs about as much as four terms.
constexpr int64_t kTermsPerSum = 32;

// Hardware prefetchers stop at the end of a page, so the loops ask for memory this far ahead.
constexpr int64_t kPrefetchBytes = 1024;

template <class Stored>
HWY_INLINE void PrefetchAhead(const Stored* at) {
  __builtin_prefetch(reinterpret_cast<const char*>(at) + kPrefetchBytes);
}

template <class Stored>
HWY_INLINE Stored* At(const Operand& operand, int64_t row, int64_t column = 0) {
  return reinterpret_cast<Stored*>(operand.data) + row * operand.row_stride +
         column * operand.column_stride;
}

// Stretches of x and of grad that are read side by side, evenly spaced.
template <class Stored>
struct Streams {
  const Stored* x;
  const Stored* grad;
  int64_t x_step;
  int64_t grad_step;
};

// Deals a tile's rows into kStreams bands, and takes a row from each. In a tile of whole rows each
// stream then goes on where it left off, however short the rows are.
template <class Stored>
HWY_INLINE Streams<Stored> StreamsAt(const Tile& tile, int64_t row, int64_t column = 0) {
  const Operand& x = tile.operands[kX];
  const Operand& grad = tile.operands[kGrad].data != nullptr ? tile.operands[kGrad] : x;
  const int64_t band = tile.rows / kStreams;
  return {At<Stored>(x, row, column), At<Stored>(grad, row, column), band * x.row_stride,
          band * grad.row_stride};
}

// Adds the terms at position i of one stream. Lanes that are not in memory need a centre of 0.
template <bool kHasGrad, class D, class Stored, class Lanes, class V = hn::Vec<D>>
HWY_INLINE void AddTerms(D d, const Streams<Stored>& streams, int64_t stream, int64_t i,
                         Lanes lanes, V centre, V& sum, V& product) {
  const Stored* x = streams.x + stream * streams.x_step + i;
  PrefetchAhead(x);
  const V centred = hn::Sub(Read(d, x, lanes), centre);
  V g = centred;
  if constexpr (kHasGrad) {
    const Stored* grad = streams.grad + stream * streams.grad_step + i;
    PrefetchAhead(grad);
    g = Read(d, grad, lanes);
  }
  sum = hn::Add(sum, g);
  product = hn::MulAdd(g, centred, product);
}

template <class D>
HWY_INLINE hn::Vec<D> Fill(D d, hn::TFromD<D> value, AllLanes /*lanes*/) {
  return hn::Set(d, value);
}

template <class D>
HWY_INLINE hn::Vec<D> Fill(D d, hn::TFromD<D> value, FirstLanes lanes) {
  return hn::IfThenElseZero(hn::FirstN(d, lanes.count), hn::Set(d, value));
}

// Adds kCount streams of `length` elements, all of one column.
template <bool kHasGrad, int kCount, class Stored, class T>
HWY_INLINE void AddRuns(Streams<Stored> streams, int64_t length, T centre, double& total,
                        double& total_product) {
  const hn::ScalableTag<T> d;
  constexpr int64_t kBlock = kTermsPerSum * kLanes<T>;
  for (int64_t begin = 0; begin < length; begin += kBlock) {
    hn::Vec<decltype(d)> sums[kCount];
    hn::Vec<decltype(d)> products[kCount];
    for (int s = 0; s < kCount; ++s) sums[s] = products[s] = hn::Zero(d);
    ForEachVector(d, std::min(kBlock, length - begin), [&](int64_t i, auto lanes) HWY_ATTR {
      const auto centres = Fill(d, centre, lanes);
#pragma GCC unroll 4
      for (int s = 0; s < kCount; ++s) {
        AddTerms<kHasGrad>(d, streams, s, begin + i, lanes, centres, sums[s], products[s]);
      }
    });
    for (int s = 1; s < kCount; ++s) {
      sums[0] = hn::Add(sums[0], sums[s]);
      products[0] = hn::Add(products[0], products[s]);
    }
    total += hn::ReduceSum(d, sums[0]);
    total_product += hn::ReduceSum(d, products[0]);
  }
}

template <bool kHasGrad, class Stored, class T>
void SumRuns(const Tile& tile, const SumArrays<T>& arrays) {
  const int64_t band = tile.rows / kStreams;
  for (int64_t row = 0; row < band; ++row) {
    for (int64_t c = 0; c < tile.columns; ++c) {
      AddRuns<kHasGrad, kStreams>(StreamsAt<Stored>(tile, row, c), tile.run, arrays.centre[c],
                                  arrays.sum[c], arrays.product[c]);
    }
  }
  for (int64_t row = band * kStreams; row < tile.rows; ++row) {
    for (int64_t c = 0; c < tile.columns; ++c) {
      AddRuns<kHasGrad, 1>(StreamsAt<Stored>(tile, row, c), tile.run, arrays.centre[c],
                           arrays.sum[c], arrays.product[c]);
    }
  }
}

// Adds kCount rows to sums that are padded to whole vectors.
template <bool kHasGrad, int kCount, class Stored, class T>
HWY_INLINE void AddRows(Streams<Stored> streams, int64_t columns, const T* centre, T* sums,
                        T* products) {
  const hn::ScalableTag<T> d;
  ForEachVector(d, columns, [&](int64_t i, auto lanes) HWY_ATTR {
    const auto centres = Read(d, centre + i, lanes);
    auto sum = hn::Zero(d);
    auto product = hn::Zero(d);
#pragma GCC unroll 4
    for (int s = 0; s < kCount; ++s) {
      AddTerms<kHasGrad>(d, streams, s, i, lanes, centres, sum, product);
    }
    Write(hn::Add(Read(d, sums + i), sum), d, sums + i);
    Write(hn::Add(Read(d, products + i), product), d, products + i);
  });
}

template <class T>
HWY_NOINLINE void AddToDoubles(const T* terms, int64_t count, double* totals) {
  const hn::ScalableTag<double> d;
  ForEachVector(d, count, [&](int64_t i, auto lanes) HWY_ATTR {
    Write(hn::Add(Read(d, totals + i, lanes), Read(d, terms + i, lanes)), d, totals + i, lanes);
  });
}

template <bool kHasGrad, class Stored, class T>
void SumRows(const Tile& tile, const SumArrays<T>& arrays) {
  const int64_t padded = RoundUp(tile.columns, kMinRun);
  T* sums = arrays.scratch;
  T* products = sums + padded;
  // A step takes a row from each band, and after those, one of the rows that are left over.
  const int64_t band = tile.rows / kStreams;
  const int64_t steps = band + tile.rows % kStreams;
  for (int64_t first = 0; first < steps; first += kTermsPerSum) {
    std::fill_n(arrays.scratch, 2 * padded, T{0});
    for (int64_t step = first; step < std::min(first + kTermsPerSum, steps); ++step) {
      if (step < band) {
        AddRows<kHasGrad, kStreams>(StreamsAt<Stored>(tile, step), tile.columns, arrays.centre,
                                    sums, products);
      } else {
        AddRows<kHasGrad, 1>(StreamsAt<Stored>(tile, tile.rows - (steps - step)), tile.columns,
                             arrays.centre, sums, products);
      }
    }
    AddToDoubles(sums, tile.columns, arrays.sum);
    AddToDoubles(products, tile.columns, arrays.product);
  }
}

template <class Stored>
void Sum(const Tile& tile, const SumArrays<Wide<Stored>>& arrays) {
  std::fill_n(arrays.sum, tile.columns, 0.0);
  std::fill_n(arrays.product, tile.columns, 0.0);
  const bool has_grad = tile.operands[kGrad].data != nullptr;
  if (tile.run == 1) {
    has_grad ? SumRows<true, Stored>(tile, arrays) : SumRows<false, Stored>(tile, arrays);
  } else {
    has_grad ? SumRuns<true, Stored>(tile, arrays) : SumRuns<false, Stored>(tile, arrays);
  }
}

// Maps `length` elements from a row and column on. coefficient(array, i, lanes) is the vector of
// that coefficient for the elements at i.
template <bool kHasGrad, class Stored, class T, class Coefficient>
HWY_INLINE void MapStretch(const Tile& tile, int64_t row, int64_t column, int64_t length,
                           const Coefficient& coefficients) {
  const hn::ScalableTag<T> d;
  const Stored* x = At<Stored>(tile.operands[kX], row, column);
  const Stored* grad = kHasGrad ? At<Stored>(tile.operands[kGrad], row, column) : nullptr;
  Stored* out = At<Stored>(tile.operands[kOut], row, column);
  ForEachVector(d, length, [&](int64_t i, auto lanes) HWY_ATTR {
    const auto [centre, scale, shift, slope] = coefficients(i, lanes);
    PrefetchAhead(x + i);
    PrefetchAhead(out + i);
    const auto centred = hn::Sub(Read(d, x + i, lanes), centre);
    if constexpr (kHasGrad) {
      PrefetchAhead(grad + i);
      const auto shifted = hn::Sub(Read(d, grad + i, lanes), shift);
      Write(hn::Mul(hn::NegMulAdd(centred, slope, shifted), scale), d, out + i, lanes);
    } else {
      Write(hn::MulAdd(centred, scale, shift), d, out + i, lanes);
    }
  });
}

template <class T>
struct MapVectors {
  hn::Vec<hn::ScalableTag<T>> centre, scale, shift, slope;
};

template <bool kHasGrad, class Stored, class T>
void MapRuns(const Tile tile, const MapArrays<T> arrays) {
  const hn::ScalableTag<T> d;
  for (int64_t row = 0; row < tile.rows; ++row) {
    for (int64_t c = 0; c < tile.columns; ++c) {
      const MapVectors<T> vectors{hn::Set(d, arrays.centre[c]), hn::Set(d, arrays.scale[c]),
                                  hn::Set(d, arrays.shift[c]),
                                  hn::Set(d, kHasGrad ? arrays.slope[c] : 0)};
      MapStretch<kHasGrad, Stored, T>(tile, row, c, tile.run,
                                      [&](int64_t, auto) HWY_ATTR { return vectors; });
    }
  }
}

template <bool kHasGrad, class Stored, class T>
void MapRows(const Tile tile, const MapArrays<T> arrays) {
  const hn::ScalableTag<T> d;
  for (int64_t row = 0; row < tile.rows; ++row) {
    MapStretch<kHasGrad, Stored, T>(
        tile, row, 0, tile.columns, [&](int64_t i, auto lanes) HWY_ATTR {
          return MapVectors<T>{Read(d, arrays.centre + i, lanes), Read(d, arrays.scale + i, lanes),
                               Read(d, arrays.shift + i, lanes),
                               kHasGrad ? Read(d, arrays.slope + i, lanes) : hn::Zero(d)};
        });
  }
}

template <class Stored>
void Map(const Tile& tile, const MapArrays<Wide<Stored>>& arrays) {
  const bool has_grad = tile.operands[kGrad].data != nullptr;
  if (tile.run == 1) {
    has_grad ? MapRows<true, Stored>(tile, arrays) : MapRows<false, Stored>(tile, arrays);
  } else {
    has_grad ? MapRuns<true, Stored>(tile, arrays) : MapRuns<false, Stored>(tile, arrays);
  }
}

}  // namespace
}  // namespace pullback::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pullback::cpu::batch_norm {

template <class T>
void SumTile(Isa isa, DType dtype, const Tile& tile, const SumArrays<T>& arrays) {
  VisitFloat(dtype, [&]<class Stored>() {
    if constexpr (std::is_same_v<Wide<Stored>, T>)
      PULLBACK_DISPATCH(isa, Sum<Stored>)(tile, arrays);
  });
}
template void SumTile(Isa, DType, const Tile&, const SumArrays<float>&);
template void SumTile(Isa, DType, const Tile&, const SumArrays<double>&);

template <class T>
void MapTile(Isa isa, DType dtype, const Tile& tile, const MapArrays<T>& arrays) {
  VisitFloat(dtype, [&]<class Stored>() {
    if constexpr (std::is_same_v<Wide<Stored>, T>)
      PULLBACK_DISPATCH(isa, Map<Stored>)(tile, arrays);
  });
}
template void MapTile(Isa, DType, const Tile&, const MapArrays<float>&);
template void MapTile(Isa, DType, const Tile&, const MapArrays<double>&);

}  // namespace pullback::cpu::batch_norm
#endif
