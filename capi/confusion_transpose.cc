#include "core/ops/confusion_transpose.h"

#include "capi/guard.h"

using namespace pullback;

pbk_error* pbk_confusion_transpose(pbk_context* context, const DLTensor* x, const int64_t* perm,
                                   size_t perm_rank, const int64_t* shape, size_t shape_rank,
                                   int32_t transpose_first, uint32_t flags, const DLTensor* out) {
  const TransposeSettings settings{perm, perm_rank, shape, shape_rank, transpose_first != 0};
  return Compute("confusion_transpose", context, ConfusionTranspose, x, settings, flags, out);
}

pbk_error* pbk_confusion_transpose_infer(pbk_context* context, const DLTensor* x,
                                         const int64_t* perm, size_t perm_rank,
                                         const int64_t* shape, size_t shape_rank,
                                         int32_t transpose_first, pbk_tensor_spec* out) {
  const TransposeSettings settings{perm, perm_rank, shape, shape_rank, transpose_first != 0};
  return Infer("confusion_transpose", context, ConfusionTransposeInfer, x, settings, out);
}

pbk_error* pbk_confusion_transpose_backward(pbk_context* context, const DLTensor* grad,
                                            const int64_t* perm, size_t perm_rank,
                                            const int64_t* input_shape, size_t input_rank,
                                            int32_t transpose_first, uint32_t flags,
                                            const DLTensor* grad_x) {
  const TransposeSettings settings{perm, perm_rank, input_shape, input_rank, transpose_first != 0};
  return Compute("confusion_transpose_backward", context, ConfusionTransposeBackward, grad,
                 settings, flags, grad_x);
}

pbk_error* pbk_confusion_transpose_backward_infer(pbk_context* context, const DLTensor* grad,
                                                  const int64_t* perm, size_t perm_rank,
                                                  const int64_t* input_shape, size_t input_rank,
                                                  int32_t transpose_first,
                                                  pbk_tensor_spec* grad_x) {
  const TransposeSettings settings{perm, perm_rank, input_shape, input_rank, transpose_first != 0};
  return Infer("confusion_transpose_backward", context, ConfusionTransposeBackwardInfer, grad,
               settings, grad_x);
}
