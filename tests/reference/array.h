// The dense, row-major array of doubles that every reference computes on.
#ifndef PULLBACK_TESTS_REFERENCE_ARRAY_H_
#define PULLBACK_TESTS_REFERENCE_ARRAY_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pullback::reference {

using Shape = std::vector<int64_t>;

struct Array {
  Shape shape;
  std::vector<double> values;

  int64_t size() const { return static_cast<int64_t>(values.size()); }
  double& operator[](int64_t index) { return values[index]; }
  double operator[](int64_t index) const { return values[index]; }
};

int64_t ElementCount(const Shape& shape);

Array Full(const Shape& shape, double value);
Array Zeros(const Shape& shape);
// 0, 1, 2, ... in row-major order.
Array Iota(const Shape& shape);

Array Abs(Array array);
double MaxAbs(const Array& array);
// a + factor * b, for arrays of one size.
Array Add(Array a, const Array& b, double factor = 1);
double Dot(const Array& a, const Array& b);

}  // namespace pullback::reference

#endif  // PULLBACK_TESTS_REFERENCE_ARRAY_H_
