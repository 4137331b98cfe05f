#include "core/problems/lstm.h"

#include "core/ascend/queue.h"

namespace pullback {

void RunOnNpu(ascend::Queue& /*queue*/, const LstmForwardProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

void RunOnNpu(ascend::Queue& /*queue*/, const LstmBackwardProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

void RunOnNpu(ascend::Queue& /*queue*/, const LstmGatesProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

void RunOnNpu(ascend::Queue& /*queue*/, const LstmBackwardFromGatesProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

void RunOnNpu(ascend::Queue& /*queue*/, const LstmInitProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

}  // namespace pullback
