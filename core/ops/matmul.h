//   out = a @ b        grad_a = grad @ b^H        grad_b = a^H @ grad
#ifndef PULLBACK_CORE_OPS_MATMUL_H_
#define PULLBACK_CORE_OPS_MATMUL_H_

#include "core/ops/call.h"

namespace pullback {

void Matmul(Call& call, const DLTensor* a, const DLTensor* b, uint32_t flags, const DLTensor* out);
void MatmulInfer(Call& call, const DLTensor* a, const DLTensor* b, pbk_tensor_spec* out);

void MatmulBackward(Call& call, const DLTensor* grad, const DLTensor* a, const DLTensor* b,
                    uint32_t flags, const DLTensor* grad_a, const DLTensor* grad_b);
void MatmulBackwardInfer(Call& call, const DLTensor* grad, const DLTensor* a, const DLTensor* b,
                         pbk_tensor_spec* grad_a, pbk_tensor_spec* grad_b);

}  // namespace pullback

#endif  // PULLBACK_CORE_OPS_MATMUL_H_
