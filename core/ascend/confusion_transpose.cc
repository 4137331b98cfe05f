#include "core/problems/confusion_transpose.h"

#include "core/ascend/queue.h"

namespace pullback {

void RunOnNpu(ascend::Queue& /*queue*/, const ConfusionTransposeProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

}  // namespace pullback
