"""More than 2^31 elements through each op but the LSTM. Run by hand: pytest -m huge

It needs 13 GiB of memory. Values are small integers, so sums are exact, and rows repeat with a
period that divides no power of two, so an index that wrapped would read the wrong one.
"""

import pytest
import torch

import pullback

pytestmark = pytest.mark.huge

PERIOD, COLUMNS = 251, 64
CYCLES = 2**31 // (PERIOD * COLUMNS) + 100
ROWS = CYCLES * PERIOD


def pattern(seed, dtype=torch.bfloat16, rows=PERIOD):
    generator = torch.Generator().manual_seed(seed)
    return torch.randint(-2, 3, (rows, COLUMNS), generator=generator).to(dtype)


def tiled(cycle):
    huge = cycle.repeat(CYCLES, 1)
    assert huge.numel() > 2**31
    return huge


def assert_tiled(actual, cycle, tolerance=0.0):
    """Its first cycle is `cycle`, and all the others are that one."""
    cycles = actual.view(CYCLES, *cycle.shape)
    torch.testing.assert_close(cycles[0].double(), cycle.double(), rtol=tolerance, atol=tolerance)
    bits = cycles.view(CYCLES, -1).view(torch.uint8)
    assert all((part.numpy() == bits[0].numpy()).all() for part in bits.split(256))


def test_matmul():
    a, b, grad = pattern(0), pattern(1, rows=COLUMNS), pattern(2)
    huge_a = tiled(a)
    assert_tiled(pullback.matmul(huge_a, b), a.double() @ b.double())

    # Only the rows past 2^31 elements reach grad_b, which keeps its sums exact too.
    huge_grad = tiled(grad)
    grad_a, _ = pullback.matmul_backward(huge_grad, huge_a, b, (True, False))
    assert_tiled(grad_a, grad.double() @ b.double().T)
    del grad_a
    huge_grad[: -99 * PERIOD] = 0
    out = (None, torch.empty(COLUMNS, COLUMNS))
    _, grad_b = pullback.matmul_backward(huge_grad, huge_a, b, (False, True), out=out)
    assert torch.equal(grad_b, 99 * a.float().T @ grad.float())


@pytest.mark.parametrize("per_row", [False, True])
def test_repeat_interleave(per_row):
    x, grad = pattern(0, torch.int8), pattern(1, rows=2 * PERIOD)
    counts = torch.tensor([2] + [1, 3, 0, 4, 2] * 50) if per_row else torch.tensor(2)
    repeats = counts.repeat(CYCLES) if per_row else 2
    assert_tiled(pullback.repeat_interleave(tiled(x), repeats, 0), x.repeat_interleave(counts, 0))

    sources = torch.arange(PERIOD).repeat_interleave(counts)
    expected = torch.zeros(PERIOD, COLUMNS).index_add_(0, sources, grad.float())
    grad_x = pullback.repeat_interleave_backward(tiled(grad), (ROWS, COLUMNS), repeats, 0)
    assert_tiled(grad_x, expected)


def test_repeat_interleave_along_one_huge_axis():
    x = pattern(0, torch.int8)
    assert_tiled(pullback.repeat_interleave(tiled(x), 2), x.repeat_interleave(2))
    grad = pattern(1)
    grad_x = pullback.repeat_interleave_backward(tiled(grad).ravel(), (ROWS, COLUMNS // 2), 2)
    assert_tiled(grad_x, grad.view(-1, 2).sum(1))


@pytest.mark.parametrize("transpose_first", [True, False])
def test_confusion_transpose(transpose_first):
    x = pattern(0, torch.int8)
    shape = (COLUMNS, ROWS) if transpose_first else (ROWS, COLUMNS)
    y = pullback.confusion_transpose(tiled(x), (1, 0), shape, transpose_first)
    for column in range(COLUMNS):
        assert_tiled(y[column], x[:, column])
    assert_tiled(
        pullback.confusion_transpose_backward(y, (1, 0), (ROWS, COLUMNS), transpose_first), x
    )


@pytest.mark.parametrize("channels", [(COLUMNS,), (1, COLUMNS)], ids=["last", "one"])
def test_batch_norm(channels):
    x, grad = (pattern(seed).view(PERIOD, *channels) for seed in (0, 1))
    huge_x, huge_grad = (tiled(pattern(seed)).view(ROWS, *channels) for seed in (0, 1))
    counts = [huge_x.numel() // channels[0]]
    wide_x = x.double().requires_grad_()
    weight, bias = (torch.full(channels[:1], v).double().requires_grad_() for v in (1.0, 0.0))
    y = torch.nn.functional.batch_norm(wide_x, None, None, weight, bias, True, eps=1e-5)
    y.backward(grad.double())

    stats = pullback.batch_norm_stats(huge_x, 1e-5)
    stats = pullback.batch_norm_gather_stats_with_counts(
        None, *stats, None, None, 0.1, 1e-5, counts
    )
    assert_tiled(pullback.batch_norm_elemt(huge_x, None, None, *stats, 1e-5), y.detach(), 2**-8)
    sums = pullback.batch_norm_backward_reduce(huge_grad, huge_x, *stats, None, True, True, True)
    for total, parameter in zip(sums[2:], (weight, bias), strict=True):
        torch.testing.assert_close(total.double() / CYCLES, parameter.grad, rtol=1e-5, atol=1e-4)
    grad_x = pullback.batch_norm_backward_elemt(huge_grad, huge_x, *stats, None, *sums[:2], counts)
    assert_tiled(grad_x, wide_x.grad, 2**-8)
