"""pullback.Tensor and Context on the stand-in. test_npu.py runs this in a process of its own."""

import concurrent.futures

import numpy as np
import pytest
import stand_in

import pullback

A = np.arange(12, dtype="float32").reshape(3, 4)
B = np.arange(8, dtype="float32").reshape(4, 2) - 3


def on_npu(*arrays, device="npu", context=None):
    return [pullback.to_device(array, device, context=context) for array in arrays]


def fetch(tensor):
    return np.asarray(pullback.to_device(tensor, "cpu"))


def test_npus_are_listed():
    assert pullback.npus() == [
        pullback.Npu(f"npu:{index}", "Ascend910B4", "9.1.0") for index in (0, 1)
    ]


@pytest.mark.parametrize("array", [A, A.T[::-1], A[:0], A[0, 0, ...], A.astype("int8"), A > 3])
def test_a_tensor_survives_a_tour_of_the_devices(array):
    tensor = array
    for device in ("npu:0", "npu:0", "npu:1", "cpu", "cpu"):
        tensor = pullback.to_device(tensor, device)
        assert tensor.device == device
    np.testing.assert_array_equal(np.asarray(tensor), array, strict=True)


@pytest.mark.parametrize("device", ["npu:0", "npu:1"])
def test_an_op_only_queues_its_work_on_the_device_of_its_tensors(device):
    a, b = on_npu(A, B, device=device)
    waits = stand_in.count(stand_in.SYNCHRONISATIONS)
    product = pullback.matmul(a, b)
    assert stand_in.count(stand_in.SYNCHRONISATIONS) == waits
    assert stand_in.count(stand_in.QUEUED_WORK) > 0
    assert repr(product) == f"<pullback.Tensor float32 [3, 2] on {device}>"
    pullback.synchronize()
    assert stand_in.count(stand_in.QUEUED_WORK) == 0
    np.testing.assert_array_equal(fetch(product), A @ B)


def test_temporaries_outlive_the_queued_work():
    result = pullback.repeat_interleave(pullback.matmul(*on_npu(A, B)), [2, 0, 1], 0)
    np.testing.assert_array_equal(fetch(result), np.repeat(A @ B, [2, 0, 1], 0))


def test_an_export_waits_and_may_copy_to_the_host():
    a, b = on_npu(A, B)
    product = pullback.matmul(a, b)
    assert product.__dlpack_device__() == (12, 0)
    product.__dlpack__()
    assert stand_in.count(stand_in.QUEUED_WORK) == 0
    np.testing.assert_array_equal(np.from_dlpack(product, device="cpu"), A @ B)
    with pytest.raises(BufferError):
        np.from_dlpack(product, device="cpu", copy=False)
    with pytest.raises(pullback.ArgumentError, match="to_device"):
        np.asarray(product)


def test_a_tensor_passes_between_contexts_in_order():
    a, b, out = on_npu(A, B, np.zeros((3, 2), "float32"))
    with pullback.Context() as other:
        assert pullback.matmul(a, b, out=out, context=other) is out
        np.testing.assert_array_equal(fetch(out), A @ B)
        result = pullback.repeat_interleave(out, 2, 0, context=other)
    np.testing.assert_array_equal(fetch(result), np.repeat(A @ B, 2, 0))


def test_a_call_on_an_unknown_producer_ends_before_it_lets_go():
    class Foreign:
        def __init__(self, tensor):
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

    a, b = map(Foreign, on_npu(A, B, device="npu:1"))
    product = pullback.matmul(a, b)
    assert stand_in.count(stand_in.QUEUED_WORK) == 0
    np.testing.assert_array_equal(fetch(product), A @ B)


def test_work_goes_on_a_borrowed_stream():
    stream = stand_in.create_stream(1)
    with pullback.Context(npu_device=1, npu_stream=stream) as context:
        a, b = on_npu(A, B, device="npu:1", context=context)
        product = pullback.matmul(a, b, context=context)
        assert stand_in.count(stand_in.QUEUED_WORK) > 0
        stand_in.drain_stream(stream)
        assert stand_in.count(stand_in.QUEUED_WORK) == 0
        np.testing.assert_array_equal(fetch(product), A @ B)


def test_round_trips_are_counted_or_forbidden():
    a, b = on_npu(A.astype("float64"), B.astype("float64"))
    with pullback.Context() as context:
        np.testing.assert_array_equal(fetch(pullback.matmul(a, b, context=context)), A @ B)
        assert context.npu_calls() == {"dedicated": 0, "composed": 0, "round_trip": 1}
    with pullback.Context(allow_fallback=False) as context:
        with pytest.raises(pullback.UnsupportedError, match="float64"):
            pullback.matmul(a, b, context=context)
        pullback.matmul(*on_npu(A, B), context=context)
        assert context.npu_calls() == {"dedicated": 1, "composed": 0, "round_trip": 0}


def test_a_fault_in_a_kernel_is_raised_by_synchronize():
    a, b = on_npu(A, B)
    pullback.synchronize()
    product = pullback.matmul(a, b)
    stand_in.fail_next_kernel()
    with pytest.raises(pullback.DeviceError, match="507015"):
        pullback.synchronize()
    del product


@pytest.mark.parametrize("cell", ["lstm", "gru", "rnn"])
def test_a_cell_is_initialised_and_run_with_lengths_on_the_device(cell):
    init, forward = getattr(pullback, f"{cell}_init"), getattr(pullback, cell)
    expected = init(4, 2, seed=1)
    params = on_npu(*(np.zeros(param.shape, "float32") for param in expected), device="npu:1")
    init(4, 2, seed=1, out=params)
    x, lengths = A.reshape(3, 1, 4) / 12, np.array([2])
    x_there, lengths_there = on_npu(x, lengths, device="npu:1")
    y = forward(x_there, None, params, lengths=lengths_there)[0]
    np.testing.assert_allclose(fetch(y), forward(x, None, expected, lengths=[2])[0], 1e-5)


def test_threads_share_the_default_context():
    def product(scale):
        return fetch(pullback.matmul(*on_npu(A * scale, B, device=f"npu:{scale % 2}")))

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for scale, result in enumerate(pool.map(product, range(40))):
            np.testing.assert_array_equal(result, A * scale @ B)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pullback.to_device(A, "cuda"), "expected 'cpu', 'npu' or 'npu:N'"),
        (lambda: pullback.to_device(A, "npu:2"), "there is no NPU 2"),
        (lambda: pullback.to_device([1], "npu"), "tensor has type list"),
        (lambda: pullback.matmul(*on_npu(A), B), "b is on"),
        (lambda: pullback.matmul(A, *on_npu(B)), "b is on"),
        (lambda: on_npu(A, context=pullback.Context(npu_device=1)), "the context's NPU 1"),
        (lambda: pullback.Context(npu_stream=64), "npu_stream needs npu_device="),
        (lambda: pullback.Context(npu_device=-1), "npu_device"),
        (lambda: pullback.Context(allow_fallback="forbid"), "expected True or False"),
    ],
)
def test_a_refusal_names_its_cause(call, message):
    with pytest.raises(pullback.Error, match=message):
        call()
