// The n-th element of the destination = the n-th of the source, each counted in row-major order.
//
// A permutation only reorders a view's strides, so this is all that remains of a confusion
// transpose, in either order and either direction.
#ifndef PULLBACK_CORE_PROBLEMS_CONFUSION_TRANSPOSE_H_
#define PULLBACK_CORE_PROBLEMS_CONFUSION_TRANSPOSE_H_

#include "core/problems/back_ends.h"
#include "core/tensor/view.h"

namespace pullback {

// One dtype and one number of elements, which may be 0; any shapes and strides. Where ReshapeAlike
// succeeds on the two, it is a CopyProblem.
struct ConfusionTransposeProblem {
  View source;
  View destination;
};

void RunOnCpu(Job& job, const ConfusionTransposeProblem& problem);
void RunOnNpu(ascend::Queue& queue, const ConfusionTransposeProblem& problem);

}  // namespace pullback

#endif  // PULLBACK_CORE_PROBLEMS_CONFUSION_TRANSPOSE_H_
