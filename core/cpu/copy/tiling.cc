#include "core/cpu/copy/tiling.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/runtime/block.h"
#include "core/tensor/integers.h"

namespace pullback::cpu {
namespace {

// Square in float32, such a tile has runs of 512 bytes. It, its staging and the prefetched next
// tile fit a second-level cache of 256 KiB.
constexpr int64_t kTileBytes = 64 << 10;

// Units of whole cache lines go straight to their place, so a tile only sets how far ahead they are
// prefetched. At this distance they are still in the first-level cache when their turn comes.
constexpr int64_t kLineTileBytes = 16 << 10;

// Each row and column has an entry in a table, which every call builds anew.
constexpr int64_t kMaxSide = 1024;

// The axis at which a tile's runs end in one of the tensors, and their length in bytes.
struct RunEnd {
  std::optional<int> axis;  // None if the tile covers the tensor.
  int64_t length;
};

RunEnd FindRunEnd(const Tiling& tiling, const AxisList& order) {
  int64_t length = 1;
  for (const int axis : order) {
    length *= tiling.axes[axis].extent;
    if (tiling.axes[axis].extent < tiling.axes[axis].size) return {axis, length};
  }
  return {std::nullopt, length};
}

// Doubles a tile along an axis, which joins `side` if it is new to the tile. Returns whether there
// was room.
bool Grow(Tiling& tiling, int index, AxisList& side) {
  CopyAxis& axis = tiling.axes[index];
  const bool is_new = axis.extent == 1;
  const bool is_row = !tiling.rows.empty() && tiling.rows.back() == index;
  const AxisList& owner = is_new ? side : is_row ? tiling.rows : tiling.columns;
  if (2 * tiling.Extent(owner) > kMaxSide) return false;
  if (is_new) side.push_back(index);
  // Rather the whole axis than a sliver left over.
  axis.extent = axis.size <= 3 * axis.extent ? axis.size : 2 * axis.extent;
  return true;
}

}  // namespace

int64_t Tiling::tile_bytes() const { return unit() * Extent(columns) * Extent(rows); }

int64_t Tiling::tile_count() const {
  int64_t count = 1;
  for (const CopyAxis& axis : axes) count *= CeilDiv(axis.size, axis.extent);
  return count;
}

int64_t Tiling::Extent(const AxisList& list) const {
  int64_t product = 1;
  for (const int axis : list) product *= axes[axis].extent;
  return product;
}

Tiling ChooseTiling(const View& source, const View& destination) {
  const int64_t element = source.dtype.size();
  int rank = source.rank();
  int64_t unit = element;
  if (rank > 0 && source.strides.back() == 1 && destination.strides.back() == 1) {
    unit *= source.shape[--rank];
  }

  Tiling tiling;
  AxisList destination_order{0};
  tiling.axes.push_back({unit, std::min(unit, kTileBytes), 1, 1});
  for (int axis = rank - 1; axis >= 0; --axis) {
    destination_order.push_back(tiling.axes.size());
    tiling.axes.push_back({source.shape[axis], 1, source.strides[axis] * element,
                           destination.strides[axis] * element});
  }
  tiling.source_order = destination_order;
  // A broadcast axis lengthens no run, so a stride of 0 wraps round to the end.
  std::ranges::sort(tiling.source_order.begin() + 1, tiling.source_order.end(), {}, [&](int axis) {
    return static_cast<uint64_t>(std::abs(tiling.axes[axis].source)) - 1;
  });

  // The shorter of the two kinds of run grows. Units too long to shuffle are moved along the
  // source's runs, so those count for more.
  const int64_t read_weight = unit > 8 ? 4 : 1;
  const int64_t tile_bytes = unit % kCacheLine == 0 ? kLineTileBytes : kTileBytes;
  while (tiling.tile_bytes() * 3 / 2 <= tile_bytes) {
    const RunEnd read = FindRunEnd(tiling, tiling.source_order);
    const RunEnd write = FindRunEnd(tiling, destination_order);
    const auto grow_reads = [&] { return read.axis && Grow(tiling, *read.axis, tiling.columns); };
    const auto grow_writes = [&] { return write.axis && Grow(tiling, *write.axis, tiling.rows); };
    const bool grew = read.length < read_weight * write.length ? grow_reads() || grow_writes()
                                                               : grow_writes() || grow_reads();
    if (!grew) break;
  }
  return tiling;
}

TileCursor::TileCursor(const Tiling& tiling, int64_t tile) : tiling_(tiling) {
  starts_.resize(tiling.axes.size());
  for (const int* i = tiling.source_order.begin(); tile > 0; ++i) {
    const CopyAxis& axis = tiling.axes[*i];
    const int64_t tiles = CeilDiv(axis.size, axis.extent);
    Shift(*i, tile % tiles * axis.extent);
    tile /= tiles;
  }
}

PerAxis TileCursor::extents() const {
  PerAxis extents;
  for (int i = 0; i < starts_.size(); ++i) {
    extents.push_back(std::min(tiling_.axes[i].extent, tiling_.axes[i].size - starts_[i]));
  }
  return extents;
}

void TileCursor::Advance() {
  for (const int i : tiling_.source_order) {
    const CopyAxis& axis = tiling_.axes[i];
    if (axis.extent < axis.size - starts_[i]) return Shift(i, axis.extent);
    Shift(i, -starts_[i]);
  }
}

void TileCursor::Shift(int axis, int64_t steps) {
  starts_[axis] += steps;
  source_ += steps * tiling_.axes[axis].source;
  destination_ += steps * tiling_.axes[axis].destination;
}

}  // namespace pullback::cpu
