"""confusion_transpose. Its derivative is the same op, with its two steps undone in reverse."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

import pullback

from ._context import context
from ._dispatch import refuse_tangents


def confusion_transpose(
    x: Tensor, perm: Sequence[int], shape: Sequence[int], transpose_first: bool
) -> Tensor:
    """A contiguous copy of `x.permute(perm).reshape(shape)` or of `x.reshape(shape).permute(perm)`.

    The first if `transpose_first`. Axes may be negative, and one size may be -1.
    """
    refuse_tangents("confusion_transpose", x)
    y: Tensor = _forward(x, list(perm), list(shape), transpose_first)
    return y


@torch.library.custom_op("pullback::confusion_transpose", mutates_args=())
def _forward(x: Tensor, perm: list[int], shape: list[int], transpose_first: bool) -> Tensor:
    y: Tensor = pullback.confusion_transpose(x, perm, shape, transpose_first, context=context())
    return y


@_forward.register_fake
def _(x: Tensor, perm: list[int], shape: list[int], transpose_first: bool) -> Tensor:
    reshaped = x.new_empty(x.numel()).view(shape)
    return x.new_empty(reshaped.shape if transpose_first else reshaped.permute(perm).shape)


def _save_inverse(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, perm, _, transpose_first = inputs
    inverse = sorted(range(len(perm)), key=lambda axis: perm[axis] % len(perm))
    shape = [x.shape[axis] for axis in perm] if transpose_first else list(x.shape)
    ctx.inverse = inverse, shape, not transpose_first


def _differentiate(ctx: Any, grad: Tensor) -> tuple[Any, ...]:
    return _forward(grad, *ctx.inverse), None, None, None


_forward.register_autograd(_differentiate, setup_context=_save_inverse)
