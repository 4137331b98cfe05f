#include "core/problems/copy.h"

#include <cstring>

#include "core/tensor/rearrange.h"

namespace pullback {
namespace {

void CopyFromAxis(const CopyProblem& problem, int axis, int64_t from, int64_t to) {
  const auto& [source, destination] = problem;
  const int axes_left = source.rank() - axis;
  if (axes_left == 0 ||
      (axes_left == 1 && source.strides[axis] == 1 && destination.strides[axis] == 1)) {
    const int64_t count = axes_left == 0 ? 1 : source.shape[axis];
    std::memcpy(destination.At(to), source.At(from), count * source.dtype.size());
    return;
  }
  for (int64_t i = 0; i < source.shape[axis]; ++i) {
    CopyFromAxis(problem, axis + 1, from + i * source.strides[axis],
                 to + i * destination.strides[axis]);
  }
}

}  // namespace

void RunOnCpu(Job& /*job*/, const CopyProblem& problem) {
  if (problem.source.empty()) return;
  CopyProblem simple = problem;
  SimplifyPair(simple.source, simple.destination);
  CopyFromAxis(simple, 0, 0, 0);
}

}  // namespace pullback
