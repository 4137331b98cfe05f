#include "tests/reference/confusion_transpose.h"

namespace pullback::reference {
namespace {

Shape PermuteShape(const Shape& shape, const Shape& perm) {
  Shape permuted;
  for (const int64_t axis : perm) permuted.push_back(shape[axis]);
  return permuted;
}

// For each element of an array of `shape` after its permutation, where it was before.
std::vector<int64_t> Origins(const Shape& shape, const Shape& perm) {
  std::vector<int64_t> origins(ElementCount(shape));
  Shape index(shape.size());
  for (int64_t i = 0; i < ElementCount(shape); ++i) {
    int64_t rest = i;
    for (auto axis = perm.rbegin(); axis != perm.rend(); ++axis) {
      index[*axis] = rest % shape[*axis];
      rest /= shape[*axis];
    }
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      origins[i] = origins[i] * shape[axis] + index[axis];
    }
  }
  return origins;
}

}  // namespace

Array ConfusionTranspose(const Array& x, const Shape& perm, const Shape& shape,
                         bool transpose_first) {
  const std::vector<int64_t> origins = Origins(transpose_first ? x.shape : shape, perm);
  Array out = Zeros(transpose_first ? shape : PermuteShape(shape, perm));
  for (int64_t i = 0; i < out.size(); ++i) out[i] = x[origins[i]];
  return out;
}

Array ConfusionTransposeBackward(const Array& grad, const Shape& perm, const Shape& input_shape,
                                 bool transpose_first) {
  Shape permuted_from = input_shape;
  if (!transpose_first) {
    permuted_from.resize(perm.size());
    for (size_t i = 0; i < perm.size(); ++i) permuted_from[perm[i]] = grad.shape[i];
  }
  const std::vector<int64_t> origins = Origins(permuted_from, perm);
  Array grad_x = Zeros(input_shape);
  for (int64_t i = 0; i < grad.size(); ++i) grad_x[origins[i]] = grad[i];
  return grad_x;
}

}  // namespace pullback::reference
