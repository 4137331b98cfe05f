"""The five steps of synchronised batch normalisation, with PyTorch's signatures.

`x` is [N, C, ...] in any memory layout. Per-channel tensors are [C], each of any float dtype, and
are allocated as float32, or as float64 for float64 input.
"""

from collections.abc import Sequence

from . import _native
from ._call import Call
from ._context import Context
from ._types import Array, Integers, TensorLike


def batch_norm_stats(
    x: TensorLike,
    eps: float,
    *,
    out: Sequence[TensorLike | None] | None = None,
    context: Context | None = None,
) -> tuple[Array, Array]:
    """Returns this rank's `(mean, invstd)`, where invstd is `1 / sqrt(biased variance + eps)`.

    Both are 0 for an empty `x`.
    """
    call = Call("batch_norm_stats", context, x)
    specs = _native.pbk_batch_norm_stats_infer(call.context, x)
    outputs = call.outputs(("mean", "invstd"), specs, out)
    _native.pbk_batch_norm_stats(call.context, x, eps, 0, *outputs)
    mean, invstd = call.results()
    return mean, invstd


def batch_norm_gather_stats_with_counts(
    x: TensorLike | None,
    mean: TensorLike,
    invstd: TensorLike,
    running_mean: TensorLike | None,
    running_var: TensorLike | None,
    momentum: float,
    eps: float,
    counts: Integers,
    *,
    out: Sequence[TensorLike | None] | None = None,
    context: Context | None = None,
) -> tuple[Array, Array]:
    """Merges the statistics of R ranks, and returns the `(mean, invstd)` of the whole batch.

    Args:
        x: Only sets the array type of the results.
        mean: [R, C], or [C] for one rank.
        invstd: Like `mean`.
        running_mean: Moved in place toward the mean, unless None.
        running_var: Moved in place toward the unbiased variance, unless None.
        momentum: The weight of the new statistics in those two.
        eps: What `invstd` was computed with.
        counts: [R], each rank's N times its spatial size. Ranks of count 0 are ignored.
    """
    call = Call("batch_norm_gather_stats_with_counts", context, mean if x is None else x)
    inputs = (call.context, mean, invstd, call.integers(counts, "counts"))
    specs = _native.pbk_batch_norm_gather_stats_with_counts_infer(*inputs)
    running = call.outputs(
        ("running_mean", "running_var"), (None, None), (running_mean, running_var)
    )
    outputs = call.outputs(("global_mean", "global_invstd"), specs, out)
    _native.pbk_batch_norm_gather_stats_with_counts(*inputs, momentum, eps, 0, *running, *outputs)
    _, _, global_mean, global_invstd = call.results()
    return global_mean, global_invstd


def batch_norm_elemt(
    x: TensorLike,
    weight: TensorLike | None,
    bias: TensorLike | None,
    mean: TensorLike,
    invstd: TensorLike,
    eps: float,
    *,
    out: TensorLike | None = None,
    context: Context | None = None,
) -> Array:
    """Returns `(x - mean) * invstd * weight + bias`, in the memory order of `x`.

    `eps` is ignored, as in PyTorch: `invstd` already holds it.
    """
    call = Call("batch_norm_elemt", context, x)
    (spec,) = _native.pbk_batch_norm_elemt_infer(call.context, x)
    y = call.output("out", spec, out)
    _native.pbk_batch_norm_elemt(call.context, x, weight, bias, mean, invstd, 0, y)
    return call.results()[0]


def batch_norm_backward_reduce(
    grad: TensorLike,
    x: TensorLike,
    mean: TensorLike,
    invstd: TensorLike,
    weight: TensorLike | None,
    input_g: bool,
    weight_g: bool,
    bias_g: bool,
    *,
    out: Sequence[TensorLike | None] | None = None,
    context: Context | None = None,
) -> tuple[Array, Array, Array, Array]:
    """Returns this rank's `(sum_dy, sum_dy_xmu, grad_weight, grad_bias)`.

    `input_g` asks for the first two, `weight_g` and `bias_g` for the others; the rest are None.
    `weight` is ignored. As in torch_npu, the results are float16 when `x` and `mean` both are.
    """
    call = Call("batch_norm_backward_reduce", context, grad)
    specs = _native.pbk_batch_norm_backward_reduce_infer(call.context, x, mean) * 4
    names = ("sum_dy", "sum_dy_xmu", "grad_weight", "grad_bias")
    outputs = call.outputs(names, specs, out, (input_g, input_g, weight_g, bias_g))
    _native.pbk_batch_norm_backward_reduce(call.context, grad, x, mean, invstd, 0, *outputs)
    sum_dy, sum_dy_xmu, grad_weight, grad_bias = call.results()
    return sum_dy, sum_dy_xmu, grad_weight, grad_bias


def batch_norm_backward_elemt(
    grad: TensorLike,
    x: TensorLike,
    mean: TensorLike,
    invstd: TensorLike,
    weight: TensorLike | None,
    sum_dy: TensorLike,
    sum_dy_xmu: TensorLike,
    counts: Integers,
    *,
    out: TensorLike | None = None,
    context: Context | None = None,
) -> Array:
    """Returns the gradient of `x`, in its memory order.

    `sum_dy` and `sum_dy_xmu` are added up over all ranks, and `counts` holds each rank's count.
    """
    call = Call("batch_norm_backward_elemt", context, grad)
    inputs = (grad, x, mean, invstd, weight, sum_dy, sum_dy_xmu, call.integers(counts, "counts"))
    (spec,) = _native.pbk_batch_norm_backward_elemt_infer(call.context, x)
    _native.pbk_batch_norm_backward_elemt(call.context, *inputs, 0, call.output("out", spec, out))
    return call.results()[0]
