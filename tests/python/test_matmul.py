import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import pullback
from support import COMPLEX, FLOATS, SIZES, TENSORS, Tensors, assert_same_bits, assert_sum, wide


@st.composite
def operand_shapes(draw):
    m, k, n = draw(SIZES), draw(SIZES), draw(SIZES)
    batch = draw(st.lists(st.sampled_from([2, 3, 1, 2, 3, 0]), max_size=3))

    def operand(matrix):
        rank = draw(st.integers(1, len(batch) + 2))
        if rank == 1:
            return (k,)
        own = batch[len(batch) + 2 - rank :]
        return (*(draw(st.sampled_from([size, size, 1])) for size in own), *matrix)

    return operand((m, k)), operand((k, n))


def autograd(a, b, grad):
    """The product and both gradients."""
    a, b = a.requires_grad_(), b.requires_grad_()
    product = a @ b
    return product.detach(), *torch.autograd.grad(product, (a, b), grad)


@given(TENSORS, operand_shapes(), st.sampled_from(FLOATS + COMPLEX), st.data())
def test_agrees_with_autograd(tensors, shapes, dtype, data):
    operands = a, b = [tensors.input(shape, dtype) for shape in shapes]
    shape = (wide(a) @ wide(b)).shape
    grad = tensors.input(shape, dtype)
    product, *gradients = autograd(wide(a), wide(b), wide(grad))
    product_size, *sizes = autograd(wide(a).abs(), wide(b).abs(), wide(grad).abs())
    depth = shapes[0][-1]

    result = pullback.matmul(a, b, out=tensors.maybe_output(shape, dtype))
    assert type(result) is type(a)
    assert_sum(result, product, product_size, depth, dtype)

    mask = data.draw(st.sampled_from([(True, True), (True, False), (False, True), (False, False)]))
    accumulate = data.draw(st.booleans())
    out, out_dtype = None, dtype
    if accumulate:
        out_dtype = data.draw(st.sampled_from([dtype, "float32"])) if "float16" in dtype else dtype
        out = [tensors.holding(tensors.rng.standard_normal(s), out_dtype) for s in shapes]
        gradients = [gradient + wide(start) for gradient, start in zip(gradients, out, strict=True)]
        sizes = [size + wide(start).abs() for size, start in zip(sizes, out, strict=True)]
    results = pullback.matmul_backward(grad, a, b, mask, accumulate=accumulate, out=out)
    for side in (0, 1):
        if mask[side]:
            terms = math.prod(shape) * depth // max(math.prod(operands[side].shape), 1)
            assert_sum(results[side], gradients[side], sizes[side], terms, out_dtype)
        else:
            assert results[side] is None


@pytest.mark.parametrize("seed", range(6))
def test_products_past_the_cache_blocks_agree_with_autograd_at_any_thread_count(seed):
    tensors = Tensors(seed, "torch")
    m, k, n = tensors.rng.integers(100, 600, 3)
    a, b, grad = (tensors.input(shape, "float32") for shape in ((2, m, k), (k, n), (2, m, n)))
    _, *gradients = autograd(wide(a), wide(b), wide(grad))
    _, *sizes = autograd(wide(a).abs(), wide(b).abs(), wide(grad).abs())
    results = pullback.matmul_backward(grad, a, b, context=pullback.Context(1))
    threaded = pullback.matmul_backward(grad, a, b, context=pullback.Context(3))
    for side, terms in enumerate((n, 2 * m)):
        assert_sum(results[side], gradients[side], sizes[side], terms, "float32")
        assert_same_bits(threaded[side], results[side])


def test_known_answer():
    a, b = np.array([1.0, 2]), np.array([[1.0, 2, 3], [4, 5, 6]])
    grad_a, grad_b = pullback.matmul_backward(np.ones(3), a, b)
    assert grad_a.tolist() == [6, 15]
    assert grad_b.tolist() == [[1, 1, 1], [2, 2, 2]]


def test_no_incoming_gradient_gives_none():
    assert pullback.matmul_backward(None, np.ones((2, 2)), np.ones((2, 2))) == (None, None)


def test_masked_output_is_left_alone():
    a, out = np.ones((2, 2)), (np.zeros((2, 2)), np.zeros((2, 2)))
    grad_a, grad_b = pullback.matmul_backward(a, a, a, (False, True), out=out)
    assert grad_a is None and not out[0].any()
    assert grad_b is out[1] and (grad_b == 2).all()
