// Brings both directions of repeat_interleave, in any layout, to the one form that kernels know.
#ifndef PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_LINES_H_
#define PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_LINES_H_

#include <cstdint>
#include <optional>

#include "core/problems/repeat_interleave.h"

namespace pullback::cpu {

enum class Direction : uint8_t { kForward, kBackward };

// Two views of shape [outer axes..., rows, width], whose rows are contiguous and not empty. A line
// is what one index of the outer axes selects. Each row of a compact line has a run of rows in the
// repeated line.
struct Lines {
  View compact;
  View repeated;
  Runs runs;

  int row_axis() const { return compact.rank() - 2; }
  int64_t width() const { return compact.shape.back(); }
};

// Calls `compute` on lines that together cover the two tensors, neither of which is empty. A tensor
// that lies in pieces too short for vectors passes through a dense copy.
void ComputeByLines(Job& job, Direction direction, const View& compact, const View& repeated,
                    std::optional<int> axis, const Runs& runs, void (*compute)(Job&, const Lines&));

// Row-major scratch.
View AllocateView(Job& job, DType dtype, const Dims& shape);

}  // namespace pullback::cpu

#endif  // PULLBACK_CORE_CPU_REPEAT_INTERLEAVE_LINES_H_
