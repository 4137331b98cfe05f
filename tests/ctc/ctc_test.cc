#include "tests/reference/ctc.h"

#include <cmath>

#include "tests/ctc/calls.h"
#include "tests/reference/arithmetic.h"
#include "tests/reference/softmax.h"
#include "tests/support/harness.h"
#include "tests/table/tester.h"

namespace pullback::test {
namespace {

using reference::Full;
using reference::Zeros;

Array Scalar(double value) { return Full({}, value); }

Tensor LogOf(Array probabilities) {
  for (double& value : probabilities.values) value = std::log(value);
  return Input(kFloat64, probabilities);
}

// The loss of one sequence of three frames and three classes.
CtcLoss OneSequence(const Shape& labels, int64_t frames) {
  return {.log_probs = LogOf({{3, 3}, {0.5, 0.25, 0.25, 0.25, 0.5, 0.25, 0.125, 0.125, 0.75}}),
          .targets = Integers(kInt64, labels),
          .input_lengths = Integers(kInt64, {frames}),
          .target_lengths = Integers(kInt64, {std::ssize(labels)}),
          .reduction = PBK_REDUCTION_SUM};
}

BOOST_AUTO_TEST_CASE(three_alignments_worked_by_hand) {
  // "1 1", "1 -" and "- 1" have probabilities of 2, 1 and 4 sixteenths.
  CheckValues(OneSequence({1}, 2),
              {Scalar(-std::log(7.0 / 16)),
               {{3, 3}, {-1.0 / 14, -5.0 / 28, 0.25, 3.0 / 28, -5.0 / 14, 0.25, 0, 0, 0}}});
}

BOOST_AUTO_TEST_CASE(an_empty_target_is_all_blanks_and_counts_as_one_label) {
  CtcLoss call = OneSequence({}, 3);
  call.reduction = PBK_REDUCTION_MEAN;
  CheckValues(call, {Scalar(4.158883),
                     {{3, 3}, {-0.5, 0.25, 0.25, -0.75, 0.5, 0.25, -0.875, 0.125, 0.75}}});
}

// As in a long silence. Plain sums would round the same way at every frame.
BOOST_AUTO_TEST_CASE(equal_frames_do_not_pile_up_their_roundings) {
  constexpr int64_t kFrames = 1000;
  ForEachSeed(12, [](Random& random) {
    Shape labels(random.Integer(0, 16));
    for (int64_t& label : labels) label = random.Integer(1, 2);
    const Array frame = reference::Softmax(random.Uniform({1, 3}, -2, 2), -1, true);
    CtcLoss call = OneSequence(labels, kFrames);
    call.log_probs = Input(kFloat64, reference::BroadcastTo(frame, {kFrames, 3}));
    Check(call);
  });
}

BOOST_AUTO_TEST_CASE(no_frames_align_only_with_no_labels) {
  CheckValues(OneSequence({}, 0), {Scalar(0), Zeros({3, 3})});
  CheckValues(OneSequence({1}, 0), {Scalar(INFINITY), Zeros({3, 3})});
}

BOOST_AUTO_TEST_CASE(equal_labels_need_a_blank_between_them) {
  CheckValues(
      OneSequence({1, 1}, 3),
      {Scalar(4.852030), {{3, 3}, {0.5, -0.75, 0.25, -0.75, 0.5, 0.25, 0.125, -0.875, 0.75}}});
  CtcLoss too_short = OneSequence({1, 1}, 2);
  CheckValues(too_short, {Scalar(INFINITY), {{3, 3}, {NAN, NAN, NAN, NAN, NAN, NAN, 0, 0, 0}}});
  too_short.zero_infinity = true;
  CheckValues(too_short, {Scalar(0), Zeros({3, 3})});
}

BOOST_AUTO_TEST_CASE(a_masked_class_has_a_gradient_of_zero) {
  CtcLoss call = OneSequence({1}, 2);
  call.log_probs = LogOf({{2, 3}, {0.5, 0, 0.5, 0.75, 0.25, 0}});
  CheckValues(call, {Scalar(std::log(8)), {{2, 3}, {-0.5, 0, 0.5, 0.75, -0.75, 0}}});
}

BOOST_AUTO_TEST_CASE(zero_infinity_does_not_hide_nan) {
  CtcLoss call = OneSequence({1}, 2);
  call.zero_infinity = true;
  call.log_probs = LogOf({{3, 2}, {0.5, NAN, 0.5, 0.5, NAN, NAN}});
  CheckValues(call, {Scalar(NAN), {{3, 2}, {NAN, NAN, NAN, NAN, 0, 0}}});
}

BOOST_AUTO_TEST_CASE(the_gradient_is_that_of_the_scores_before_a_log_softmax) {
  Array scores = Random(0).Uniform({7, 4}, -2, 2);
  const auto ctc = [&] {
    return reference::Ctc(reference::Softmax(scores, 1, true), {3, 3, 0, 3}, 2);
  };
  ExpectGradient("grad", scores, ctc().grad, [&] { return ctc().loss; });
}

BOOST_AUTO_TEST_CASE(targets_of_every_length_around_the_edges_of_vectors) {
  Random random(0);
  for (int64_t length = 0; length <= 25; ++length) {
    Shape labels(length);
    for (int64_t& label : labels) label = random.Integer(1, 3);
    CtcLoss call = OneSequence(labels, 50);
    call.log_probs = Input(kFloat32, reference::Softmax(random.Uniform({50, 4}), 1, true));
    Check(call);
  }
}

BOOST_AUTO_TEST_CASE(refusals) {
  const CtcLoss sound{.log_probs = Input(kFloat32, Full({4, 2, 3}, -1)),
                      .targets = Input(kInt32, {{2, 2}, {1, 2, 1, -100}}),
                      .input_lengths = Integers(kInt64, {4, 3}),
                      .target_lengths = Integers(kInt64, {2, 1})};
  Check(sound);
  const auto refuses = [&](const char* name, auto CtcLoss::* argument, const auto& value) {
    CtcLoss call = sound;
    call.*argument = value;
    call.grad = Output(kFloat32, {4, 2, 3});
    CheckRefused(call, name);
  };
  refuses("log_probs", &CtcLoss::log_probs, Input(kInt32, Zeros({4, 2, 3})));
  refuses("log_probs", &CtcLoss::log_probs, Input(kFloat32, Zeros({4})));
  for (const int64_t blank : {-1, 3}) refuses("blank", &CtcLoss::blank, blank);
  for (const Tensor& targets :
       {Input(kFloat32, Full({2, 2}, 1)), Input(kInt64, Full({3, 2}, 1)),
        Input(kInt64, Full({2, 2, 1}, 1)), Integers(kInt64, {1, 1, 1, 1}), Integers(kInt64, {1, 1}),
        Integers(kInt64, {1, 1, 3}), Integers(kInt64, {1, -1, 1}), Integers(kInt64, {0, 1, 1})}) {
    refuses("targets", &CtcLoss::targets, targets);
  }
  for (const Tensor& lengths : {Integers(kInt64, {1}), Integers(kInt64, {1, -1}),
                                Integers(kInt64, {5, 1}), Input(kFloat32, Full({2}, 0.5))}) {
    refuses("input_lengths", &CtcLoss::input_lengths, lengths);
    refuses("target_lengths", &CtcLoss::target_lengths, lengths);
  }
}

}  // namespace
}  // namespace pullback::test
