// The pbk_batch_norm_* calls, whose contracts are in pullback.h.
#ifndef PULLBACK_CORE_OPS_BATCH_NORM_H_
#define PULLBACK_CORE_OPS_BATCH_NORM_H_

#include <cstdint>

#include "core/ops/call.h"

namespace pullback {

void BatchNormStats(Call& call, const DLTensor* x, double eps, uint32_t flags, const DLTensor* mean,
                    const DLTensor* invstd);
void BatchNormStatsInfer(Call& call, const DLTensor* x, pbk_tensor_spec* mean,
                         pbk_tensor_spec* invstd);

void BatchNormGatherStats(Call& call, const DLTensor* mean, const DLTensor* invstd,
                          const DLTensor* counts, double momentum, double eps, uint32_t flags,
                          const DLTensor* running_mean, const DLTensor* running_var,
                          const DLTensor* global_mean, const DLTensor* global_invstd);
void BatchNormGatherStatsInfer(Call& call, const DLTensor* mean, const DLTensor* invstd,
                               const DLTensor* counts, pbk_tensor_spec* global_mean,
                               pbk_tensor_spec* global_invstd);

void BatchNormElemt(Call& call, const DLTensor* x, const DLTensor* weight, const DLTensor* bias,
                    const DLTensor* mean, const DLTensor* invstd, uint32_t flags,
                    const DLTensor* out);
void BatchNormElemtInfer(Call& call, const DLTensor* x, pbk_tensor_spec* out);

void BatchNormBackwardReduce(Call& call, const DLTensor* grad, const DLTensor* x,
                             const DLTensor* mean, const DLTensor* invstd, uint32_t flags,
                             const DLTensor* sum_dy, const DLTensor* sum_dy_xmu,
                             const DLTensor* grad_weight, const DLTensor* grad_bias);
void BatchNormBackwardReduceInfer(Call& call, const DLTensor* x, const DLTensor* mean,
                                  pbk_tensor_spec* sums);

void BatchNormBackwardElemt(Call& call, const DLTensor* grad, const DLTensor* x,
                            const DLTensor* mean, const DLTensor* invstd, const DLTensor* weight,
                            const DLTensor* sum_dy, const DLTensor* sum_dy_xmu,
                            const DLTensor* counts, uint32_t flags, const DLTensor* grad_x);
void BatchNormBackwardElemtInfer(Call& call, const DLTensor* x, pbk_tensor_spec* grad_x);

}  // namespace pullback

#endif  // PULLBACK_CORE_OPS_BATCH_NORM_H_
