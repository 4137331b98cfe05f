// Comparisons. A NaN that was not expected always fails, and a failure prints the worst element.
#ifndef PULLBACK_TESTS_SUPPORT_COMPARE_H_
#define PULLBACK_TESTS_SUPPORT_COMPARE_H_

#include <pullback/pullback.h>

#include <functional>
#include <string>

#include "tests/support/tensor.h"

namespace pullback::test {

// How a result was computed. Beyond its own final rounding, an element may then be off by
//   Epsilon(arithmetic) * (2 + sqrt(terms)) * magnitude:
// the roundings of a sum add up like a random walk, after a few that formed each term.
struct Tolerance {
  DLDataType arithmetic;  // The narrowest dtype that an intermediate value is rounded to.
  int64_t terms;          // The length of the reduction.
  Array magnitude;        // The sum of the terms' absolute values: one per element, or one for all.
};

// For a complex tensor, give the expected `imaginary` part too.
void ExpectClose(const std::string& name, const Tensor& actual, const Array& expected,
                 const Tolerance& tolerance, const Array& imaginary = {});
// With an absolute bound: for figures that were worked by hand to a few digits.
void ExpectNear(const std::string& name, const Array& actual, const Array& expected, double bound);
void ExpectEqual(const std::string& name, const Tensor& actual, const Array& expected);
// Element by element, whatever the two layouts.
void ExpectSameBits(const std::string& name, const Tensor& actual, const Tensor& expected);

// A spec of this dtype and shape, with these strides or else row-major ones.
void ExpectSpec(const pbk_tensor_spec& spec, DLDataType dtype, const Shape& shape,
                const Shape& strides = {});

// Checks a reference's `gradient` against central differences of `loss`, which must read `input`.
void ExpectGradient(const std::string& name, Array& input, const Array& gradient,
                    const std::function<double()>& loss);

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_SUPPORT_COMPARE_H_
