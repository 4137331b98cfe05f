// What the reference makes of the inputs of each call.
#ifndef PULLBACK_TESTS_BATCH_NORM_EXPECTED_H_
#define PULLBACK_TESTS_BATCH_NORM_EXPECTED_H_

#include <vector>

#include "tests/batch_norm/calls.h"
#include "tests/support/compare.h"

namespace pullback::test {

struct ExpectedOutput {
  const char* name;
  Array values;
  Tolerance tolerance;
};
using ExpectedOutputs = std::vector<ExpectedOutput>;

// Each is in the order of the call's outputs().
ExpectedOutputs Predict(const Stats& call);
ExpectedOutputs Predict(const GatherStats& call);
ExpectedOutputs Predict(const Elemt& call);
ExpectedOutputs Predict(const BackwardReduce& call);
ExpectedOutputs Predict(const BackwardElemt& call);

// Absent outputs are skipped.
void ExpectOutputs(const std::vector<Tensor>& outputs, const ExpectedOutputs& expected);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_BATCH_NORM_EXPECTED_H_
