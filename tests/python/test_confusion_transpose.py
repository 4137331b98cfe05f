import math

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

import pullback
from support import MOVABLE, TENSORS, assert_same_bits, shapes, to_numpy


@st.composite
def regrouped(draw, factors):
    """A shape with as many elements as `factors`, whose axes need not line up with them."""
    shape = []
    for factor in draw(st.just(factors) | st.permutations(factors)):
        if shape and draw(st.booleans()):
            shape[-1] *= factor
        else:
            shape.append(factor)
    return shape


@given(TENSORS, shapes(max_rank=6), st.sampled_from(MOVABLE), st.booleans(), st.data())
def test_moves_the_elements_that_pytorch_and_autograd_move(tensors, factors, dtype, first, data):
    input_shape, shape = data.draw(regrouped(factors)), data.draw(regrouped(factors))
    rank, count = len(input_shape if first else shape), math.prod(factors)
    perm = [
        axis - rank * data.draw(st.booleans()) for axis in data.draw(st.permutations(range(rank)))
    ]
    if shape and count and data.draw(st.booleans()):
        shape[data.draw(st.integers(0, len(shape) - 1))] = -1

    places = torch.arange(count, dtype=torch.float64)
    x_places = places.reshape(input_shape).requires_grad_()
    moved = (
        x_places.permute(perm).reshape(shape) if first else x_places.reshape(shape).permute(perm)
    )
    (moved_back,) = torch.autograd.grad(moved, x_places, places.reshape(moved.shape))

    x, out = tensors.input(input_shape, dtype), tensors.maybe_output(moved.shape, dtype)
    y = pullback.confusion_transpose(x, perm, shape, first, out=out)
    assert_same_bits(y, to_numpy(x).ravel()[moved.long().numpy()])

    grad, out = tensors.input(moved.shape, dtype), tensors.maybe_output(input_shape, dtype)
    grad_x = pullback.confusion_transpose_backward(grad, perm, input_shape, first, out=out)
    assert_same_bits(grad_x, to_numpy(grad).ravel()[moved_back.long().numpy()])


def test_known_answer():
    y = pullback.confusion_transpose(np.arange(12).reshape(2, 2, 3), (2, 0, 1), (-1,), True)
    assert y.tolist() == [0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11]
