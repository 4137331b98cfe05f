"""NumPy, with the gradients written out. It has no LSTM, and no fast 16-bit arithmetic."""

import numpy as np

from ..arrays import Array, Shape
from ..timing import Call
from ..workloads import Matmul, Memcpy, Norm, Repeat, Transpose

VERSION = np.__version__


def from_numpy(array: Array) -> Array:
    return array


to_numpy = from_numpy


def _sum_to(shape: Shape, array: Array) -> Array:
    padded = (1,) * (array.ndim - len(shape)) + shape
    axes = tuple(axis for axis, size in enumerate(padded) if size != array.shape[axis])
    return array.sum(axes).reshape(shape) if axes else array


def matmul_backward(w: Matmul, grad: Array, a: Array, b: Array) -> Call | None:
    if w.dtype != "float32":
        return None
    if b.ndim > 2:
        return lambda: [_sum_to(w.a, grad @ b.mT), _sum_to(w.b, a.mT @ grad)]
    # With the batch folded into the rows, each gradient is a single product.
    a, b = a.reshape(-1, len(b)), b.reshape(len(b), -1)
    grad = grad.reshape(len(a), -1)
    return lambda: [np.dot(grad, b.T).reshape(w.a), np.dot(a.T, grad).reshape(w.b)]


def repeat_interleave_backward(w: Repeat, grad: Array) -> Call | None:
    if w.dtype != "float32" or w.ragged:  # add.reduceat cannot sum a run of length 0.
        return None
    before = w.input[: w.axis + 1]
    runs = grad.reshape(np.prod(before), w.repeats, -1)
    return lambda: [np.einsum("irj->ij", runs).reshape(w.input)]


def confusion_transpose_backward(w: Transpose, grad: Array) -> Call:
    inverse = w.inverse_perm
    return lambda: [grad.transpose(inverse).copy().reshape(w.input)]


def batch_norm_backward_reduce(w: Norm, grad: Array, x: Array, *per_channel: Array) -> Call | None:
    if w.dtype != "float32":
        return None
    mean, invstd, _, _ = per_channel
    axes = list(range(x.ndim))

    def call() -> list[Array]:
        sum_dy = np.einsum(grad, axes, [1])
        return [(np.einsum(grad, axes, x, axes, [1]) - mean * sum_dy) * invstd, sum_dy]

    return call


def memcpy(w: Memcpy, source: Array) -> Call:
    return lambda: [source.copy()]
