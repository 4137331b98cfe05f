// Values worked by hand, for the reference and for the library.
#include <cmath>
#include <limits>

#include "tests/repeat_interleave/tester.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

void ExpectGradX(const RepeatCase& test_case, const Array& grad, const Array& expected) {
  RepeatCall call(test_case);
  call.grad.SetValues(grad);
  ForEachIsa([&](const Target& target) {
    call.grad_x = Output(test_case.dtype, expected.shape);
    target.Run(call.Backward());
    ExpectEqual("grad_x", call.grad_x, expected);
  });
}

BOOST_AUTO_TEST_SUITE(repeat_interleave_values)

BOOST_AUTO_TEST_CASE(the_reference_forward) {
  const Array x{{2, 2}, {1, 2, 3, 4}};
  const auto expect = [&](const Shape& repeats, std::optional<int> dim, const Array& expected) {
    ExpectNear("out", reference::RepeatInterleave({x.shape, repeats, dim}, x), expected, 0);
  };
  expect({2}, {}, {{8}, {1, 1, 2, 2, 3, 3, 4, 4}});
  expect({0, 1, 2, 0}, {}, {{3}, {2, 3, 3}});
  expect({1, 2}, 0, {{3, 2}, {1, 2, 3, 4, 3, 4}});
  expect({2, 1}, -1, {{2, 3}, {1, 1, 2, 3, 3, 4}});
}

BOOST_AUTO_TEST_CASE(the_reference_backward_matches_finite_differences) {
  Random random(0);
  const Shape shape{2, 3, 2};
  for (const Repetition& repetition :
       {Repetition{shape, {3}, 0}, {shape, {2, 0, 3}, 1}, {shape, Ragged(12, 3), {}}}) {
    Array x = random.Uniform(shape);
    const Array grad = random.Uniform(reference::RepeatSources(repetition).shape);
    ExpectGradient("x", x, reference::RepeatInterleaveGrad(repetition, grad),
                   [&] { return Dot(grad, reference::RepeatInterleave(repetition, x)); });
  }
}

BOOST_AUTO_TEST_CASE(runs_are_summed_and_a_count_of_0_gives_0) {
  for (const DLDataType dtype : kFloatDTypes) {
    for (const DLDataType count_dtype : {kInt32, kInt64}) {
      ExpectGradX({{{3}, {2, 0, 3}, 0}, dtype, count_dtype}, {{5}, {1, 2, 3, 4, 5}},
                  {{3}, {3, 0, 12}});
    }
    ExpectGradX({{{2, 3}, {0}, 1}, dtype}, reference::Zeros({2, 0}), reference::Zeros({2, 3}));
  }
}

BOOST_AUTO_TEST_CASE(counts_may_lie_in_any_layout) {
  const auto expect = [](const Tensor& repeats, const Array& expected) {
    RepeatCall call({{{3}, {2}, 0}});
    call.x.SetValues({{3}, {1, 2, 3}});
    call.repeats = repeats;
    DefaultTarget().Run(call.Forward());
    ExpectEqual("out", call.out, expected);
  };
  const Array doubled{{6}, {1, 1, 2, 2, 3, 3}};
  for (const DLDataType dtype : {kInt32, kInt64}) {
    expect(Input(dtype, {{}, {2}}), doubled);
    expect(Input(dtype, reference::Full({3}, 2)), doubled);
    expect(Input(dtype, reference::Full({3}, 2), Broadcast({3}, 0)), doubled);
    for (const Layout& layout : {Gapped({3}), Reversed({3})}) {
      expect(Input(dtype, {{3}, {1, 0, 5}}, layout), {{6}, {1, 3, 3, 3, 3, 3}});
    }
  }
}

// In their own dtype, sums of ones stall at 256 and 2048.
BOOST_AUTO_TEST_CASE(halves_are_summed_in_float32) {
  for (const DLDataType dtype : {kFloat16, kBFloat16}) {
    for (const int64_t width : {1, 3, 40}) {
      Array grad = reference::Full({4096, width}, 1);
      ExpectGradX({{{1, width}, {4096}, 0}, dtype}, grad, reference::Full({1, width}, 4096));
      // Nor may a part of the sum be rounded, or overflow float16.
      std::fill_n(grad.values.begin(), 4 * width, 32768);
      std::fill_n(grad.values.rbegin(), 4 * width, -32768);
      std::fill_n(grad.values.begin() + 4 * width, 3960 * width, 0);
      ExpectGradX({{{1, width}, {4096}, 0}, dtype}, grad, reference::Full({1, width}, 128));
    }
  }
}

// Added one by one in float32, these would be off by 1%.
BOOST_AUTO_TEST_CASE(a_long_sum_stays_accurate) {
  constexpr int64_t kCount = 1 << 20;
  const double term = Round(kFloat32, 0.1);
  for (const int64_t width : {1, 2}) {
    RepeatCall call({{{1, width}, {kCount}, 0}});
    call.grad.SetValues(reference::Full({kCount, width}, term));
    ForEachIsa([&](const Target& target) {
      target.Run(call.Backward());
      ExpectNear("grad_x", call.grad_x.values(), reference::Full({1, width}, term * kCount),
                 term * kCount * 1e-6);
    });
  }
}

BOOST_AUTO_TEST_CASE(nan_and_infinity_stay_in_their_own_run) {
  for (const DLDataType dtype : kFloatDTypes) {
    for (const Shape& repeats : {Shape{2}, Shape{5}, Ragged(40, 11)}) {
      for (const int64_t width : {1, 3}) {
        const Repetition repetition{{40, width}, repeats, 0};
        RepeatCall call({repetition, dtype});
        Array grad = reference::Full(call.grad.shape(), 1);
        grad[7] = std::numeric_limits<double>::quiet_NaN();
        grad[50] = -std::numeric_limits<double>::infinity();
        ExpectGradX({repetition, dtype}, grad, reference::RepeatInterleaveGrad(repetition, grad));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(output_size_spares_the_data_of_repeats) {
  RepeatCall call({{{2, 3}, {2, 0, 3}, 1}});
  call.output_size = 5;
  for (const bool with_data : {true, false}) {
    if (!with_data) call.repeats = call.repeats.Edited([](DLTensor& t) { t.data = nullptr; });
    pbk_tensor_spec spec{};
    DefaultTarget().Run(call.ForwardInfer(&spec));
    ExpectSpec(spec, kFloat32, {2, 5});
  }
}

BOOST_AUTO_TEST_CASE(absent_outputs_are_skipped) {
  RepeatCall call({{{3}, {2}, 0}});
  call.out = call.grad_x = {};
  for (const Op& op :
       {call.Forward(), call.Backward(), call.ForwardInfer(nullptr), call.BackwardInfer(nullptr)}) {
    DefaultTarget().Run(op);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
