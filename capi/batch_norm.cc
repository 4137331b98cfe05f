#include "core/ops/batch_norm.h"

#include "capi/guard.h"

using pullback::Compute;
using pullback::Infer;

pbk_error* pbk_batch_norm_stats(pbk_context* context, const DLTensor* x, double eps, uint32_t flags,
                                const DLTensor* mean, const DLTensor* invstd) {
  return Compute("batch_norm_stats", context, pullback::BatchNormStats, x, eps, flags, mean,
                 invstd);
}

pbk_error* pbk_batch_norm_stats_infer(pbk_context* context, const DLTensor* x,
                                      pbk_tensor_spec* mean, pbk_tensor_spec* invstd) {
  return Infer("batch_norm_stats", context, pullback::BatchNormStatsInfer, x, mean, invstd);
}

pbk_error* pbk_batch_norm_gather_stats_with_counts(
    pbk_context* context, const DLTensor* mean, const DLTensor* invstd, const DLTensor* counts,
    double momentum, double eps, uint32_t flags, const DLTensor* running_mean,
    const DLTensor* running_var, const DLTensor* global_mean, const DLTensor* global_invstd) {
  return Compute("batch_norm_gather_stats_with_counts", context, pullback::BatchNormGatherStats,
                 mean, invstd, counts, momentum, eps, flags, running_mean, running_var, global_mean,
                 global_invstd);
}

pbk_error* pbk_batch_norm_gather_stats_with_counts_infer(pbk_context* context, const DLTensor* mean,
                                                         const DLTensor* invstd,
                                                         const DLTensor* counts,
                                                         pbk_tensor_spec* global_mean,
                                                         pbk_tensor_spec* global_invstd) {
  return Infer("batch_norm_gather_stats_with_counts", context, pullback::BatchNormGatherStatsInfer,
               mean, invstd, counts, global_mean, global_invstd);
}

pbk_error* pbk_batch_norm_elemt(pbk_context* context, const DLTensor* x, const DLTensor* weight,
                                const DLTensor* bias, const DLTensor* mean, const DLTensor* invstd,
                                uint32_t flags, const DLTensor* out) {
  return Compute("batch_norm_elemt", context, pullback::BatchNormElemt, x, weight, bias, mean,
                 invstd, flags, out);
}

pbk_error* pbk_batch_norm_elemt_infer(pbk_context* context, const DLTensor* x,
                                      pbk_tensor_spec* out) {
  return Infer("batch_norm_elemt", context, pullback::BatchNormElemtInfer, x, out);
}

pbk_error* pbk_batch_norm_backward_reduce(pbk_context* context, const DLTensor* grad,
                                          const DLTensor* x, const DLTensor* mean,
                                          const DLTensor* invstd, uint32_t flags,
                                          const DLTensor* sum_dy, const DLTensor* sum_dy_xmu,
                                          const DLTensor* grad_weight, const DLTensor* grad_bias) {
  return Compute("batch_norm_backward_reduce", context, pullback::BatchNormBackwardReduce, grad, x,
                 mean, invstd, flags, sum_dy, sum_dy_xmu, grad_weight, grad_bias);
}

pbk_error* pbk_batch_norm_backward_reduce_infer(pbk_context* context, const DLTensor* x,
                                                const DLTensor* mean, pbk_tensor_spec* sums) {
  return Infer("batch_norm_backward_reduce", context, pullback::BatchNormBackwardReduceInfer, x,
               mean, sums);
}

pbk_error* pbk_batch_norm_backward_elemt(pbk_context* context, const DLTensor* grad,
                                         const DLTensor* x, const DLTensor* mean,
                                         const DLTensor* invstd, const DLTensor* weight,
                                         const DLTensor* sum_dy, const DLTensor* sum_dy_xmu,
                                         const DLTensor* counts, uint32_t flags,
                                         const DLTensor* grad_x) {
  return Compute("batch_norm_backward_elemt", context, pullback::BatchNormBackwardElemt, grad, x,
                 mean, invstd, weight, sum_dy, sum_dy_xmu, counts, flags, grad_x);
}

pbk_error* pbk_batch_norm_backward_elemt_infer(pbk_context* context, const DLTensor* x,
                                               pbk_tensor_spec* grad_x) {
  return Infer("batch_norm_backward_elemt", context, pullback::BatchNormBackwardElemtInfer, x,
               grad_x);
}
