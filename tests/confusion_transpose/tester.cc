#include "tests/confusion_transpose/tester.h"

#include <algorithm>
#include <random>

#include "tests/reference/confusion_transpose.h"

namespace pullback::test {
namespace {

// `origins` is what the reference makes of an input that holds 0, 1, 2, ...
void CheckCall(TransposeCall call, const Array& origins, const LayoutRule& outputs,
               Targets targets) {
  const DLDataType dtype = call.input.dtype();
  const int64_t size = ElementSize(dtype);
  const Bytes before = call.input.bytes();
  Bytes after(before.size());
  for (int64_t i = 0; i < origins.size(); ++i) {
    std::copy_n(&before[static_cast<int64_t>(origins[i]) * size], size, &after[i * size]);
  }
  const Tensor expected = Output(dtype, origins.shape);
  expected.SetBytes(after);

  pbk_tensor_spec spec{};
  DefaultTarget().Run(call.Infer(&spec));
  ExpectSpec(spec, dtype, origins.shape);
  const Layout layout = outputs(origins.shape);
  targets([&](const Target& target) {
    call.output = Output(dtype, origins.shape, layout);
    target.Run(call.Compute());
    BOOST_TEST_CONTEXT(ToString(call.input) << " to " << ToString(call.output)) {
      ExpectSameBits(call.backward ? "grad_x" : "out", call.output, expected);
    }
  });
}

}  // namespace

Tensor RandomBits(DLDataType dtype, const Shape& shape, const Layout& layout) {
  Bytes bytes(reference::ElementCount(shape) * ElementSize(dtype));
  std::minstd_rand generator(bytes.size());
  std::ranges::generate(bytes, [&] { return generator() >> 8; });
  Tensor tensor(dtype, shape, layout, /*guard=*/0xFF);
  tensor.SetBytes(bytes);
  return tensor;
}

Op CopyOp(const Tensor& source, const Tensor& destination) {
  return [&](Call& call) {
    call.Declare({.only_moves = true});
    return pbk_copy(call.context(), call.In(source), 0, call.Out(destination));
  };
}

Op TransposeCall::Compute() const {
  return [this](Call& call) {
    call.Declare({.only_moves = true});
    const auto function = backward ? pbk_confusion_transpose_backward : pbk_confusion_transpose;
    return function(call.context(), call.In(input), perm.data(), perm.size(), shape.data(),
                    shape.size(), transpose_first, flags, call.Out(output));
  };
}

Op TransposeCall::Infer(pbk_tensor_spec* spec) const {
  return [this, spec](Call& call) {
    const auto function =
        backward ? pbk_confusion_transpose_backward_infer : pbk_confusion_transpose_infer;
    return function(call.context(), call.WithoutData(input), perm.data(), perm.size(), shape.data(),
                    shape.size(), transpose_first, spec);
  };
}

void CheckTranspose(const TransposeCase& test, Targets targets) {
  const auto& [input_shape, perm, shape, first, dtype, inputs, outputs] = test;
  BOOST_TEST_CONTEXT("perm " << ToString(perm) << ", transpose_first " << first) {
    const Array out =
        reference::ConfusionTranspose(reference::Iota(input_shape), perm, shape, first);
    const Tensor x = RandomBits(dtype, input_shape, inputs(input_shape));
    CheckCall({false, x, perm, shape, first}, out, outputs, targets);

    const Array grad_x =
        reference::ConfusionTransposeBackward(reference::Iota(out.shape), perm, input_shape, first);
    const Tensor grad = RandomBits(dtype, out.shape, inputs(out.shape));
    CheckCall({true, grad, perm, input_shape, first}, grad_x, outputs, targets);
  }
}

}  // namespace pullback::test
