// The way that each tile of a copy takes, and the tables that describe it to the kernels:
//
//   kRuns        source ------------------------------ write runs --> destination
//   kRearranged  source -- rearrange -------------------------------> destination
//   kStaged      source -- rearrange --> staging ----- write runs --> destination
//
// Staging turns scattered vectors into whole cache lines, whatever the strides and the alignment.
#ifndef PULLBACK_CORE_CPU_COPY_ROUTE_H_
#define PULLBACK_CORE_CPU_COPY_ROUTE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/cpu/copy/kernels.h"
#include "core/cpu/copy/tiling.h"
#include "core/runtime/arena.h"

namespace pullback::cpu {

struct Route {
  enum class Kind : uint8_t { kRuns, kRearranged, kStaged };
  Kind kind = Kind::kRuns;
  bool streams = false;  // Whether the destination is written past the cache.
  int run_axes = 1;      // How many of the first axes make up a run that is written.

  // The strides in the middle column above: the source's, the destination's or the staging's.
  PerAxis strides;
  int64_t staging_bytes = 0;

  // Of a whole tile.
  MatrixSide rows{};
  MatrixSide columns{};
  std::span<const int64_t> source_lines;
};

// For a copy of `bytes` bytes in all.
Route ChooseRoute(const Tiling& tiling, int64_t bytes, const std::byte* destination, Arena& arena);

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_COPY_ROUTE_H_
