// The reference itself: the forward against worked values, the backward against differences.
#include <utility>

#include "tests/reference/matmul.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

using reference::ComplexArray;
using reference::Dot;
using reference::Matmul;

BOOST_AUTO_TEST_SUITE(matmul_reference)

BOOST_AUTO_TEST_CASE(worked_products) {
  const Array matrix{{2, 3}, {1, 2, 3, 4, 5, 6}};
  const Array pair{{2}, {1, 2}};
  ExpectNear("matrices", Matmul(matrix, {{3, 2}, {1, 0, 0, 1, -1, 2}}), {{2, 2}, {-2, 8, -2, 17}},
             0);
  ExpectNear("vector first", Matmul(pair, matrix), {{3}, {9, 12, 15}}, 0);
  ExpectNear("vector second", Matmul(matrix, {{3}, {1, 0, -1}}), {{2}, {-2, -2}}, 0);
  ExpectNear("two vectors", Matmul(pair, pair), {{}, {5}}, 0);
  ExpectNear("broadcast", Matmul({{2, 1, 1, 1}, {1, 10}}, Array{{3, 1, 1}, {1, 2, 3}}),
             {{2, 3, 1, 1}, {1, 2, 3, 10, 20, 30}}, 0);
}

BOOST_AUTO_TEST_CASE(worked_complex_product) {
  const ComplexArray a{{{1}, {1}}, {{1}, {2}}};
  const ComplexArray b{{{1}, {3}}, {{1}, {4}}};
  const ComplexArray out = Matmul(a, b);
  BOOST_TEST(out.real[0] == -5);
  BOOST_TEST(out.imaginary[0] == 10);
}

// The complex reference is made of the real one, so this checks both.
BOOST_AUTO_TEST_CASE(gradients_match_finite_differences) {
  Random random(0);
  const auto draw = [&](const Shape& shape) {
    return ComplexArray{random.Uniform(shape), random.Uniform(shape)};
  };
  const std::vector<std::pair<Shape, Shape>> shapes = {
      {{3}, {3}}, {{3}, {2, 3, 4}}, {{2, 4, 3}, {3}}, {{2, 3}, {3, 4}}, {{2, 1, 2, 3}, {3, 3, 2}}};
  for (const auto& [a_shape, b_shape] : shapes) {
    ComplexArray a = draw(a_shape);
    ComplexArray b = draw(b_shape);
    const ComplexArray grad = draw(reference::MatmulShape(a_shape, b_shape));
    const auto loss = [&] {
      const ComplexArray out = Matmul(a, b);
      return Dot(out.real, grad.real) + Dot(out.imaginary, grad.imaginary);
    };
    const ComplexArray grad_a = MatmulGradA(grad, a_shape, b);
    const ComplexArray grad_b = MatmulGradB(grad, a, b_shape);
    ExpectGradient("real grad_a", a.real, grad_a.real, loss);
    ExpectGradient("imaginary grad_a", a.imaginary, grad_a.imaginary, loss);
    ExpectGradient("real grad_b", b.real, grad_b.real, loss);
    ExpectGradient("imaginary grad_b", b.imaginary, grad_b.imaginary, loss);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
