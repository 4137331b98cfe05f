"""The matrix product and its gradients."""

from collections.abc import Sequence

from . import _native
from ._call import Call
from ._context import Context
from ._types import Array, TensorLike


def matmul(
    a: TensorLike, b: TensorLike, *, out: TensorLike | None = None, context: Context | None = None
) -> Array:
    """Returns `a @ b` by NumPy's rules: operands may be 1-D, and batch axes broadcast.

    Both have one dtype: float16, bfloat16, float32, float64, complex64 or complex128.
    """
    call = Call("matmul", context, a)
    (spec,) = _native.pbk_matmul_infer(call.context, a, b)
    _native.pbk_matmul(call.context, a, b, 0, call.output("out", spec, out))
    return call.results()[0]


def matmul_backward(
    grad: TensorLike | None,
    a: TensorLike,
    b: TensorLike,
    mask: Sequence[bool] = (True, True),
    *,
    accumulate: bool = False,
    out: Sequence[TensorLike | None] | None = None,
    context: Context | None = None,
) -> tuple[Array, Array]:
    """Returns `(grad_a, grad_b)`, the gradients of `a @ b`, each in its operand's shape.

    Args:
        grad: The gradient of the product. If it is None, so are both results.
        mask: Which of the two to compute. The other is None.
        accumulate: Add to what `out` holds, instead of overwriting it.
        out: `(grad_a, grad_b)` to write into. For 16-bit inputs they may be float32.
    """
    call = Call("matmul_backward", context, grad)
    want_a, want_b = call.items(mask, "mask", 2)
    out_a, out_b = call.items(out, "out", 2)
    if grad is None:
        return None, None
    spec_a, spec_b = _native.pbk_matmul_backward_infer(call.context, grad, a, b)
    grad_a = call.output("grad_a", spec_a, out_a, want_a, accumulate)
    grad_b = call.output("grad_b", spec_b, out_b, want_b, accumulate)
    flags = _native.PBK_ACCUMULATE if accumulate else 0
    _native.pbk_matmul_backward(call.context, grad, a, b, flags, grad_a, grad_b)
    grad_a, grad_b = call.results()
    return grad_a, grad_b
