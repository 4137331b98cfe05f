#include "core/cpu/batch_norm/passes.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/cpu/batch_norm/kernels.h"
#include "core/cpu/batch_norm/layout.h"
#include "core/tensor/integers.h"

namespace pullback::cpu::batch_norm {
namespace {

// The columns whose layers one task adds up, and what each addition takes.
constexpr int64_t kCollectedColumns = 128;
constexpr double kNanosecondsPerAddition = 0.5;

// Gives each column the value of its channel. A NaN loses its payload.
template <class T>
const T* Spread(Arena& arena, const Tiling& tiling, Channels values) {
  T* columns = arena.Allocate<T>(tiling.columns());
  tiling.ForEachColumn([&](int64_t column, int64_t channel) {
    const auto value = static_cast<T>(values[channel]);
    columns[column] = std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
  });
  return columns;
}

// Adds up an array [layers, columns] by channel, in an order that no thread has a say in.
void Collect(const Workers& workers, const Tiling& tiling, double* layers, Channels totals) {
  const int64_t columns = tiling.columns();
  const auto additions = static_cast<double>((tiling.layers() - 1) * columns);
  const Team team = workers.team.For(additions * kNanosecondsPerAddition);
  team.Run(CeilDiv(columns, kCollectedColumns), [&](int64_t task, int32_t /*member*/) {
    const int64_t begin = task * kCollectedColumns;
    const int64_t end = std::min(begin + kCollectedColumns, columns);
    for (int64_t layer = 1; layer < tiling.layers(); ++layer) {
      for (int64_t i = begin; i < end; ++i) layers[i] += layers[layer * columns + i];
    }
  });
  tiling.ForEachColumn([&](int64_t column, int64_t channel) { totals[channel] += layers[column]; });
}

template <class T>
void SumTiles(const Workers& workers, const Tiling& tiling, Channels centre, const Sums& totals) {
  Arena& arena = workers.arena();
  const Team team = workers.team.For(tiling.nanoseconds()).AtMost(tiling.tiles());
  const T* centres = Spread<T>(arena, tiling, centre);
  const auto make_layers = [&] {
    auto* layers = arena.Allocate<double>(tiling.layers(), tiling.columns());
    // Tiles fill all but the end of a short last row.
    std::fill_n(layers + (tiling.layers() - 1) * tiling.columns(), tiling.columns(), 0.0);
    return layers;
  };
  double* sums = make_layers();
  double* products = make_layers();
  const int64_t scratch_size = 2 * RoundUp(tiling.widest_tile(), kMinRun);
  T* scratch = arena.Allocate<T>(team.size(), scratch_size);

  team.Run(tiling.tiles(), [&](int64_t task, int32_t member) {
    const Tile tile = tiling[task];
    const int64_t place = tile.layer * tiling.columns() + tile.first_column;
    SumTile<T>(workers.job.isa(), tiling.dtype(), tile,
               {centres + tile.first_column, sums + place, products + place,
                scratch + member * scratch_size});
  });
  Collect(workers, tiling, sums, totals.sum);
  Collect(workers, tiling, products, totals.product);
}

template <class T>
void MapTiles(const Workers& workers, const Tiling& tiling, const Coefficients& coefficients) {
  const T* centre = Spread<T>(workers.arena(), tiling, coefficients.centre);
  const T* scale = Spread<T>(workers.arena(), tiling, coefficients.scale);
  const T* shift = Spread<T>(workers.arena(), tiling, coefficients.shift);
  const T* slope =
      coefficients.slope.empty() ? shift : Spread<T>(workers.arena(), tiling, coefficients.slope);
  workers.team.For(tiling.nanoseconds()).Run(tiling.tiles(), [&](int64_t task, int32_t /*member*/) {
    Tile tile = tiling[task];
    tile.bypasses_cache |= workers.bypass_cache;
    const int64_t first = tile.first_column;
    MapTile<T>(workers.job.isa(), tiling.dtype(), tile,
               {centre + first, scale + first, shift + first, slope + first});
  });
}

}  // namespace

Sums SumBatch(const Workers& workers, const View& x, const View* grad, Channels centre) {
  const Sums totals{workers.arena().Make<double>(std::ssize(centre)),
                    workers.arena().Make<double>(std::ssize(centre))};
  const auto visit = [&](const Tiling& tiling) {
    (x.dtype == kFloat64 ? SumTiles<double> : SumTiles<float>)(workers, tiling, centre, totals);
  };
  ForEachTiling(workers.job, {&x, grad, nullptr}, std::cref(visit));
  return totals;
}

void MapBatch(const Workers& workers, const View& x, const View* grad,
              const Coefficients& coefficients, const View& out) {
  const auto visit = [&](const Tiling& tiling) {
    (x.dtype == kFloat64 ? MapTiles<double> : MapTiles<float>)(workers, tiling, coefficients);
  };
  ForEachTiling(workers.job, {&x, grad, &out}, std::cref(visit));
}

}  // namespace pullback::cpu::batch_norm
