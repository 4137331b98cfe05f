#include "core/cpu/repeat_interleave/shuffles.h"

#include <algorithm>
#include <numeric>

namespace pullback::cpu {
namespace {

// One thread makes the list byte by byte, which takes as long as repeating some dozens of lines.
constexpr int64_t kMinLines = 64;

// The list is somewhat larger than a line, and should stay in the L2 cache.
constexpr int64_t kMaxLineBytes = 128 << 10;

}  // namespace

std::span<const Shuffle> PlanShuffles(Job& job, const Lines& lines) {
  const Runs& runs = lines.runs;
  const int axis = lines.row_axis();
  const int64_t width = lines.width() * lines.compact.dtype.size();
  const bool adjacent =
      lines.compact.strides[axis] == lines.width() && lines.repeated.strides[axis] == lines.width();
  const int64_t line_count = lines.compact.count() / (runs.count * lines.width());
  if (runs.uniform() || !adjacent || 2 * width > Shuffle::kFromBytes || line_count < kMinLines ||
      std::max(runs.count, runs.total()) * width > kMaxLineBytes) {
    return {};
  }

  // A shuffle ends when it is full, or else when the rows of its block are used up.
  const int64_t most = runs.total() / (Shuffle::kMaxToBytes / width) +
                       runs.count / (Shuffle::kFromBytes / width) + 1;
  Shuffle* const shuffles = job.arena().Allocate<Shuffle>(most);
  size_t count = 0;
  for (int64_t run = 0, to = 0; run < runs.count; ++run) {
    const int64_t from = run * width;
    for (; to < runs.Start(run + 1) * width; to += width) {
      if (count == 0 || from + width > shuffles[count - 1].from + Shuffle::kFromBytes ||
          to + width > shuffles[count - 1].to + Shuffle::kMaxToBytes) {
        shuffles[count++] = {static_cast<int32_t>(from), static_cast<int32_t>(to), {}};
      }
      Shuffle& last = shuffles[count - 1];
      std::iota(last.indices + (to - last.to), last.indices + (to - last.to) + width,
                static_cast<uint8_t>(from - last.from));
    }
  }
  return {shuffles, count};
}

}  // namespace pullback::cpu
