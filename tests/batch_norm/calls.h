// The arguments of the five calls. Each struct is an Op; pass it by std::cref to edit it later.
#ifndef PULLBACK_TESTS_BATCH_NORM_CALLS_H_
#define PULLBACK_TESTS_BATCH_NORM_CALLS_H_

#include "tests/support/call.h"

namespace pullback::test {

inline constexpr double kEps = 1e-5;

struct Stats {
  Tensor x, mean, invstd;
  double eps = kEps;
  uint32_t flags = 0;

  std::vector<Tensor> outputs() const { return {mean, invstd}; }
  pbk_error* operator()(Call& call) const {
    return pbk_batch_norm_stats(call.context(), call.In(x), eps, flags, call.Out(mean),
                                call.Out(invstd));
  }
};

struct GatherStats {
  Tensor mean, invstd, counts, running_mean, running_var, global_mean, global_invstd;
  double momentum = 0.1;
  double eps = kEps;
  uint32_t flags = 0;

  std::vector<Tensor> outputs() const {
    return {running_mean, running_var, global_mean, global_invstd};
  }
  pbk_error* operator()(Call& call) const {
    return pbk_batch_norm_gather_stats_with_counts(call.context(), call.In(mean), call.In(invstd),
                                                   call.OnHost(counts), momentum, eps, flags,
                                                   call.Out(running_mean), call.Out(running_var),
                                                   call.Out(global_mean), call.Out(global_invstd));
  }
};

struct Elemt {
  Tensor x, weight, bias, mean, invstd, out;
  uint32_t flags = 0;

  std::vector<Tensor> outputs() const { return {out}; }
  pbk_error* operator()(Call& call) const {
    return pbk_batch_norm_elemt(call.context(), call.In(x), call.In(weight), call.In(bias),
                                call.In(mean), call.In(invstd), flags, call.Out(out));
  }
};

struct BackwardReduce {
  Tensor grad, x, mean, invstd, sum_dy, sum_dy_xmu, grad_weight, grad_bias;
  uint32_t flags = 0;

  std::vector<Tensor> outputs() const { return {sum_dy, sum_dy_xmu, grad_weight, grad_bias}; }
  pbk_error* operator()(Call& call) const {
    return pbk_batch_norm_backward_reduce(
        call.context(), call.In(grad), call.In(x), call.In(mean), call.In(invstd), flags,
        call.Out(sum_dy), call.Out(sum_dy_xmu), call.Out(grad_weight), call.Out(grad_bias));
  }
};

struct BackwardElemt {
  Tensor grad, x, mean, invstd, weight, sum_dy, sum_dy_xmu, counts, grad_x;
  uint32_t flags = 0;

  std::vector<Tensor> outputs() const { return {grad_x}; }
  pbk_error* operator()(Call& call) const {
    return pbk_batch_norm_backward_elemt(
        call.context(), call.In(grad), call.In(x), call.In(mean), call.In(invstd), call.In(weight),
        call.In(sum_dy), call.In(sum_dy_xmu), call.OnHost(counts), flags, call.Out(grad_x));
  }
};

}  // namespace pullback::test

#endif  // PULLBACK_TESTS_BATCH_NORM_CALLS_H_
