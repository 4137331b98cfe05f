//                     out                              grad_x
//   transpose_first   x.permute(perm).reshape(shape)   grad.reshape(...).permute(inverse of perm)
//   otherwise         x.reshape(shape).permute(perm)   grad.permute(inverse of perm).reshape(...)
#ifndef PULLBACK_CORE_OPS_CONFUSION_TRANSPOSE_H_
#define PULLBACK_CORE_OPS_CONFUSION_TRANSPOSE_H_

#include "core/ops/call.h"

namespace pullback {

// As the caller gave them. In the backward pass, `shape` is that of the forward's input.
struct TransposeSettings {
  const int64_t* perm;
  size_t perm_rank;
  const int64_t* shape;
  size_t shape_rank;
  bool transpose_first;
};

void ConfusionTranspose(Call& call, const DLTensor* x, const TransposeSettings& settings,
                        uint32_t flags, const DLTensor* out);
void ConfusionTransposeInfer(Call& call, const DLTensor* x, const TransposeSettings& settings,
                             pbk_tensor_spec* out);

void ConfusionTransposeBackward(Call& call, const DLTensor* grad, const TransposeSettings& settings,
                                uint32_t flags, const DLTensor* grad_x);
void ConfusionTransposeBackwardInfer(Call& call, const DLTensor* grad,
                                     const TransposeSettings& settings, pbk_tensor_spec* grad_x);

}  // namespace pullback

#endif  // PULLBACK_CORE_OPS_CONFUSION_TRANSPOSE_H_
