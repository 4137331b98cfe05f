#include "tests/confusion_transpose/tester.h"

#include <algorithm>
#include <random>

#include "tests/reference/confusion_transpose.h"

namespace pullback::test {
namespace {

// The same factors, dealt at random among the axes.
Shape DealFactors(Random& random, const Shape& factors) {
  Shape shape(random.Integer(1, 6), 1);
  for (const int64_t factor : factors) shape[random.Integer(0, std::ssize(shape) - 1)] *= factor;
  return shape;
}

// What the reference makes of an input that holds 0, 1, 2, ...
Array OriginsOf(const TransposeCall& call) {
  const Array input = reference::Iota(call.input.shape());
  Shape perm = call.perm;
  for (int64_t& axis : perm) axis += axis < 0 ? std::ssize(perm) : 0;
  Shape shape = call.shape;
  const int64_t known_sizes = -reference::ElementCount(shape);
  for (int64_t& size : shape) size = size == -1 ? input.size() / known_sizes : size;
  const auto move =
      call.backward ? reference::ConfusionTransposeBackward : reference::ConfusionTranspose;
  return move(input, perm, shape, call.transpose_first);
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

void TransposeCall::Check(Targets targets) const {
  TransposeCall call = *this;
  const Array origins = OriginsOf(call);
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
  targets([&](const Target& target) {
    call.output = Clone(output);
    target.Run(call.Compute());
    BOOST_TEST_CONTEXT(ToString(call.input) << " to " << ToString(call.output)) {
      ExpectSameBits(call.backward ? "grad_x" : "out", call.output, expected);
    }
  });
}

std::array<TransposeCall, 2> MakeTranspose(const TransposeCase& test) {
  const auto& [input_shape, perm, shape, first, dtype, inputs, outputs] = test;
  Shape out = shape;
  for (size_t axis = 0; !first && axis < perm.size(); ++axis) out[axis] = shape[perm[axis]];
  return {{{false, RandomBits(dtype, input_shape, inputs(input_shape)), perm, shape, first, 0,
            Output(dtype, out, outputs(out))},
           {true, RandomBits(dtype, out, inputs(out)), perm, input_shape, first, 0,
            Output(dtype, input_shape, outputs(input_shape))}}};
}

void CheckTranspose(const TransposeCase& test, Targets targets) {
  BOOST_TEST_CONTEXT("perm " << ToString(test.perm) << ", transpose_first "
                             << test.transpose_first) {
    for (const TransposeCall& call : MakeTranspose(test)) call.Check(targets);
  }
}

TransposeCase DrawTranspose(Random& random) {
  Shape factors(random.Integer(0, 7));
  for (int64_t& factor : factors) factor = random.Chance(0.02) ? 0 : random.Pick({2, 2, 3, 4, 5});
  TransposeCase test{.input_shape = DealFactors(random, factors),
                     .shape = DealFactors(random, factors),
                     .transpose_first = random.Chance(0.5),
                     .dtype = random.Pick(kDTypesBySize),
                     .inputs = random.InputLayouts(),
                     .outputs = random.OutputLayouts()};
  test.perm = random.Permutation(std::ssize(test.transpose_first ? test.input_shape : test.shape));
  return test;
}

}  // namespace pullback::test
