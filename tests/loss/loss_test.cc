#include "tests/reference/loss.h"

#include <cmath>
#include <numeric>

#include "tests/loss/calls.h"
#include "tests/support/harness.h"
#include "tests/table/tester.h"

namespace pullback::test {
namespace {

using reference::Full;
using reference::Losses;
using Binary = BinaryCrossEntropyWithLogits;

constexpr int32_t kSum = PBK_REDUCTION_SUM;
constexpr int32_t kNone = PBK_REDUCTION_NONE;

Array Scalar(double value) { return Full({}, value); }
Tensor Vector(DLDataType dtype, const std::vector<double>& values) {
  return Input(dtype, {{std::ssize(values)}, values});
}

// The softmax of the rows is [1/4, 3/4] and [1/2, 1/2].
Tensor Scores() { return Input(kFloat64, {{2, 2}, {0, std::log(3), 0, 0}}); }

BOOST_AUTO_TEST_CASE(cross_entropy_worked_by_hand) {
  const Tensor x = Scores();
  const Tensor labels = Integers(kInt64, {1, 0});
  CheckValues(CrossEntropy{x, labels}, {Scalar(0.4904146), {{2, 2}, {0.125, -0.125, -0.25, 0.25}}});
  CheckValues(CrossEntropy{.x = x, .target = labels, .dim = 0, .reduction = kNone},
              {{{2}, {0.6931472, 0.2876821}}, {{2, 2}, {0.5, -0.25, -0.5, 0.25}}});
  CheckValues(CrossEntropy{.x = x, .target = labels, .reduction = kSum, .label_smoothing = 0.2},
              {Scalar(1.090690), {{2, 2}, {0.15, -0.15, -0.4, 0.4}}});
}

BOOST_AUTO_TEST_CASE(a_mean_is_weighted_for_labels_but_not_for_probabilities) {
  const Tensor weight = Vector(kFloat64, {1, 3});
  CheckValues(CrossEntropy{Scores(), Integers(kInt32, {1, 0}), weight},
              {Scalar(0.3890483), {{2, 2}, {0.1875, -0.1875, -0.125, 0.125}}});
  CheckValues(CrossEntropy{Scores(), Input(kFloat64, {{2, 2}, {0, 1, 1, 0}}), weight},
              {Scalar(0.7780967), {{2, 2}, {0.375, -0.375, -0.25, 0.25}}});
}

BOOST_AUTO_TEST_CASE(equal_weights_do_not_pile_up_their_roundings) {
  constexpr int64_t kRows = 800;
  ForEachSeed(6, [](Random& random) {
    Check(CrossEntropy{Input(kFloat64, random.Uniform({kRows, 2})), Input(kInt64, Full({kRows}, 1)),
                       Input(kFloat64, random.Uniform({2}, 0.5, 2))});
  });
}

BOOST_AUTO_TEST_CASE(the_elementwise_losses_worked_by_hand) {
  const Tensor x = Vector(kFloat64, {0, std::log(3)});
  CheckValues(MseLoss{Vector(kFloat32, {1, 5}), Input(kFloat32, Scalar(2))},
              {Scalar(5), {{2}, {-1, 3}}});
  CheckValues(Binary{x, Vector(kFloat64, {1, 0.5}), Vector(kFloat64, {2, 4})},
              {Scalar(2.367124), {{2}, {-0.5, 0.5}}});
}

BOOST_AUTO_TEST_CASE(each_gradient_is_the_derivative) {
  Random random(0);
  Array x = random.Uniform({2, 3, 2}, -3, 3);
  const Array p = random.Uniform(x.shape, 0, 1);
  const Array weight = random.Uniform(x.shape, 0, 2);
  const Array pos_weight = random.Uniform(x.shape, 0, 2);
  const Array class_weight{{3}, {0.5, 1, 2}};
  const Array labels{{2, 2}, {2, -1, 0, 1}};
  const std::vector<std::function<Losses()>> losses = {
      [&] { return reference::CrossEntropy(x, labels, 1, class_weight, -1, 0.3); },
      [&] { return reference::CrossEntropy(x, p, 1, class_weight, -1, 0.3); },
      [&] { return reference::MseLoss(x, p); },
      [&] { return reference::BinaryCrossEntropy(x, p, weight, pos_weight); }};
  for (const auto& loss : losses) {
    ExpectGradient("grad", x, loss().grad, [&] {
      const std::vector<double> each = loss().each.values;
      return std::accumulate(each.begin(), each.end(), 0.0);
    });
  }
}

// Vectors lie along one row, and across many.
BOOST_AUTO_TEST_CASE(a_masked_class_with_no_share_costs_nothing) {
  for (const DLDataType dtype : kFloatDTypes) {
    for (const int64_t rows : {1, 17}) {
      const auto repeated = [&](const std::vector<double>& row, DLDataType as) {
        return Vector(as, row).View({rows, 3}, {0, 1});
      };
      const Tensor x = repeated({0, -INFINITY, 1}, dtype);
      const Array grad = repeated({0.2689414, 0, -0.2689414}, kFloat64).values();
      for (const Tensor& target : {Input(kInt64, Full({rows}, 2)), repeated({0, 0, 1}, dtype)}) {
        CheckValues(CrossEntropy{.x = x, .target = target, .reduction = kNone},
                    {Full({rows}, 0.3132617), grad});
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_masked_class_with_a_share_costs_infinity) {
  const Tensor x = Vector(kFloat32, {0, -INFINITY});
  CheckValues(CrossEntropy{x, Input(kInt64, Scalar(1))}, {Scalar(INFINITY), {{2}, {1, -1}}});
  CheckValues(CrossEntropy{.x = x, .target = Input(kInt64, Scalar(0)), .label_smoothing = 0.5},
              {Scalar(INFINITY), {{2}, {0.25, -0.25}}});
}

BOOST_AUTO_TEST_CASE(any_index_can_be_ignored) {
  const Tensor x = Input(kFloat32, {{2, 2}, {0, 1, 2, 0}});
  const auto call = [&](const std::vector<int64_t>& labels, int32_t reduction) {
    return CrossEntropy{
        .x = x, .target = Integers(kInt64, labels), .ignore_index = 255, .reduction = reduction};
  };
  CheckValues(call({255, 1}, kNone),
              {{{2}, {0, 2.126928}}, {{2, 2}, {0, 0, 0.8807971, -0.8807971}}});
  CheckValues(call({255, 255}, PBK_REDUCTION_MEAN), {Scalar(NAN), Full({2, 2}, 0)});
  for (const int64_t label : {-4, -100, 2}) CheckRefused(call({label, 1}, kNone), "target");
}

BOOST_AUTO_TEST_CASE(a_mean_over_weights_of_zero_is_nan) {
  CheckValues(CrossEntropy{Scores(), Integers(kInt64, {0, -100}), Vector(kFloat64, {0, 1})},
              {Scalar(NAN), {{2, 2}, {NAN, NAN, 0, 0}}});
}

BOOST_AUTO_TEST_CASE(nan_stays_in_its_row_and_an_ignored_row_is_never_seen) {
  for (const int64_t rows : {3, 18}) {
    for (const double bad : {NAN, INFINITY}) {
      Array x = Full({rows, 2}, 0);
      Array labels = Full({rows}, 0);
      Array loss = Full({rows}, 0.6931472);
      Array grad = Vector(kFloat64, {-0.5, 0.5}).View(x.shape, {0, 1}).values();
      x[1] = x[3] = bad;
      loss[0] = grad[0] = grad[1] = NAN;
      labels[1] = -100;
      loss[1] = grad[2] = grad[3] = 0;
      CheckValues(
          CrossEntropy{
              .x = Input(kFloat32, x), .target = Input(kInt32, labels), .reduction = kNone},
          {loss, grad});
    }
  }
}

BOOST_AUTO_TEST_CASE(large_logits_overflow_nothing) {
  CheckValues(Binary{.x = Vector(kFloat32, {-200, 0, 200, 200}),
                     .target = Vector(kFloat32, {1, 0, 0, 1}),
                     .pos_weight = Vector(kFloat32, {3}),
                     .reduction = kNone},
              {{{4}, {600, 0.6931472, 200, 4.151690e-87}}, {{4}, {-3, 0.5, 1, -4.151690e-87}}});
}

BOOST_AUTO_TEST_CASE(infinite_logits_give_the_limits_and_nan_gives_nan) {
  for (const DLDataType dtype : kFloatDTypes) {
    CheckValues(Binary{.x = Vector(dtype, {-INFINITY, INFINITY, -INFINITY, INFINITY, NAN}),
                       .target = Vector(dtype, {1, 0, 0, 1, 1}),
                       .reduction = kNone},
                {{{5}, {INFINITY, INFINITY, 0, 0, NAN}}, {{5}, {-1, 1, 0, 0, NAN}}});
  }
}

BOOST_AUTO_TEST_CASE(a_mean_in_float16_is_finite_where_the_sum_is_not) {
  CheckValues(MseLoss{Input(kFloat16, Full({4}, 200)), Input(kFloat16, Scalar(0))},
              {Scalar(40000), Full({4}, 100)});
}

BOOST_AUTO_TEST_CASE(refusals_of_cross_entropy) {
  const Tensor x = Input(kFloat32, Full({2, 3}, 1));
  const Tensor labels = Integers(kInt64, {0, 1});
  CheckRefused(CrossEntropy{Input(kInt32, x.values()), labels}, "x");
  CheckRefused(CrossEntropy{x.View({}), labels.View({})}, "x");
  CheckRefused(CrossEntropy{.x = x, .target = labels, .dim = 2}, "dim");
  for (const Tensor& target :
       {labels.View({2, 1}), Integers(kInt64, {0, 1, 2}), Integers(kUInt8, {0, 1}),
        Vector(kFloat32, {0, 1}), Input(kInt64, x.values())}) {
    CheckRefused(CrossEntropy{x, target}, "target");
  }
  CheckRefused(CrossEntropy{.x = x, .target = x, .ignore_index = 0}, "ignore_index");
  CheckRefused(CrossEntropy{x, labels, Vector(kFloat32, {1, 1})}, "weight");
  CheckRefused(CrossEntropy{x, labels, Vector(kInt32, {1, 1, 1})}, "weight");
  CheckRefused(CrossEntropy{.x = x, .target = labels, .reduction = 3}, "reduction");
  for (const double smoothing : {-0.1, 1.1, std::nan("")}) {
    CheckRefused(CrossEntropy{.x = x, .target = labels, .label_smoothing = smoothing},
                 "label_smoothing");
  }
}

BOOST_AUTO_TEST_CASE(refusals_of_the_elementwise_losses) {
  const Tensor x = Vector(kFloat32, {1, 1, 1});
  const Tensor column = x.View({3, 1});
  const Tensor integers = Input(kInt64, x.values());
  CheckRefused(MseLoss{integers, integers}, "x");
  CheckRefused(MseLoss{x, integers}, "target");
  CheckRefused(MseLoss{x, column}, "target");
  CheckRefused(MseLoss{column, x}, "target");
  CheckRefused(Binary{x, x.View({1})}, "target");
  CheckRefused(Binary{x, x, column}, "weight");
  CheckRefused(Binary{x, x, x, integers}, "pos_weight");
}

}  // namespace
}  // namespace pullback::test
