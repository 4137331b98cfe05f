#include "core/problems/confusion_transpose.h"

#include "core/problems/copy.h"
#include "core/tensor/rearrange.h"

namespace pullback {

void RunOnCpu(Job& job, const ConfusionTransposeProblem& problem) {
  const auto& [source, destination] = problem;
  if (source.empty()) return;
  CopyProblem copy{source, destination};
  if (ReshapeAlike(copy.source, copy.destination)) return RunOnCpu(job, copy);

  // Row-major memory takes either shape.
  std::byte* between = job.arena().Allocate<std::byte>(source.count(), source.dtype.size());
  RunOnCpu(job, CopyProblem{source, View::RowMajor(between, source.dtype, source.shape)});
  RunOnCpu(job, CopyProblem{View::RowMajor(between, source.dtype, destination.shape), destination});
}

}  // namespace pullback
