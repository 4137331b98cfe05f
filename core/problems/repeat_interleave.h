// Along one axis, slice i of x becomes the run of slices from Start(i) to Start(i + 1):
//
//   out[.., j, ..]    = x[.., i, ..]                for each j in run i
//   grad_x[.., i, ..] = sum of grad[.., j, ..]      over j in run i
#ifndef PULLBACK_CORE_PROBLEMS_REPEAT_INTERLEAVE_H_
#define PULLBACK_CORE_PROBLEMS_REPEAT_INTERLEAVE_H_

#include <cstdint>
#include <optional>

#include "core/problems/back_ends.h"
#include "core/tensor/view.h"

namespace pullback {

// The checked values of `repeats`, on the host.
struct Runs {
  int64_t count = 0;
  int64_t longest = 0;
  const int64_t* starts = nullptr;  // count + 1 running totals; NULL if every run is the longest.

  bool uniform() const { return starts == nullptr; }
  int64_t Start(int64_t i) const { return uniform() ? i * longest : starts[i]; }
  int64_t Length(int64_t i) const { return Start(i + 1) - Start(i); }
  int64_t total() const { return Start(count); }
};

// In both problems the views share a dtype, and the one that is written is not empty. With no
// axis, each element of x is a slice, in row-major order, and out and grad are 1-D.
struct RepeatInterleaveProblem {
  View x;
  View out;
  std::optional<int> axis;
  Runs runs;
};

struct RepeatInterleaveBackwardProblem {
  View grad;  // Of a float dtype.
  View grad_x;
  std::optional<int> axis;
  Runs runs;
};

void RunOnCpu(Job& job, const RepeatInterleaveProblem& problem);
void RunOnCpu(Job& job, const RepeatInterleaveBackwardProblem& problem);

void RunOnNpu(ascend::Queue& queue, const RepeatInterleaveProblem& problem);
void RunOnNpu(ascend::Queue& queue, const RepeatInterleaveBackwardProblem& problem);

}  // namespace pullback

#endif  // PULLBACK_CORE_PROBLEMS_REPEAT_INTERLEAVE_H_
