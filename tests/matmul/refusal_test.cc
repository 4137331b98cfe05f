// Every bad argument gets an error that names it, and nothing is written.
#include "tests/matmul/tester.h"
#include "tests/support/harness.h"

namespace pullback::test {
namespace {

struct Fixture : MatmulCall {
  Fixture() : MatmulCall(MakeMatmul({{2, 3, 4}, {4, 5}})) {}

  void RefuseForward(const std::string& name, Tensor& tensor, const Tensor& bad) const {
    ExpectRefusalWith("matmul", name, Forward(), tensor, bad);
  }
  void RefuseBackward(const std::string& name, Tensor& tensor, const Tensor& bad) const {
    ExpectRefusalWith("matmul_backward", name, Backward(), tensor, bad);
  }
  void RefuseOperand(const std::string& name, Tensor& tensor, const Tensor& bad) const {
    pbk_tensor_spec spec{};
    RefuseForward(name, tensor, bad);
    RefuseBackward(name, tensor, bad);
    ExpectRefusalWith("matmul", name, ForwardInfer(&spec), tensor, bad);
    ExpectRefusalWith("matmul_backward", name, BackwardInfer(&spec, nullptr), tensor, bad);
  }
};

BOOST_FIXTURE_TEST_SUITE(matmul_refusal, Fixture)

BOOST_AUTO_TEST_CASE(malformed_tensors) {
  ExpectCommonRefusals("matmul", {{"a", &a}, {"b", &b}}, {{"out", &out}}, Forward());
  ExpectCommonRefusals("matmul_backward", {{"grad", &grad}, {"a", &a}, {"b", &b}},
                       {{"grad_a", &grad_a}, {"grad_b", &grad_b}}, Backward());
}

BOOST_AUTO_TEST_CASE(missing_inputs) {
  RefuseOperand("a", a, {});
  RefuseOperand("b", b, {});
  RefuseBackward("grad", grad, {});
}

BOOST_AUTO_TEST_CASE(operand_shapes) {
  RefuseOperand("a", a, Output(kFloat32, {}));
  RefuseOperand("b", b, Output(kFloat32, {}));
  for (const Shape& shape : {Shape{3, 5}, Shape{1, 5}, Shape{5}, Shape{3, 4, 5}, Shape{0, 4, 5}}) {
    RefuseOperand("b", b, Output(kFloat32, shape));
  }
}

BOOST_AUTO_TEST_CASE(result_shapes) {
  for (const Shape& shape : {Shape{2, 3, 6}, Shape{6, 5}, Shape{1, 3, 5}, Shape{1, 2, 3, 5}}) {
    RefuseForward("out", out, Output(kFloat32, shape));
    RefuseBackward("grad", grad, Output(kFloat32, shape));
  }
  RefuseBackward("grad_a", grad_a, Output(kFloat32, {3, 4}));
  RefuseBackward("grad_b", grad_b, Output(kFloat32, {2, 4, 5}));
}

BOOST_AUTO_TEST_CASE(a_message_says_what_came_and_what_was_expected) {
  RefuseBackward("[2, 3, 6]", grad, Output(kFloat32, {2, 3, 6}));
  RefuseBackward("[2, 3, 5]", grad, Output(kFloat32, {2, 3, 6}));
  RefuseForward("float64", out, Output(kFloat64, out.shape()));
  RefuseForward("float32", out, Output(kFloat64, out.shape()));
}

BOOST_AUTO_TEST_CASE(mixed_dtypes) {
  for (const DLDataType dtype : {kFloat64, kFloat16, kComplex64, kInt32}) {
    RefuseOperand("b", b, Output(dtype, b.shape()));
    RefuseForward("out", out, Output(dtype, out.shape()));
    RefuseBackward("grad", grad, Output(dtype, grad.shape()));
    RefuseBackward("grad_a", grad_a, Output(dtype, a.shape()));
    RefuseBackward("grad_b", grad_b, Output(dtype, b.shape()));
  }
}

BOOST_AUTO_TEST_CASE(dtypes_without_a_product) {
  for (const DLDataType dtype : {kInt32, kInt64, kUInt8, kBool}) {
    const MatmulCall call = MakeMatmul({{2, 2}, {2, 2}, dtype});
    ExpectRefusal("matmul", "a", call.Forward());
  }
}

BOOST_AUTO_TEST_CASE(only_gradients_of_16_bit_inputs_may_be_float32) {
  MatmulCall narrow = MakeMatmul({{2}, {2}, kFloat16});
  ExpectRefusalWith("matmul", "out", narrow.Forward(), narrow.out, Output(kFloat32, {}));
  ExpectRefusalWith("matmul_backward", "grad_a", narrow.Backward(), narrow.grad_a,
                    Output(kBFloat16, {2}));
  ExpectRefusal("matmul_backward", "grad_a",
                MakeMatmul({{2}, {2}, kFloat64, false, true}).Backward());
}

BOOST_AUTO_TEST_CASE(mixed_devices) {
  RefuseForward("b", b, b.OnAnotherDevice());
  RefuseForward("out", out, out.OnAnotherDevice());
  RefuseBackward("grad_b", grad_b, grad_b.OnAnotherDevice());
}

BOOST_AUTO_TEST_CASE(overlapping_outputs) {
  const Tensor buffer = Output(kFloat32, {100});
  grad_a = buffer.View(a.shape());
  RefuseBackward("grad_b", grad_b, buffer.View(b.shape(), {}, 23));
  RefuseBackward("grad_b", grad_b, buffer.View(b.shape(), {-5, -1}, 42));
  RefuseBackward("grad_b", grad_b, buffer.View(b.shape(), {4, 1}, 50));
  RefuseBackward("grad_b", grad_b, b);
  flags = PBK_ACCUMULATE;
  RefuseBackward("grad_a", grad_a, a);
}

// Each operand is one element in memory, but their product has 2^80.
BOOST_AUTO_TEST_CASE(a_result_too_large_to_count) {
  constexpr int64_t kHuge = int64_t{1} << 40;
  a = a.View({kHuge, 1}, {0, 0});
  b = b.View({1, kHuge}, {0, 0});
  pbk_tensor_spec spec{};
  ExpectRefusal("matmul", "out", ForwardInfer(&spec));
}

BOOST_AUTO_TEST_CASE(unknown_flags) {
  ExpectUnknownFlagsRefused("matmul", Forward(), flags);
  ExpectUnknownFlagsRefused("matmul_backward", Backward(), flags, PBK_ACCUMULATE);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace pullback::test
