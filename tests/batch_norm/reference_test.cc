// The reference itself, against values worked by hand and finite differences.
#include "tests/reference/batch_norm.h"
#include "tests/support/harness.h"

namespace pullback::test {

BOOST_AUTO_TEST_SUITE(the_reference)

BOOST_AUTO_TEST_CASE(forward_by_hand) {
  // Channel 0 holds 1, 1, 5, 5, and channel 1 holds -2, 4, 4, -2.
  const Array x{{2, 2, 2}, {1, 1, -2, 4, 5, 5, 4, -2}};
  const reference::BatchStats stats = reference::BatchNormStats(x, 0);
  ExpectNear("mean", stats.mean, {{2}, {3, 1}}, 0);
  ExpectNear("variance", stats.variance, {{2}, {4, 9}}, 0);
  ExpectNear("invstd", reference::BatchNormStats(x, 16).invstd, {{2}, {0.223607, 0.2}}, 1e-6);
  ExpectNear("out",
             reference::BatchNormElemt(x, {{2}, {2, -1}}, {{2}, {10, 0}}, stats.mean, stats.invstd),
             {x.shape, {8, 8, 1, -1, 12, 12, -1, 1}}, 1e-15);
}

BOOST_AUTO_TEST_CASE(a_constant_channel_has_no_variance_though_its_sum_rounds) {
  const reference::BatchStats stats = reference::BatchNormStats(reference::Full({3, 1}, 0.1), 0);
  ExpectNear("mean", stats.mean, {{1}, {0.1}}, 0);
  ExpectNear("invstd", stats.invstd, {{1}, {0}}, 0);
}

BOOST_AUTO_TEST_CASE(a_sum_of_equal_terms_does_not_drift) {
  const Array tenths = reference::Full({1000, 1}, 0.1);
  const Array zero = reference::Zeros({1});
  ExpectNear("sum_dy", BatchNormBackwardReduce(tenths, tenths, zero, zero).sum_dy, {{1}, {100}}, 0);
}

BOOST_AUTO_TEST_CASE(gather_by_hand) {
  // With eps 1, the ranks hold [0, 0], nothing, and [1, 1, 3, 3, 5, 5], of variance 8 / 3.
  const reference::BatchStats all = reference::BatchNormGatherStats(
      {{3, 1}, {0, 99, 3}}, {{3, 1}, {1, 99, 0.522232968}}, {{3}, {2, 0, 6}}, 1);
  ExpectNear("mean", all.mean, {{1}, {2.25}}, 0);
  ExpectNear("variance", all.variance, {{1}, {3.6875}}, 1e-8);
  ExpectNear("invstd", all.invstd, {{1}, {0.461880}}, 1e-6);
}

BOOST_AUTO_TEST_CASE(backward_by_finite_differences) {
  constexpr double kEps = 0.01;
  Random random(1);
  for (const Shape& shape : {Shape{5, 3}, Shape{1, 2, 7}, Shape{3, 2, 2, 3}}) {
    Array x = random.Uniform(shape);
    Array weight = random.Uniform({shape[1]});
    Array bias = random.Uniform({shape[1]});
    const Array grad = random.Uniform(shape);
    const auto loss = [&] {
      const reference::BatchStats now = reference::BatchNormStats(x, kEps);
      return Dot(grad, BatchNormElemt(x, weight, bias, now.mean, now.invstd));
    };
    const reference::BatchStats stats = reference::BatchNormStats(x, kEps);
    const reference::BatchSums sums = BatchNormBackwardReduce(grad, x, stats.mean, stats.invstd);
    const Array grad_x = BatchNormBackwardElemt(
        grad, x, stats.mean, stats.invstd, weight, sums.sum_dy, sums.sum_dy_xmu,
        static_cast<double>(reference::CountPerChannel(shape)));
    ExpectGradient("grad_x", x, grad_x, loss);
    ExpectGradient("grad_weight", weight, sums.grad_weight, loss);
    ExpectGradient("grad_bias", bias, sums.sum_dy, loss);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pullback::test
