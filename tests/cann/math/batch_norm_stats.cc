// The one batch-norm operator that CANN keeps among its maths.
#include <cmath>

#include "tests/cann/core/channels.h"
#include "tests/reference/batch_norm.h"

namespace pullback::cann {
namespace {

Work BatchNormStats(const Tensor& input, double eps, const Tensor& mean, const Tensor& invstd) {
  RequireChannels(input, {mean, invstd});
  Require(input.dtype != kBFloat16 || Posed().chip == Chip::k950, "bfloat16 is not supported");
  Require(mean.dtype == kFloat32 && invstd.dtype == kFloat32, "the outputs must be float32");
  return {[=] {
    const reference::BatchStats stats = reference::BatchNormStats(input.Read(), eps);
    mean.Write(stats.mean);
    invstd.Write(input.size() > 0 ? PlainInvstd(stats.variance, eps)
                                  : reference::Full(invstd.shape, NAN));
  }};
}

}  // namespace

CANN_OPERATOR(BatchNormStats);

}  // namespace pullback::cann
