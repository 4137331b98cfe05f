package pullback

import "pullback/internal/capi"

// BatchNormStats holds statistics per channel, of any float dtype. Ops allocate them as float32,
// or as float64 for float64 input.
type BatchNormStats struct {
	Mean   *Tensor
	InvStd *Tensor // 1 / sqrt(biased variance + eps)
}

// BatchNormRunning holds the running statistics, each [C] or nil, and how fast they move.
type BatchNormRunning struct {
	Mean, Var *Tensor
	Momentum  float64
}

// BatchNormSums holds the sums per channel from which the gradient of x follows.
type BatchNormSums struct {
	Dy    *Tensor // sum(grad)
	DyXmu *Tensor // sum(grad * (x - mean))
}

// BatchNormStats sets out to this rank's statistics of x, which is [N, C, ...] in any layout.
func (c *Context) BatchNormStats(out BatchNormStats, x *Tensor, eps float64) error {
	k := c.begin("batch_norm_stats")
	cX := k.input("x", x)
	o := k.outputs(2, func(s []capi.Spec) *capi.Error {
		return capi.PbkBatchNormStatsInfer(k.context, cX, &s[0], &s[1])
	})
	mean, invStd := o.at(0, "mean", out.Mean), o.at(1, "invstd", out.InvStd)
	return k.run(func() *capi.Error { return capi.PbkBatchNormStats(k.context, cX, eps, 0, mean, invStd) })
}

// BatchNormGatherStatsWithCounts merges the statistics of R ranks, each [R, C], into global, and
// moves the running statistics toward them in place. counts is [R]: each rank's N times its
// spatial size.
func (c *Context) BatchNormGatherStatsWithCounts(global BatchNormStats, running BatchNormRunning,
	ranks BatchNormStats, counts *Tensor, eps float64) error {
	k := c.begin("batch_norm_gather_stats_with_counts")
	mean, invStd, cCounts := k.input("mean", ranks.Mean), k.input("invstd", ranks.InvStd), k.input("counts", counts)
	runningMean, runningVar := k.updated("running_mean", running.Mean), k.updated("running_var", running.Var)
	o := k.outputs(2, func(s []capi.Spec) *capi.Error {
		return capi.PbkBatchNormGatherStatsWithCountsInfer(k.context, mean, invStd, cCounts, &s[0], &s[1])
	})
	globalMean, globalInvStd := o.at(0, "global_mean", global.Mean), o.at(1, "global_invstd", global.InvStd)
	return k.run(func() *capi.Error {
		return capi.PbkBatchNormGatherStatsWithCounts(k.context, mean, invStd, cCounts, running.Momentum,
			eps, 0, runningMean, runningVar, globalMean, globalInvStd)
	})
}

// BatchNormElemt sets out to (x - mean) * invstd * weight + bias. weight and bias may be nil.
func (c *Context) BatchNormElemt(out, x, weight, bias *Tensor, stats BatchNormStats) error {
	k := c.begin("batch_norm_elemt")
	cX, cWeight, cBias := k.input("x", x), k.input("weight", weight), k.input("bias", bias)
	mean, invStd := k.input("mean", stats.Mean), k.input("invstd", stats.InvStd)
	cOut := k.outputs(1, func(s []capi.Spec) *capi.Error {
		return capi.PbkBatchNormElemtInfer(k.context, cX, &s[0])
	}).at(0, "out", out)
	return k.run(func() *capi.Error {
		return capi.PbkBatchNormElemt(k.context, cX, cWeight, cBias, mean, invStd, 0, cOut)
	})
}

// BatchNormBackwardReduce sets this rank's sums, and its gradients of the weight and the bias.
func (c *Context) BatchNormBackwardReduce(sums BatchNormSums, gradWeight, gradBias, grad, x *Tensor,
	stats BatchNormStats) error {
	k := c.begin("batch_norm_backward_reduce")
	cGrad, cX := k.input("grad", grad), k.input("x", x)
	mean, invStd := k.input("mean", stats.Mean), k.input("invstd", stats.InvStd)
	o := k.outputs(1, func(s []capi.Spec) *capi.Error {
		return capi.PbkBatchNormBackwardReduceInfer(k.context, cX, mean, &s[0])
	})
	dy, dyXmu := o.at(0, "sum_dy", sums.Dy), o.at(0, "sum_dy_xmu", sums.DyXmu)
	cGradWeight, cGradBias := o.at(0, "grad_weight", gradWeight), o.at(0, "grad_bias", gradBias)
	return k.run(func() *capi.Error {
		return capi.PbkBatchNormBackwardReduce(k.context, cGrad, cX, mean, invStd, 0,
			dy, dyXmu, cGradWeight, cGradBias)
	})
}

// BatchNormBackwardElemt sets gradX from the sums, added up over all ranks. weight may be nil.
func (c *Context) BatchNormBackwardElemt(gradX, grad, x, weight *Tensor, stats BatchNormStats,
	sums BatchNormSums, counts *Tensor) error {
	k := c.begin("batch_norm_backward_elemt")
	cGrad, cX, cWeight := k.input("grad", grad), k.input("x", x), k.input("weight", weight)
	mean, invStd := k.input("mean", stats.Mean), k.input("invstd", stats.InvStd)
	dy, dyXmu, cCounts := k.input("sum_dy", sums.Dy), k.input("sum_dy_xmu", sums.DyXmu), k.input("counts", counts)
	cGradX := k.outputs(1, func(s []capi.Spec) *capi.Error {
		return capi.PbkBatchNormBackwardElemtInfer(k.context, cX, &s[0])
	}).at(0, "grad_x", gradX)
	return k.run(func() *capi.Error {
		return capi.PbkBatchNormBackwardElemt(k.context, cGrad, cX, mean, invStd, cWeight,
			dy, dyXmu, cCounts, 0, cGradX)
	})
}
