#include "core/ops/repeat_interleave.h"

#include "capi/guard.h"

using namespace pullback;

pbk_error* pbk_repeat_interleave(pbk_context* context, const DLTensor* x, const DLTensor* repeats,
                                 int32_t dim, uint32_t flags, const DLTensor* out) {
  return Compute("repeat_interleave", context, RepeatInterleave, x, repeats, dim, flags, out);
}

pbk_error* pbk_repeat_interleave_infer(pbk_context* context, const DLTensor* x,
                                       const DLTensor* repeats, int32_t dim, int64_t output_size,
                                       pbk_tensor_spec* out) {
  return Infer("repeat_interleave", context, RepeatInterleaveInfer, x, repeats, dim, output_size,
               out);
}

pbk_error* pbk_repeat_interleave_backward(pbk_context* context, const DLTensor* grad,
                                          const DLTensor* repeats, const int64_t* input_shape,
                                          size_t input_rank, int32_t dim, uint32_t flags,
                                          const DLTensor* grad_x) {
  return Compute("repeat_interleave_backward", context, RepeatInterleaveBackward, grad, repeats,
                 input_shape, input_rank, dim, flags, grad_x);
}

pbk_error* pbk_repeat_interleave_backward_infer(pbk_context* context, const DLTensor* grad,
                                                const DLTensor* repeats, const int64_t* input_shape,
                                                size_t input_rank, int32_t dim,
                                                pbk_tensor_spec* grad_x) {
  return Infer("repeat_interleave_backward", context, RepeatInterleaveBackwardInfer, grad, repeats,
               input_shape, input_rank, dim, grad_x);
}
