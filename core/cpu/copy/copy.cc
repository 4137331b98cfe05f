// A copy is cut into tiles (tiling.h), which all take one route (route.h).
#include "core/problems/copy.h"

#include <algorithm>

#include "core/cpu/copy/kernels.h"
#include "core/cpu/copy/route.h"
#include "core/cpu/copy/tiling.h"
#include "core/tensor/integers.h"
#include "core/tensor/rearrange.h"

namespace pullback {
namespace cpu {
namespace {

// What one core copies. A task then takes about 10 us, which hides the fence that ends it.
constexpr double kBytesPerNanosecond = 12;
constexpr int64_t kTaskBytes = 128 << 10;

// A tile at the edge has the first of the rows and columns of a whole one.
MatrixSide Clip(const MatrixSide& side, const AxisList& list, const PerAxis& extents) {
  int64_t count = 1;
  for (const int axis : list) count *= extents[axis];
  return {side.offsets, count, std::min(side.adjacent, count), std::min(side.even, count)};
}

class TiledCopy {
 public:
  TiledCopy(Job& job, const View& source, const View& destination)
      : job_(job),
        kernels_(CopyKernelsFor(job.isa())),
        source_(source.data),
        destination_(destination.data),
        bytes_(source.count() * source.dtype.size()),
        tiling_(ChooseTiling(source, destination)),
        route_(ChooseRoute(tiling_, bytes_, destination_, job.arena())) {}

  void Run() const {
    const Team team = job_.team().For(static_cast<double>(bytes_) / kBytesPerNanosecond);
    std::byte* staging = job_.arena().Allocate<std::byte>(team.size(), route_.staging_bytes);
    const int64_t tiles = tiling_.tile_count();
    const int64_t tasks = std::min(tiles, CeilDiv(bytes_, kTaskBytes));
    team.Run(tasks, [&](int64_t task, int32_t member) {
      const Range part = Part(tiles, tasks, task);
      TileCursor cursor(tiling_, part.begin);
      for (int64_t i = 0; i < part.size(); ++i) {
        CopyTileAndAdvance(cursor, staging + member * route_.staging_bytes);
      }
      if (route_.streams) kernels_.finish_streams();
    });
  }

 private:
  void CopyTileAndAdvance(TileCursor& cursor, std::byte* staging) const {
    const std::byte* from = source_ + cursor.source();
    std::byte* to = destination_ + cursor.destination();
    const PerAxis extents = cursor.extents();
    cursor.Advance();
    const Upcoming upcoming{source_ + cursor.source(), route_.source_lines};

    if (route_.kind == Route::Kind::kRearranged) {
      const UnitMatrix matrix = MatrixOf(from, to, extents);
      return route_.streams ? kernels_.stream_squares(matrix, upcoming)
                            : kernels_.rearrange(matrix);
    }
    if (route_.kind == Route::Kind::kStaged) {
      kernels_.rearrange(MatrixOf(from, staging, extents));
      from = staging;
    }
    const RunNest runs = RunsOf(from, to, extents);
    if (route_.streams) {
      kernels_.stream_runs(runs, upcoming);
    } else {
      kernels_.write_runs(runs);
    }
  }

  UnitMatrix MatrixOf(const std::byte* from, std::byte* to, const PerAxis& extents) const {
    return {from, to, tiling_.unit(), Clip(route_.rows, tiling_.rows, extents),
            Clip(route_.columns, tiling_.columns, extents)};
  }

  RunNest RunsOf(const std::byte* from, std::byte* to, const PerAxis& extents) const {
    RunNest runs{from, to, 1, {}};
    for (int i = 0; i < extents.size(); ++i) {
      if (i < route_.run_axes) {
        runs.bytes *= extents[i];
      } else if (extents[i] > 1) {
        runs.loops.push_back({extents[i], {route_.strides[i], tiling_.axes[i].destination}});
      }
    }
    if (runs.loops.empty()) runs.loops.push_back({1, {}});
    return runs;
  }

  Job& job_;
  const CopyKernels& kernels_;
  const std::byte* source_;
  std::byte* destination_;
  int64_t bytes_;
  Tiling tiling_;
  Route route_;
};

}  // namespace
}  // namespace cpu

void RunOnCpu(Job& job, const CopyProblem& problem) {
  if (problem.source.empty()) return;
  auto [source, destination] = problem;
  SimplifyPair(source, destination);
  const Arena::Scope tables(job.arena());
  cpu::TiledCopy(job, source, destination).Run();
}

}  // namespace pullback
