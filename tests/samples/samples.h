// One small, ordinary call of every op, for the checks that hold for all of them alike.
#ifndef PULLBACK_TESTS_SAMPLES_SAMPLES_H_
#define PULLBACK_TESTS_SAMPLES_SAMPLES_H_

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/support/harness.h"

namespace pullback::test {

// Makes the same values each time, in new tensors. A tape that it needs comes from DefaultTarget.
using Sample = std::function<Op(DLDataType)>;

const std::map<std::string, Sample>& Samples();

// The outputs of an op that must succeed, by whatever tier.
std::vector<Tensor> ResultsOf(const Op& op, const Target& target = DefaultTarget());

void ExpectSameResults(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected);
void ExpectResultsOfCpu(const std::vector<Tensor>& results, const Sample& sample, DLDataType dtype);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SAMPLES_SAMPLES_H_
