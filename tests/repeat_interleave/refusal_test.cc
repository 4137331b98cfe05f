// Every bad argument gets an error that names it, and nothing is written.
#include "tests/repeat_interleave/tester.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

struct Fixture : RepeatCall {
  Fixture() : RepeatCall({{{2, 3}, {2, 0, 3}, 1}}) {}

  void RefuseForward(const std::string& name) const {
    ExpectRefusal("repeat_interleave", name, Forward());
  }
  void RefuseBackward(const std::string& name) const {
    ExpectRefusal("repeat_interleave_backward", name, Backward());
  }
  void RefuseForwardInfer(const std::string& name) {
    ExpectRefusal("repeat_interleave", name, ForwardInfer(&spec));
  }
  void RefuseBackwardInfer(const std::string& name) {
    ExpectRefusal("repeat_interleave_backward", name, BackwardInfer(&spec));
  }
  // By the three calls that read the counts.
  void RefuseCounts(const Shape& counts, const std::string& name = "repeats") {
    repeats = Integers(kInt64, counts);
    RefuseForward(name);
    RefuseBackward(name);
    RefuseForwardInfer(name);
  }
  void RefuseEverywhere(const std::string& name) {
    RefuseForward(name);
    RefuseBackward(name);
    RefuseForwardInfer(name);
    RefuseBackwardInfer(name);
  }

  pbk_tensor_spec spec{};
};

BOOST_FIXTURE_TEST_SUITE(repeat_interleave_refusal, Fixture)

BOOST_AUTO_TEST_CASE(malformed_tensors) {
  ExpectCommonRefusals("repeat_interleave", {{"x", &x}, {"repeats", &repeats}}, {{"out", &out}},
                       Forward());
  ExpectCommonRefusals("repeat_interleave_backward", {{"grad", &grad}, {"repeats", &repeats}},
                       {{"grad_x", &grad_x}}, Backward());
}

BOOST_AUTO_TEST_CASE(unknown_flags) {
  ExpectUnknownFlagsRefused("repeat_interleave", Forward(), flags);
  ExpectUnknownFlagsRefused("repeat_interleave_backward", Backward(), flags);
}

BOOST_AUTO_TEST_CASE(missing_inputs) {
  x = grad = {};
  RefuseForward("x");
  RefuseForwardInfer("x");
  RefuseBackward("grad");
  RefuseBackwardInfer("grad");
}

BOOST_AUTO_TEST_CASE(repeats_of_the_wrong_kind) {
  for (const Tensor& bad : {Tensor(), Integers(kInt64, {2, 3}), Integers(kInt64, {}),
                            Input(kInt64, {{1, 3}, {2, 0, 3}}), Integers(kInt16, {2, 0, 3}),
                            Input(kFloat32, {{3}, {2, 0, 3}})}) {
    repeats = bad;
    RefuseEverywhere("repeats");
  }
}

BOOST_AUTO_TEST_CASE(negative_counts_even_with_the_right_total) {
  RefuseCounts({-1, 3, 3}, "-1");
  RefuseCounts({-1});
  out = grad = Output(kFloat32, {2, 0});
  RefuseCounts({-1, -1, 2});
}

BOOST_AUTO_TEST_CASE(totals_that_overflow_even_to_the_right_one) {
  out = grad = Output(kFloat32, {2, 2});
  RefuseCounts({INT64_MAX, INT64_MAX, 4});
  RefuseCounts({INT64_MAX});
  repeats = Integers(kInt64, {int64_t{1} << 60});
  RefuseForwardInfer("out");
}

BOOST_AUTO_TEST_CASE(bad_counts_among_so_many_that_threads_share_them) {
  input_shape = {200000};
  x = grad_x = Output(kFloat32, input_shape);
  dim = 0;
  Shape counts(input_shape[0]);
  counts.back() = -1;
  RefuseCounts(counts, "-1");
  counts.front() = counts.back() = int64_t{1} << 62;
  RefuseCounts(counts, "overflows");
}

BOOST_AUTO_TEST_CASE(axes) {
  for (const int32_t bad : {2, -3, INT32_MAX, PBK_FLATTEN + 1}) {
    dim = bad;
    RefuseEverywhere("dim");
  }
  dim = 0;
  x = Output(kFloat32, {});
  input_shape = {};
  RefuseEverywhere("dim");
}

BOOST_AUTO_TEST_CASE(repeated_shapes) {
  for (const Shape& shape : {Shape{2, 4}, Shape{2, 6}, Shape{1, 5}, Shape{10}, Shape{2, 5, 1}}) {
    out = grad = Output(kFloat32, shape);
    RefuseForward("out");
    RefuseBackward("grad");
    RefuseBackward("[2, 5]");
    if (shape.size() != 2 || shape[0] != 2) RefuseBackwardInfer("grad");
  }
}

BOOST_AUTO_TEST_CASE(input_shapes) {
  grad_x = Output(kFloat32, {3, 2});
  RefuseBackward("grad_x");
  for (const Shape& shape : {Shape{-2, 3}, Shape{INT64_MAX, 3}, Shape(PBK_MAX_RANK + 1, 1)}) {
    input_shape = shape;
    RefuseBackward("input_shape");
    RefuseBackwardInfer("input_shape");
  }
  ExpectRefusal("repeat_interleave_backward", "input_shape", [&](Call& call) {
    return pbk_repeat_interleave_backward(call.context(), call.In(grad), call.OnHost(repeats),
                                          nullptr, 2, dim, 0, call.Out(grad_x));
  });
}

BOOST_AUTO_TEST_CASE(dtypes) {
  out = Output(kInt32, out.shape());
  RefuseForward("out");
  grad_x = Output(kFloat64, input_shape);
  RefuseBackward("grad_x");
  for (const DLDataType dtype : {kInt32, kComplex64}) {
    grad = Output(dtype, grad.shape());
    grad_x = Output(dtype, input_shape);
    RefuseBackward("grad");
    RefuseBackwardInfer("grad");
  }
}

BOOST_AUTO_TEST_CASE(an_output_over_the_counts,
                     *CpuOnly("the counts are in another address space")) {
  x = Output(kInt64, {3});
  dim = 0;
  out = Integers(kInt64, {2, 0, 3, 0, 0});
  repeats = out.View({3});
  RefuseForward("repeats");
}

BOOST_AUTO_TEST_CASE(output_sizes) {
  for (const int64_t bad : {-2, 0, 6}) {
    output_size = bad;
    RefuseForwardInfer("output_size");
  }
  output_size = -1;
  repeats = repeats.Edited([](DLTensor& tensor) { tensor.data = nullptr; });
  RefuseForwardInfer("repeats");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
