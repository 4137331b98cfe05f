"""repeat_interleave and its gradient."""

from typing import SupportsIndex

from . import _native
from ._call import Call
from ._context import Context
from ._errors import ArgumentError
from ._types import Array, Integers, Shape, TensorLike

_ADD_UP_REPEATS = -1


def _optional(where: str, value: SupportsIndex | None, absent: int) -> SupportsIndex:
    """`value`, or the number that says None in C, which the caller must not pass for it."""
    if value is None:
        return absent
    if hasattr(value, "__index__") and getattr(value, "ndim", 0) == 0 and value == absent:
        raise ArgumentError(f"{where} is {absent}, which is out of range")
    return value


def repeat_interleave(
    x: TensorLike,
    repeats: Integers,
    dim: SupportsIndex | None = None,
    *,
    output_size: SupportsIndex | None = None,
    out: TensorLike | None = None,
    context: Context | None = None,
) -> Array:
    """Repeats each slice of `x` along `dim`, as `torch.repeat_interleave` does.

    Args:
        x: A tensor of any whole-byte dtype.
        repeats: One count, or one per slice: an int, a list, or an int32 or int64 tensor.
        dim: The axis. None flattens `x` first.
        output_size: The sum of `repeats`, if known. It is checked.
    """
    call = Call("repeat_interleave", context, x)
    counts = call.integers(repeats, "repeats")
    axis = _optional("repeat_interleave: dim", dim, _native.PBK_FLATTEN)
    size = _optional("repeat_interleave: output_size", output_size, _ADD_UP_REPEATS)
    arguments = (call.context, x, counts, axis)
    infer, spec = _native.pbk_repeat_interleave_infer, None
    if out is None:
        (spec,) = infer(*arguments, size)
    elif output_size is not None and infer(*arguments, size) != infer(*arguments, _ADD_UP_REPEATS):
        raise ArgumentError(
            f"repeat_interleave: output_size is {output_size}, expected the sum of repeats"
        )
    _native.pbk_repeat_interleave(*arguments, 0, call.output("out", spec, out))
    return call.results()[0]


def repeat_interleave_backward(
    grad: TensorLike,
    input_shape: Shape,
    repeats: Integers,
    dim: SupportsIndex | None = None,
    *,
    out: TensorLike | None = None,
    context: Context | None = None,
) -> Array:
    """Returns the gradient of `x`: each run of `grad`, summed into the slice that it repeats.

    `input_shape` is the shape of the forward's `x`; `repeats` and `dim` are the forward's own.
    """
    call = Call("repeat_interleave_backward", context, grad)
    axis = _optional("repeat_interleave_backward: dim", dim, _native.PBK_FLATTEN)
    arguments = (call.context, grad, call.integers(repeats, "repeats"), input_shape, axis)
    (spec,) = _native.pbk_repeat_interleave_backward_infer(*arguments)
    _native.pbk_repeat_interleave_backward(*arguments, 0, call.output("out", spec, out))
    return call.results()[0]
