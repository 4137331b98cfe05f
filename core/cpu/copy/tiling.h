// How a copy is cut into tiles. A tile is a box of indices that covers long runs of the source and
// long runs of the destination, and is small enough to be rearranged in the cache.
#ifndef PULLBACK_CORE_CPU_COPY_TILING_H_
#define PULLBACK_CORE_CPU_COPY_TILING_H_

#include <cstdint>

#include "core/tensor/view.h"

namespace pullback::cpu {

struct CopyAxis {
  int64_t size;
  int64_t extent;  // How much of it a tile covers. The last tile along it may cover less.
  int64_t source;  // Strides, in bytes.
  int64_t destination;
};

using PerAxis = SmallVector<int64_t, kMaxAxes + 1>;

// Positions in Tiling::axes, the fastest first.
using AxisList = SmallVector<int, kMaxAxes + 1>;

struct Tiling {
  // By ascending stride in the destination. The first counts the bytes of a unit: one element, or
  // as many as are adjacent in both tensors.
  SmallVector<CopyAxis, kMaxAxes + 1> axes;
  AxisList source_order;  // By ascending stride in the source.

  // A tile is a matrix of units. Its columns count through axes that are fast in the source, and
  // its rows through axes that are fast in the destination, so that many short axes do as well as
  // two long ones. A tile covers the whole of each axis in a list but the last.
  AxisList columns;
  AxisList rows;

  int64_t unit() const { return axes[0].extent; }
  int64_t tile_bytes() const;
  int64_t tile_count() const;
  // The product of those axes' extents.
  int64_t Extent(const AxisList& list) const;
};

// For views that SimplifyPair has been through.
Tiling ChooseTiling(const View& source, const View& destination);

// Visits the tiles in the source's order, so that hardware prefetchers can follow its runs.
class TileCursor {
 public:
  TileCursor(const Tiling& tiling, int64_t tile);

  // Where the tile starts, in bytes.
  int64_t source() const { return source_; }
  int64_t destination() const { return destination_; }
  PerAxis extents() const;

  // After the last tile comes the first.
  void Advance();

 private:
  void Shift(int axis, int64_t steps);

  const Tiling& tiling_;
  PerAxis starts_;
  int64_t source_ = 0;
  int64_t destination_ = 0;
};

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_COPY_TILING_H_
