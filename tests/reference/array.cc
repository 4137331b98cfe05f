#include "tests/reference/array.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace pullback::reference {

int64_t ElementCount(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

Array Full(const Shape& shape, double value) {
  return {shape, std::vector<double>(ElementCount(shape), value)};
}

Array Zeros(const Shape& shape) { return Full(shape, 0); }

Array Iota(const Shape& shape) {
  Array array = Zeros(shape);
  std::iota(array.values.begin(), array.values.end(), 0.0);
  return array;
}

Array Abs(Array array) {
  for (double& value : array.values) value = std::abs(value);
  return array;
}

double MaxAbs(const Array& array) {
  double largest = 0;
  for (const double value : array.values) largest = std::max(largest, std::abs(value));
  return largest;
}

Array Add(Array a, const Array& b, double factor) {
  for (int64_t i = 0; i < a.size(); ++i) a[i] += factor * b.values.at(i);
  return a;
}

double Dot(const Array& a, const Array& b) {
  double sum = 0;
  for (int64_t i = 0; i < a.size(); ++i) sum += a[i] * b.values.at(i);
  return sum;
}

}  // namespace pullback::reference
