#include "tests/repeat_interleave/tester.h"

#include <algorithm>

#include "tests/support/harness.h"

namespace pullback::test {
namespace {

// What out must hold. It is built from bytes, so that it serves every dtype and keeps every NaN.
Tensor RepeatBytes(const Repetition& repetition, const Tensor& x) {
  const Array sources = reference::RepeatSources(repetition);
  const int64_t size = ElementSize(x.dtype());
  const Bytes input = x.bytes();
  Bytes output;
  for (const double source : sources.values) {
    const auto element = input.begin() + static_cast<int64_t>(source) * size;
    output.insert(output.end(), element, element + size);
  }
  Tensor expected = Output(x.dtype(), sources.shape);
  expected.SetBytes(output);
  return expected;
}

Repetition RepetitionOf(const RepeatCall& call, const Shape& input_shape) {
  const Array counts = call.repeats.values();
  return {input_shape,
          {counts.values.begin(), counts.values.end()},
          call.dim == PBK_FLATTEN ? std::nullopt : std::optional(call.dim)};
}

}  // namespace

void RepeatCall::CheckForward(Targets targets) const {
  RepeatCall call = *this;
  const Repetition repetition = RepetitionOf(call, x.shape());
  const Tensor expected = RepeatBytes(repetition, call.x);
  pbk_tensor_spec spec{};
  DefaultTarget().Run(call.ForwardInfer(&spec));
  ExpectSpec(spec, call.x.dtype(), expected.shape());
  targets([&](const Target& target) {
    call.out = Clone(out);
    target.Run(call.Forward());
    ExpectSameBits("out", call.out, expected);
  });
}

void RepeatCall::CheckBackward(Targets targets) const {
  RepeatCall call = *this;
  const Repetition repetition = RepetitionOf(call, input_shape);
  const Array terms = grad.values();
  const Array expected = reference::RepeatInterleaveGrad(repetition, terms);
  const Tolerance tolerance{AccumulatorDType(call.grad.dtype()),
                            repetition.repeats.empty() ? 0 : std::ranges::max(repetition.repeats),
                            reference::RepeatInterleaveGrad(repetition, reference::Abs(terms))};
  pbk_tensor_spec spec{};
  DefaultTarget().Run(call.BackwardInfer(&spec));
  ExpectSpec(spec, call.grad.dtype(), repetition.input_shape);
  targets([&](const Target& target) {
    call.grad_x = Clone(grad_x);
    target.Run(call.Backward());
    ExpectClose("grad_x", call.grad_x, expected, tolerance);
  });
}

RepeatCall::RepeatCall(const RepeatCase& test_case)
    : repeats(Integers(test_case.count_dtype, test_case.repetition.repeats)),
      input_shape(test_case.repetition.input_shape),
      dim(test_case.repetition.dim.value_or(PBK_FLATTEN)) {
  const DLDataType dtype = test_case.dtype;
  const Shape out_shape = reference::RepeatSources(test_case.repetition).shape;
  Random random(1);
  Bytes bytes(reference::ElementCount(input_shape) * ElementSize(dtype));
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.Integer(0, 255));
  x = Output(dtype, input_shape, test_case.inputs(input_shape));
  x.SetBytes(bytes);
  out = Output(dtype, out_shape, test_case.outputs(out_shape));
  if (std::ranges::count(kFloatDTypes, dtype) == 0) return;
  grad = Input(dtype, random.Uniform(out_shape), test_case.inputs(out_shape));
  grad_x = Output(dtype, input_shape, test_case.outputs(input_shape));
}

Op RepeatCall::Forward() const {
  return [this](Call& call) {
    call.Declare({.only_moves = true});
    return pbk_repeat_interleave(call.context(), call.In(x), call.OnHost(repeats), dim, flags,
                                 call.Out(out));
  };
}

Op RepeatCall::Backward() const {
  return [this](Call& call) {
    return pbk_repeat_interleave_backward(call.context(), call.In(grad), call.OnHost(repeats),
                                          input_shape.data(), input_shape.size(), dim, flags,
                                          call.Out(grad_x));
  };
}

Op RepeatCall::ForwardInfer(pbk_tensor_spec* spec) const {
  return [this, spec](Call& call) {
    return pbk_repeat_interleave_infer(call.context(), call.WithoutData(x), call.OnHost(repeats),
                                       dim, output_size, spec);
  };
}

Op RepeatCall::BackwardInfer(pbk_tensor_spec* spec) const {
  return [this, spec](Call& call) {
    return pbk_repeat_interleave_backward_infer(call.context(), call.WithoutData(grad),
                                                call.WithoutData(repeats), input_shape.data(),
                                                input_shape.size(), dim, spec);
  };
}

void CheckRepeat(const RepeatCase& test_case, Targets targets) {
  const RepeatCall call(test_case);
  BOOST_TEST_CONTEXT("x " << ToString(call.x) << ", out " << ToString(call.out) << ", dim "
                          << call.dim << ", " << test_case.repetition.repeats.size() << " counts") {
    call.CheckForward(targets);
    if (call.grad) call.CheckBackward(targets);
  }
}

Shape Ragged(int64_t slices, int64_t longest) {
  Random random(slices);
  Shape counts = random.Permutation(slices);
  for (int64_t& count : counts) count = longest - count % (longest + 1);
  return counts;
}

RepeatCase DrawRepeat(Random& random) {
  Repetition repetition;
  Shape& shape = repetition.input_shape;
  shape.resize(random.Integer(1, 4));
  const int rank = static_cast<int>(shape.size());
  for (int64_t& size : shape) size = random.Chance(0.02) ? 0 : random.Integer(1, 4);
  shape[random.Integer(0, rank - 1)] = random.Pick({1, 5, 17, 70, 150});
  int64_t slices = reference::ElementCount(shape);
  if (random.Chance(0.85)) {
    const int dim = static_cast<int>(random.Integer(-rank, rank - 1));
    repetition.dim = dim;
    slices = shape[(dim + rank) % rank];
  }
  const int64_t longest = reference::ElementCount(shape) < 30 ? 600 : 5;
  repetition.repeats.resize(random.Chance(0.5) ? 1 : slices);
  for (int64_t& count : repetition.repeats) count = random.Integer(0, longest);
  return {repetition, random.Chance(0.7) ? random.Pick(kFloatDTypes) : random.Pick(kAllDTypes),
          random.Chance(0.5) ? kInt32 : kInt64, random.InputLayouts(), random.OutputLayouts()};
}

}  // namespace pullback::test
