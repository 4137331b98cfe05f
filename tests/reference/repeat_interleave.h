// Slice i of x, along one axis, appears repeats[i] times in out; its gradient sums those slices.
#ifndef PULLBACK_TESTS_REFERENCE_REPEAT_INTERLEAVE_H_
#define PULLBACK_TESTS_REFERENCE_REPEAT_INTERLEAVE_H_

#include <optional>

#include "tests/reference/array.h"

namespace pullback::reference {

struct Repetition {
  Shape input_shape;
  Shape repeats;           // One count, or one per slice.
  std::optional<int> dim;  // Without it, the input is flattened.
};

// For each element of out, the row-major position of the element of x that it copies.
Array RepeatSources(const Repetition& repetition);

Array RepeatInterleave(const Repetition& repetition, const Array& x);
Array RepeatInterleaveGrad(const Repetition& repetition, const Array& grad);

}  // namespace pullback::reference

#endif  // PULLBACK_TESTS_REFERENCE_REPEAT_INTERLEAVE_H_
