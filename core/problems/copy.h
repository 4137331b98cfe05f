// destination = source, element by element.
#ifndef PULLBACK_CORE_PROBLEMS_COPY_H_
#define PULLBACK_CORE_PROBLEMS_COPY_H_

#include "core/problems/back_ends.h"
#include "core/tensor/view.h"

namespace pullback {

// One shape and one dtype; any strides. On the NPU, one of the two may be a host tensor.
struct CopyProblem {
  View source;
  View destination;
};

void RunOnCpu(Job& job, const CopyProblem& problem);
void RunOnNpu(ascend::Queue& queue, const CopyProblem& problem);

}  // namespace pullback

#endif  // PULLBACK_CORE_PROBLEMS_COPY_H_
