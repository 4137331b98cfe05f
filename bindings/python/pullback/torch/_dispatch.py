"""What the ops share in their dealings with autocast and autograd."""

from typing import Any, NoReturn

import torch
from torch import Tensor
from torch._library.custom_ops import CustomOpDef
from torch._ops import OpOverload
from torch.autograd.forward_ad import unpack_dual


def autocast(tensor: Tensor) -> Tensor:
    """`tensor` as autocast would hand it to a matrix product."""
    device = tensor.device.type
    eligible = tensor.is_floating_point() and tensor.dtype != torch.float64 and device != "meta"
    if eligible and torch.is_autocast_enabled(device):
        return tensor.to(torch.get_autocast_dtype(device))
    return tensor


def or_empty(result: Tensor | None, like: Tensor) -> Tensor:
    """An op cannot return None, so a result that nobody asked for has no elements instead."""
    return like.new_empty(0) if result is None else result


def refuse_tangents(name: str, *tensors: Tensor | None) -> None:
    """A torch.library op would drop them without a word."""
    if any(tensor is not None and unpack_dual(tensor).tangent is not None for tensor in tensors):
        raise NotImplementedError(f"pullback.torch.{name} has no forward-mode derivative")


def refuse_second_derivative(backward_op: CustomOpDef | OpOverload, module: str) -> None:
    def refuse(ctx: Any, *grads: Any) -> NoReturn:
        raise RuntimeError(
            f"pullback.torch.{module} has no second derivative; use torch.nn's module for that"
        )

    torch.library.register_autograd(backward_op, refuse)
