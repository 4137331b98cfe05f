#include "core/problems/batch_norm.h"

#include "core/ascend/queue.h"

namespace pullback {

void RunOnNpu(ascend::Queue& /*queue*/, const BatchNormStatsProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

void RunOnNpu(ascend::Queue& /*queue*/, const BatchNormGatherStatsProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

void RunOnNpu(ascend::Queue& /*queue*/, const BatchNormElemtProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

void RunOnNpu(ascend::Queue& /*queue*/, const BatchNormBackwardReduceProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

void RunOnNpu(ascend::Queue& /*queue*/, const BatchNormBackwardElemtProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

}  // namespace pullback
