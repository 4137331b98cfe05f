#include "core/problems/matmul.h"

#include "core/ascend/queue.h"

namespace pullback {

void RunOnNpu(ascend::Queue& /*queue*/, const MatmulProblem& /*problem*/) {
  ascend::Decline("this op has no NPU kernel");
}

}  // namespace pullback
