#include "core/ops/matmul.h"

#include "capi/guard.h"

using namespace pullback;

pbk_error* pbk_matmul(pbk_context* context, const DLTensor* a, const DLTensor* b, uint32_t flags,
                      const DLTensor* out) {
  return Compute("matmul", context, Matmul, a, b, flags, out);
}

pbk_error* pbk_matmul_infer(pbk_context* context, const DLTensor* a, const DLTensor* b,
                            pbk_tensor_spec* out) {
  return Infer("matmul", context, MatmulInfer, a, b, out);
}

pbk_error* pbk_matmul_backward(pbk_context* context, const DLTensor* grad, const DLTensor* a,
                               const DLTensor* b, uint32_t flags, const DLTensor* grad_a,
                               const DLTensor* grad_b) {
  return Compute("matmul_backward", context, MatmulBackward, grad, a, b, flags, grad_a, grad_b);
}

pbk_error* pbk_matmul_backward_infer(pbk_context* context, const DLTensor* grad, const DLTensor* a,
                                     const DLTensor* b, pbk_tensor_spec* grad_a,
                                     pbk_tensor_spec* grad_b) {
  return Infer("matmul_backward", context, MatmulBackwardInfer, grad, a, b, grad_a, grad_b);
}
