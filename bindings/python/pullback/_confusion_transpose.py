"""A permutation and a reshape in one pass, and its gradient."""

from . import _native
from ._call import Call
from ._context import Context
from ._types import Array, Shape, TensorLike


def confusion_transpose(
    x: TensorLike,
    perm: Shape,
    shape: Shape,
    transpose_first: bool,
    *,
    out: TensorLike | None = None,
    context: Context | None = None,
) -> Array:
    """Returns a copy of `x.permute(perm).reshape(shape)` or of `x.reshape(shape).permute(perm)`.

    The first if `transpose_first`. Axes may be negative, one size may be -1, and `x` has any
    whole-byte dtype.
    """
    call = Call("confusion_transpose", context, x)
    arguments = (call.context, x, perm, shape, bool(transpose_first))
    (spec,) = _native.pbk_confusion_transpose_infer(*arguments)
    _native.pbk_confusion_transpose(*arguments, 0, call.output("out", spec, out))
    return call.results()[0]


def confusion_transpose_backward(
    grad: TensorLike,
    perm: Shape,
    input_shape: Shape,
    transpose_first: bool,
    *,
    out: TensorLike | None = None,
    context: Context | None = None,
) -> Array:
    """Returns the gradient of `x`, by the inverse movement.

    `input_shape` is the shape of the forward's `x`. `perm` and `transpose_first` are the forward's
    own, whereas torch_npu's backward takes the flag negated.
    """
    call = Call("confusion_transpose_backward", context, grad)
    arguments = (call.context, grad, perm, input_shape, bool(transpose_first))
    (spec,) = _native.pbk_confusion_transpose_backward_infer(*arguments)
    _native.pbk_confusion_transpose_backward(*arguments, 0, call.output("out", spec, out))
    return call.results()[0]
