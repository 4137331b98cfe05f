// What is done to a tile: rearranging its units, and writing out its runs.
#ifndef PULLBACK_CORE_CPU_COPY_KERNELS_H_
#define PULLBACK_CORE_CPU_COPY_KERNELS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/runtime/isa.h"
#include "core/tensor/view.h"

namespace pullback::cpu {

// In bytes.
struct Offsets {
  int64_t from;
  int64_t to;
};

// The rows or the columns of a matrix. Both lengths divide the count.
struct MatrixSide {
  const Offsets* offsets;
  int64_t count;
  int64_t adjacent;  // This many at a time are adjacent: columns where read, rows where written.
  int64_t even;      // This many at a time are evenly spaced in both places.
};

// The unit in row r and column c moves from `from + rows.offsets[r].from + columns.offsets[c].from`
// to the like address past `to`.
struct UnitMatrix {
  const std::byte* from;
  std::byte* to;
  int64_t unit;
  MatrixSide rows;
  MatrixSide columns;
};

struct RunLoop {
  int64_t count;
  Offsets step;
};

// Runs of `bytes` bytes, in nested loops. There is at least one, and the first is the innermost.
struct RunNest {
  const std::byte* from;
  std::byte* to;
  int64_t bytes;
  SmallVector<RunLoop, kMaxAxes> loops;
};

// Cache lines to prefetch, so that memory is read while it is written. They need not exist.
struct Upcoming {
  const std::byte* origin;
  std::span<const int64_t> lines;
};

using StreamedUnit = uint32_t;

struct CopyKernels {
  void (*rearrange)(const UnitMatrix& matrix);
  // Rearranges straight past the cache. For StreamedUnits, at least 8 adjacent columns, and rows
  // that make up whole cache lines.
  void (*stream_squares)(const UnitMatrix& matrix, Upcoming upcoming);
  void (*write_runs)(const RunNest& runs);
  void (*stream_runs)(const RunNest& runs, Upcoming upcoming);
  // Other threads see what was streamed only after this.
  void (*finish_streams)();
};

const CopyKernels& CopyKernelsFor(Isa isa);

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_COPY_KERNELS_H_
