// destination = source, element by element.
#ifndef PULLBACK_CORE_PROBLEMS_COPY_H_
#define PULLBACK_CORE_PROBLEMS_COPY_H_

#include "core/runtime/job.h"
#include "core/tensor/view.h"

namespace pullback {

// One shape and one dtype; any strides.
struct CopyProblem {
  View source;
  View destination;
};

void RunOnCpu(Job& job, const CopyProblem& problem);

}  // namespace pullback

#endif  // PULLBACK_CORE_PROBLEMS_COPY_H_
