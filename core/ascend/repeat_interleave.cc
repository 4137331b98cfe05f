#include "core/problems/repeat_interleave.h"

#include "core/ascend/queue.h"

namespace pullback {

void RunOnNpu(ascend::Queue& /*queue*/, const RepeatInterleaveProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

void RunOnNpu(ascend::Queue& /*queue*/, const RepeatInterleaveBackwardProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

}  // namespace pullback
