"""torch_npu's tensors, by its mock. test_npu.py runs this in a process of its own."""

import pytest
import stand_in
import torch
import torch_npu
from torch_npu import to_npu

import pullback

A = torch.arange(12.0).reshape(3, 4)
B = torch.arange(8.0).reshape(4, 2) - 3
GRAD = torch.arange(6.0).reshape(3, 2)


@pytest.fixture(autouse=True)
def fresh_streams():
    """Their memory is fresh too, so that no earlier result can pass for this test's."""
    for device in (0, 1):
        torch.npu.current_stream(device).synchronize()
        torch.npu.set_stream(torch_npu.Stream(device))


@pytest.mark.parametrize("device", [0, 1])
def test_a_call_joins_the_current_stream_and_waits_for_nothing(device):
    grad, a, b = (to_npu(tensor, device) for tensor in (GRAD, A, B))
    waits = stand_in.count(stand_in.SYNCHRONISATIONS)
    grad_a, grad_b = pullback.matmul_backward(grad, a, b.requires_grad_())
    assert stand_in.count(stand_in.SYNCHRONISATIONS) == waits
    assert stand_in.count(stand_in.QUEUED_WORK) >= 5
    assert (grad_a.device.type, grad_a.device.index) == ("npu", device)
    assert grad_a.cpu().equal(GRAD @ B.T) and grad_b.cpu().equal(A.T @ GRAD)


def test_memory_may_be_reused_as_soon_as_the_call_returns():
    product = pullback.matmul(to_npu(A), to_npu(B))
    free = torch.npu.current_stream(0).free_blocks
    assert len(free) == 2
    successors = [to_npu(A * 0), to_npu(A * 0)]
    assert product.cpu().equal(A @ B) and not successors[0].cpu().any()


def test_a_private_format_is_converted_as_an_input_and_refused_as_an_output():
    b = to_npu(B, format=torch_npu.FRACTAL_NZ)
    assert pullback.matmul(to_npu(A), b).cpu().equal(A @ B)
    with pytest.raises(pullback.ArgumentError, match="npu_format_cast"):
        pullback.matmul(to_npu(A), b, out=to_npu(GRAD, format=torch_npu.FRACTAL_NZ))


def test_out_is_added_to_and_its_version_rises():
    total = to_npu(B)
    version = total._version
    inputs = map(to_npu, (GRAD, A, B))
    pullback.matmul_backward(*inputs, (False, True), accumulate=True, out=(None, total))
    assert total._version > version and total.cpu().equal(B + A.T @ GRAD)


def test_a_result_has_the_dtype_and_strides_that_the_op_asks_for():
    x = torch.arange(48.0).reshape(2, 3, 2, 4).to(torch.bfloat16, memory_format=torch.channels_last)
    y = pullback.batch_norm_elemt(to_npu(x), None, None, *map(to_npu, torch.ones(2, 3)), 0.0)
    assert (y.dtype, y.stride()) == (x.dtype, x.stride()) and y.cpu().equal(x - 1)


def test_a_context_with_no_stream_follows_the_current_one():
    with pullback.Context(allow_fallback=False) as context:
        product = pullback.matmul(to_npu(A), to_npu(B), context=context)
        assert stand_in.count(stand_in.QUEUED_WORK) > 0
        assert product.cpu().equal(A @ B)


def test_a_context_on_another_stream_waits_before_and_after():
    with pullback.Context(npu_device=0, npu_stream=stand_in.create_stream(0)) as context:
        assert pullback.matmul(to_npu(A), to_npu(B), context=context).cpu().equal(A @ B)


def test_our_own_tensors_mix_with_them():
    assert pullback.matmul(to_npu(A), pullback.to_device(B, "npu")).cpu().equal(A @ B)
    product = pullback.matmul(pullback.to_device(A, "npu"), to_npu(B))
    assert torch.from_dlpack(pullback.to_device(product, "cpu")).equal(A @ B)
    assert torch.from_dlpack(pullback.to_device(to_npu(A), "cpu")).equal(A)


def test_many_streams_take_bounded_memory_and_every_call_is_counted():
    def run_on_new_streams(context):
        for _ in range(40):
            torch.npu.set_stream(torch_npu.Stream())
            grad = to_npu(torch.ones(3, 2))
            total = pullback.repeat_interleave_backward(grad, (2, 2), [2, 1], 0, context=context)
            assert total.cpu().tolist() == [[2, 2], [1, 1]]
        return stand_in.count(stand_in.LIVE_ALLOCATIONS)

    idle = stand_in.count(stand_in.LIVE_ALLOCATIONS)
    with pullback.Context() as context:
        assert idle < run_on_new_streams(context) == run_on_new_streams(context)
        assert sum(context.npu_calls().values()) == 80
    assert stand_in.count(stand_in.LIVE_ALLOCATIONS) == idle
