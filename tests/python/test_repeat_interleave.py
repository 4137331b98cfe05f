import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import pullback
from support import FLOATS, MOVABLE, TENSORS, assert_same_bits, assert_sum, shapes, to_numpy, wide


@st.composite
def cases(draw):
    """(tensors, shape, dim, the counts for PyTorch, the same in one of the forms that we take)"""
    tensors, shape = draw(TENSORS), draw(shapes(max_count=4000))
    dim = draw(st.none() | st.integers(-len(shape), len(shape) - 1)) if shape else None
    slices = math.prod(shape) if dim is None else shape[dim]
    counts_shape = draw(st.sampled_from([(slices,), (slices,), (), (1,)]))
    counts = np.asarray(tensors.rng.integers(0, draw(st.sampled_from([4, 2, 20])), counts_shape))
    form = draw(st.sampled_from(["int64", "int32", "list"]))
    repeats = counts.tolist() if form == "list" else tensors.holding(counts, form)
    return tensors, shape, dim, torch.from_numpy(counts), repeats


@given(cases(), st.sampled_from(MOVABLE), st.booleans())
def test_forward_moves_the_elements_that_pytorch_moves(case, dtype, give_size):
    tensors, shape, dim, counts, repeats = case
    x = tensors.input(shape, dtype)
    sources = torch.arange(math.prod(shape)).reshape(shape).repeat_interleave(counts, dim)
    result = pullback.repeat_interleave(
        x,
        repeats,
        dim,
        output_size=sources.shape[dim or 0] if give_size else None,
        out=tensors.maybe_output(sources.shape, dtype),
    )
    assert_same_bits(result, to_numpy(x).ravel()[sources.numpy()])


@given(cases(), st.sampled_from(FLOATS))
def test_backward_agrees_with_autograd(case, dtype):
    tensors, shape, dim, counts, repeats = case
    x = torch.zeros(shape, dtype=torch.float64, requires_grad=True)
    y = x.repeat_interleave(counts, dim)
    grad = tensors.input(y.shape, dtype)
    (expected,) = torch.autograd.grad(y, x, wide(grad), retain_graph=True)
    (magnitude,) = torch.autograd.grad(y, x, wide(grad).abs())
    out = tensors.maybe_output(shape, dtype)
    result = pullback.repeat_interleave_backward(grad, x.shape, repeats, dim, out=out)
    assert_sum(result, expected, magnitude, counts.numpy().max(initial=0), dtype)


def test_known_answer():
    grad = np.array([1.0, 2, 3, 4, 5])
    assert pullback.repeat_interleave_backward(grad, (3,), [2, 0, 3]).tolist() == [3, 0, 12]


@pytest.mark.parametrize("output_size", [4, 6, -1, -2])
@pytest.mark.parametrize("out", [None, np.zeros(5)])
def test_wrong_output_size_is_refused(output_size, out):
    with pytest.raises(pullback.ArgumentError, match="repeat_interleave: "):
        pullback.repeat_interleave(np.ones(2), [2, 3], output_size=output_size, out=out)
    assert out is None or not out.any()


def test_the_number_that_flattens_in_c_is_no_dim():
    with pytest.raises(pullback.ArgumentError, match="dim is -2147483648"):
        pullback.repeat_interleave(np.ones((2, 2)), 2, -(2**31))
