#include "tests/support/compare.h"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <iomanip>
#include <limits>

namespace pullback::test {
namespace {

// The error as a share of its bound. NaN and infinity match only themselves.
double Excess(double actual, double expected, double bound) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return 0;
  const double excess = std::abs(actual - expected) / bound;
  return std::isnan(excess) ? std::numeric_limits<double>::infinity() : excess;
}

Shape IndexOf(int64_t flat, const Shape& shape) {
  Shape index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) {
    index[axis] = flat % shape[axis];
  }
  return index;
}

void ExpectWithin(const std::string& name, const Array& actual, const Array& expected,
                  const Array& bounds) {
  BOOST_REQUIRE_MESSAGE(
      actual.shape == expected.shape && actual.size() == expected.size(),
      name << " is " << ToString(actual.shape) << ", expected " << ToString(expected.shape));
  int64_t wrong = 0;
  int64_t worst = 0;
  double worst_excess = 1;
  for (int64_t i = 0; i < actual.size(); ++i) {
    const double excess = Excess(actual[i], expected[i], bounds[i]);
    if (excess > 1) ++wrong;
    if (excess > worst_excess) {
      worst = i;
      worst_excess = excess;
    }
  }
  if (wrong == 0) return;
  BOOST_ERROR(name << ": " << wrong << " of " << actual.size() << " elements are wrong, at worst "
                   << ToString(IndexOf(worst, actual.shape)) << " = " << std::setprecision(17)
                   << actual[worst] << ", expected " << expected[worst] << " within "
                   << std::setprecision(3) << bounds[worst]);
}

Array Bounds(DLDataType dtype, const Array& expected, const Tolerance& tolerance) {
  const double rounding = Epsilon(dtype) / 2;
  const double underflow = SmallestSubnormal(dtype);
  const double drift = Epsilon(tolerance.arithmetic) * (2 + std::sqrt(tolerance.terms));
  const std::vector<double>& magnitude = tolerance.magnitude.values;
  Array bounds = expected;
  for (int64_t i = 0; i < bounds.size(); ++i) {
    bounds[i] = rounding * std::abs(expected[i]) + underflow +
                drift * magnitude.at(magnitude.size() == 1 ? 0 : i);
  }
  return bounds;
}

std::string Describe(const std::string& name, const Tensor& tensor) {
  return name + " (" + ToString(tensor) + ")";
}

}  // namespace

void ExpectClose(const std::string& name, const Tensor& actual, const Array& expected,
                 const Tolerance& tolerance, const Array& imaginary) {
  const Array values = actual.values();
  Array in_range = expected;  // What lies beyond the dtype's range rounds to infinity.
  for (int64_t i = 0; i < std::min(values.size(), expected.size()); ++i) {
    if (std::isinf(values[i])) in_range[i] = Round(actual.dtype(), expected[i]);
  }
  ExpectWithin(Describe(name, actual), values, in_range,
               Bounds(actual.dtype(), expected, tolerance));
  if (!IsComplex(actual.dtype())) return;
  ExpectWithin(Describe("the imaginary part of " + name, actual), actual.imaginary_values(),
               imaginary, Bounds(actual.dtype(), imaginary, tolerance));
}

void ExpectNear(const std::string& name, const Array& actual, const Array& expected, double bound) {
  ExpectWithin(name, actual, expected, reference::Full(expected.shape, bound));
}

void ExpectEqual(const std::string& name, const Tensor& actual, const Array& expected) {
  ExpectNear(Describe(name, actual), actual.values(), expected, 0);
}

void ExpectSameBits(const std::string& name, const Tensor& actual, const Tensor& expected) {
  BOOST_REQUIRE_MESSAGE(actual.dtype() == expected.dtype() && actual.shape() == expected.shape(),
                        name << " is " << ToString(actual) << ", expected " << ToString(expected));
  const Bytes bytes = actual.bytes();
  const auto same = std::ranges::mismatch(bytes, expected.bytes()).in1 - bytes.begin();
  if (same == std::ssize(bytes)) return;
  BOOST_ERROR(Describe(name, actual)
              << ": the bits first differ at "
              << ToString(IndexOf(same / ElementSize(actual.dtype()), actual.shape())));
}

void ExpectSpec(const pbk_tensor_spec& spec, DLDataType dtype, const Shape& shape,
                const Shape& strides) {
  BOOST_TEST(ToString(spec.dtype) == ToString(dtype));
  BOOST_TEST_REQUIRE(ToString(Shape(spec.shape, spec.shape + spec.ndim)) == ToString(shape));
  if (std::ranges::count(shape, 0) > 0) return;
  const Shape expected = strides.empty() ? RowMajor(shape).strides : strides;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) BOOST_TEST(spec.strides[axis] == expected[axis]);
  }
}

void ExpectGradient(const std::string& name, Array& input, const Array& gradient,
                    const std::function<double()>& loss) {
  // The step balances truncation, step^2, against rounding, 1e-16 / step: both are near 1e-10.
  constexpr double kStep = 1e-5;
  constexpr double kBound = 1e-7;
  Array differences = input;
  for (int64_t i = 0; i < input.size(); ++i) {
    const double value = input[i];
    input[i] = value + kStep;
    const double above = loss();
    input[i] = value - kStep;
    const double below = loss();
    input[i] = value;
    differences[i] = (above - below) / (2 * kStep);
  }
  ExpectNear(name, gradient, differences, kBound * std::max(1.0, reference::MaxAbs(differences)));
}

}  // namespace pullback::test
