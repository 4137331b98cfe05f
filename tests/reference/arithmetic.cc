#include "tests/reference/arithmetic.h"

#include <algorithm>

#include "tests/reference/sums.h"

namespace pullback::reference {
namespace {

// The element of `small` that a broadcast to `large` puts at a row-major index.
int64_t SourceOf(int64_t index, const Shape& large, const Shape& small) {
  int64_t source = 0;
  int64_t step = 1;
  auto outer = large.rbegin();
  for (auto size = small.rbegin(); size != small.rend(); ++size, ++outer) {
    if (*size > 1) source += index % *outer * step;
    step *= *size;
    index /= *outer;
  }
  return source;
}

}  // namespace

Shape CommonShape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return CommonShape(b, a);
  Shape shape = a;
  std::transform(b.rbegin(), b.rend(), a.rbegin(), shape.rbegin(),
                 [](int64_t b_size, int64_t a_size) { return a_size == 1 ? b_size : a_size; });
  return shape;
}

Array BroadcastTo(const Array& x, const Shape& shape) {
  Array result = Zeros(shape);
  for (int64_t i = 0; i < result.size(); ++i) result[i] = x[SourceOf(i, shape, x.shape)];
  return result;
}

Array SumTo(const Array& x, const Shape& shape) {
  Sums sums(shape);
  for (int64_t i = 0; i < x.size(); ++i) sums.Add(SourceOf(i, x.shape, shape), x[i]);
  return sums.totals;
}

}  // namespace pullback::reference
