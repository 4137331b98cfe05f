#include "tests/reference/matmul.h"

#include <algorithm>
#include <cmath>

#include "tests/reference/sums.h"

namespace pullback::reference {
namespace {

Shape BatchAxes(const Shape& shape) {
  return {shape.begin(), shape.end() - std::min<int64_t>(std::ssize(shape), 2)};
}

// Shapes line up at their ends.
Shape Broadcast(Shape a, Shape b) {
  if (a.size() < b.size()) a.swap(b);
  b.insert(b.begin(), a.size() - b.size(), 1);
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] == 1) a[axis] = b[axis];
  }
  return a;
}

// Which of an operand's matrices goes into the result's matrix number `index`.
int64_t SourceMatrix(int64_t index, const Shape& batch, const Shape& operand_batch) {
  int64_t source = 0;
  int64_t stride = 1;
  auto size = batch.rbegin();
  for (auto own = operand_batch.rbegin(); own != operand_batch.rend(); ++own, ++size) {
    source += index % *size % *own * stride;
    stride *= *own;
    index /= *size;
  }
  return source;
}

// Visits every term of out[i, j] += a[i, p] * b[p, j], as its flat indices in out, a and b.
template <class Visit>
void ForEachTerm(const Shape& a, const Shape& b, Visit visit) {
  const int64_t m = a.size() == 1 ? 1 : a[a.size() - 2];
  const int64_t k = a.back();
  const int64_t n = b.size() == 1 ? 1 : b.back();
  const Shape a_batch = BatchAxes(a);
  const Shape b_batch = BatchAxes(b);
  const Shape batch = Broadcast(a_batch, b_batch);
  for (int64_t matrix = 0; matrix < ElementCount(batch); ++matrix) {
    const int64_t a_matrix = SourceMatrix(matrix, batch, a_batch);
    const int64_t b_matrix = SourceMatrix(matrix, batch, b_batch);
    for (int64_t i = 0; i < m; ++i) {
      for (int64_t p = 0; p < k; ++p) {
        for (int64_t j = 0; j < n; ++j) {
          visit((matrix * m + i) * n + j, (a_matrix * m + i) * k + p, (b_matrix * k + p) * n + j);
        }
      }
    }
  }
}

// Extends a product of real arrays to complex ones.
template <class Product>
ComplexArray Multiply(const ComplexArray& x, const ComplexArray& y, Product product) {
  return {Add(product(x.real, y.real), product(x.imaginary, y.imaginary), -1),
          Add(product(x.real, y.imaginary), product(x.imaginary, y.real))};
}

ComplexArray Conjugate(const ComplexArray& x) {
  return {x.real, Add(Zeros(x.real.shape), x.imaginary, -1)};
}

}  // namespace

Shape MatmulShape(const Shape& a, const Shape& b) {
  Shape shape = Broadcast(BatchAxes(a), BatchAxes(b));
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b.back());
  return shape;
}

Array Matmul(const Array& a, const Array& b) {
  Sums out(MatmulShape(a.shape, b.shape));
  ForEachTerm(a.shape, b.shape, [&](int64_t o, int64_t l, int64_t r) { out.Add(o, a[l] * b[r]); });
  return out.totals;
}

Array MatmulGradA(const Array& grad, const Shape& a, const Array& b) {
  Sums grad_a(a);
  ForEachTerm(a, b.shape, [&](int64_t o, int64_t l, int64_t r) { grad_a.Add(l, grad[o] * b[r]); });
  return grad_a.totals;
}

Array MatmulGradB(const Array& grad, const Array& a, const Shape& b) {
  Sums grad_b(b);
  ForEachTerm(a.shape, b, [&](int64_t o, int64_t l, int64_t r) { grad_b.Add(r, a[l] * grad[o]); });
  return grad_b.totals;
}

ComplexArray Matmul(const ComplexArray& a, const ComplexArray& b) {
  return Multiply(a, b, [](const Array& x, const Array& y) { return Matmul(x, y); });
}

ComplexArray MatmulGradA(const ComplexArray& grad, const Shape& a, const ComplexArray& b) {
  return Multiply(grad, Conjugate(b),
                  [&](const Array& x, const Array& y) { return MatmulGradA(x, a, y); });
}

ComplexArray MatmulGradB(const ComplexArray& grad, const ComplexArray& a, const Shape& b) {
  return Multiply(grad, Conjugate(a),
                  [&](const Array& x, const Array& y) { return MatmulGradB(x, y, b); });
}

}  // namespace pullback::reference
