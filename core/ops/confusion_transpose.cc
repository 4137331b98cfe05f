#include "core/ops/confusion_transpose.h"

#include <algorithm>

#include "core/ops/checks.h"
#include "core/problems/confusion_transpose.h"
#include "core/tensor/rearrange.h"

namespace pullback {
namespace {

// A shape for the elements of `input`, with its -1 worked out.
Dims ReadNewShape(const TransposeSettings& settings, Name name, const View& input) {
  const Dims given = ReadDims(settings.shape, static_cast<int64_t>(settings.shape_rank), name);
  Dims shape = given;
  int64_t* unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  Require(std::ranges::all_of(shape, [](int64_t size) { return size >= 0; }), name, " is ", given,
          ", expected no negative size but a single -1");
  if (unknown != shape.end()) {
    const int64_t known = CheckedCount(shape, name);
    Require(known > 0, name, " is ", given, ", expected no -1 beside a 0, which leaves it open");
    *unknown = input.count() / known;
  }
  Require(CheckedCount(shape, name) == input.count(), name, " is ", given, ", expected ",
          input.count(), " elements, since ", input.name, " is ", input.shape);
  return shape;
}

// An order for the axes of `shape`, none of them negative.
Dims ReadPermutation(const TransposeSettings& settings, const Dims& shape, Name shape_name) {
  const Dims given = ReadDims(settings.perm, static_cast<int64_t>(settings.perm_rank), "perm");
  Require(given.size() == shape.size(), "perm is ", given, ", expected ", shape.size(),
          " axes, since ", shape_name, " is ", shape);
  Dims order;
  for (int i = 0; i < given.size(); ++i) {
    const int axis = ReadAxis(given[i], shape.size(), {"perm", i});
    Require(std::ranges::find(order, axis) == order.end(), "perm is ", given,
            ", expected each axis once, but axis ", axis, " repeats");
    order.push_back(axis);
  }
  return order;
}

// The backward pass is a forward pass in the other order, by the inverse permutation.
struct Movement {
  View input;
  Dims order;
  bool permutes_input = false;  // Otherwise it reshapes first.
  Dims output_shape;
};

Movement ReadForward(Call& call, const DLTensor* x, const TransposeSettings& settings) {
  const View input = call.Input(x, "x");
  const Dims shape = ReadNewShape(settings, "shape", input);
  if (settings.transpose_first) {
    return {input, ReadPermutation(settings, input.shape, "x"), true, shape};
  }
  const Dims order = ReadPermutation(settings, shape, "shape");
  return {input, order, false, Permuted(shape, order)};
}

Movement ReadBackward(Call& call, const DLTensor* grad, const TransposeSettings& settings) {
  const View input = call.Input(grad, "grad");
  const Dims shape = ReadNewShape(settings, "input_shape", input);
  const Dims order = settings.transpose_first ? ReadPermutation(settings, shape, "input_shape")
                                              : ReadPermutation(settings, input.shape, "grad");
  return {input, InversePermutation(order), !settings.transpose_first, shape};
}

void Move(Call& call, const Movement& movement, const OptionalView& output) {
  const auto& [input, order, permutes_input, output_shape] = movement;
  if (!output) return;
  RequireShape(*output, output_shape);
  RequireDTypeOf(*output, input);
  call.Run(permutes_input
               ? ConfusionTransposeProblem{Permuted(input, order), *output}
               : ConfusionTransposeProblem{input, Permuted(*output, InversePermutation(order))});
}

}  // namespace

void ConfusionTranspose(Call& call, const DLTensor* x, const TransposeSettings& settings,
                        uint32_t flags, const DLTensor* out) {
  RequireFlags(flags);
  const Movement movement = ReadForward(call, x, settings);
  Move(call, movement, call.Output(out, "out"));
}

void ConfusionTransposeInfer(Call& call, const DLTensor* x, const TransposeSettings& settings,
                             pbk_tensor_spec* out) {
  const Movement movement = ReadForward(call, x, settings);
  call.Describe(out, "out", movement.input.dtype, movement.output_shape);
}

void ConfusionTransposeBackward(Call& call, const DLTensor* grad, const TransposeSettings& settings,
                                uint32_t flags, const DLTensor* grad_x) {
  RequireFlags(flags);
  const Movement movement = ReadBackward(call, grad, settings);
  Move(call, movement, call.Output(grad_x, "grad_x"));
}

void ConfusionTransposeBackwardInfer(Call& call, const DLTensor* grad,
                                     const TransposeSettings& settings, pbk_tensor_spec* grad_x) {
  const Movement movement = ReadBackward(call, grad, settings);
  call.Describe(grad_x, "grad_x", movement.input.dtype, movement.output_shape);
}

}  // namespace pullback
