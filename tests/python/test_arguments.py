"""Numbers, lists and compound arguments: the forms that are taken, and the messages for others."""

import importlib
import pickle

import numpy as np
import pytest
import torch

import pullback

X = np.arange(6.0).reshape(2, 3)
SQUARE = np.ones((2, 2))
STEPS = np.ones((2, 2, 1))
PARAMS = [np.ones((4, 1))] * 2


@pytest.mark.parametrize(
    "shape",
    [
        [3, 2],
        torch.Size([3, 2]),
        np.array([3, 2]),
        torch.tensor([3, 2]),
        (np.uint8(3), np.int32(2)),
    ],
)
def test_shapes_come_in_any_sequence_of_integers(shape):
    y = pullback.confusion_transpose(X, np.array([1, 0]), shape, np.True_)
    assert np.array_equal(y, X.T)


@pytest.mark.parametrize(
    "repeats",
    [2, np.int32(2), np.array(2), torch.tensor([2]), [2], (2, 2), [np.int64(2), torch.tensor(2)]],
)
def test_repeats_come_as_numbers_lists_or_tensors(repeats):
    y = pullback.repeat_interleave(X, repeats, np.int64(0), output_size=np.int16(4))
    assert np.array_equal(y, X.repeat(2, 0))


@pytest.mark.parametrize("counts", [[1, 3], [1.0, 3.0], range(1, 4, 2), torch.tensor([1.0, 3.0])])
def test_counts_come_as_any_whole_numbers(counts):
    means = np.array([[0.0], [4.0]])
    mean, _ = pullback.batch_norm_gather_stats_with_counts(
        None, means, np.ones((2, 1)), None, None, np.float32(0.5), 0, counts
    )
    assert mean.tolist() == [3]


RESETS = np.array([[False, False], [True, False]])


@pytest.mark.parametrize(
    "resets", [RESETS.tolist(), [[0, 0], [1, 0]], list(RESETS), list(torch.from_numpy(RESETS))]
)
def test_resets_come_as_rows_of_any_kind(resets):
    y, *_ = pullback.lstm(STEPS, None, PARAMS, resets=resets)
    assert y[1, 0] == y[0, 0] != y[1, 1]


def lstm(**options):
    return pullback.lstm(STEPS, None, PARAMS, **options)


# Each would be a good argument if it wrapped around.
OUT_OF_RANGE = {
    "repeat_interleave: dim": lambda: pullback.repeat_interleave(X, 2, 2**32),
    "repeat_interleave: repeats": lambda: pullback.repeat_interleave(X, 2**64 + 2),
    "repeat_interleave: output_size": lambda: pullback.repeat_interleave(
        X, 1, output_size=2**64 + 6
    ),
    r"repeat_interleave_backward: input_shape\[1\]": (
        lambda: pullback.repeat_interleave_backward(X, (2, 2**64 + 3), 1, 0)
    ),
    r"confusion_transpose: shape\[0\]": (
        lambda: pullback.confusion_transpose(X, (0, 1), [np.uint64(2**64 - 1)], True)
    ),
    r"confusion_transpose: perm\[0\]": (
        lambda: pullback.confusion_transpose(X, (2**20000, 1), [6], True)
    ),
    "lstm: num_layers": lambda: lstm(num_layers=2**32 + 1),
    "lstm: seed": lambda: lstm(seed=2**64),
    "lstm: lengths": lambda: lstm(lengths=[1, 2**64 + 1]),
    "lstm_init: seed": lambda: pullback.lstm_init(1, 1, seed=-1),
    "lstm_init: hidden_size": lambda: pullback.lstm_init(1, 2**64 + 1),
    "dropout: seed": lambda: pullback.dropout(X, 0.5, seed=2**64),
    "uniform: seed": lambda: pullback.uniform(1, seed=-1),
    "embedding_backward: padding_idx": (
        lambda: pullback.embedding_backward(X, np.arange(2), 2, padding_idx=2**63)
    ),
    "context_create: threads": lambda: pullback.Context(2**32 + 1),
}

MALFORMED = {
    "matmul: b ": lambda: pullback.matmul(X, None),
    r"matmul: .*\[2, 3\]": lambda: pullback.matmul(X, X),
    "matmul: .*int64": lambda: pullback.matmul(np.arange(2), np.arange(2)),
    "matmul: out has type tuple": lambda: pullback.matmul(SQUARE, SQUARE, out=(SQUARE,)),
    "matmul: out .*overlap": lambda: pullback.matmul(SQUARE, SQUARE, out=SQUARE),
    "matmul: context has type int": lambda: pullback.matmul(SQUARE, SQUARE, context=2),
    "mask has 1 items": lambda: pullback.matmul_backward(SQUARE, SQUARE, SQUARE, (True,)),
    "out has type ndarray": lambda: pullback.matmul_backward(SQUARE, SQUARE, SQUARE, out=SQUARE),
    "accumulate needs an out= for grad_a": (
        lambda: pullback.matmul_backward(SQUARE, SQUARE, SQUARE, accumulate=True)
    ),
    r"repeats holds 1\.5": lambda: pullback.repeat_interleave(X, [1.5, 2], 0),
    "repeats holds '2'": lambda: pullback.repeat_interleave(X, "2"),
    "repeats holds nan": lambda: pullback.repeat_interleave(X, float("nan")),
    "repeats holds None": lambda: pullback.repeat_interleave(X, [1, None], 0),
    r"dim is 0\.0, expected an integer": lambda: pullback.repeat_interleave(X, 2, 0.0),
    "shape is 6.0, expected a sequence": lambda: pullback.confusion_transpose(X, (0, 1), 6.0, True),
    "perm is .*expected a sequence": lambda: pullback.confusion_transpose(X, {0, 1}, [6], True),
    "eps is '%s%n', expected a number": lambda: pullback.batch_norm_stats(X, "%s%n"),
    "resets is ragged": lambda: lstm(resets=[[0, 0], [1]]),
    r"resets is \[1, 2\], expected \[2, 1\]: .*batch_first": (
        lambda: pullback.lstm(STEPS[:1], None, PARAMS, batch_first=True, resets=[[0, 0]])
    ),
    "x has 3 features": lambda: pullback.lstm(X[None], None, PARAMS),
    "float32, the dtype of x": lambda: pullback.lstm(STEPS.astype("float32"), None, PARAMS),
    "num_layers is 1 and bidirectional is off": lambda: pullback.lstm(STEPS, None, PARAMS * 2),
    "hx has type ndarray": lambda: pullback.lstm(STEPS, STEPS, PARAMS),
    "params has type ndarray": lambda: pullback.lstm(STEPS, None, STEPS),
    r"params\[1\] has type str": lambda: pullback.lstm(STEPS, None, [PARAMS[0], "w_hh"]),
    "dtype is float,": lambda: pullback.lstm_init(1, 1, dtype=float),
    "kind is 'ReLU', expected one of 'relu', ": lambda: pullback.activation(X, "ReLU"),
    "reduction is None, expected one of": lambda: pullback.mse_loss(X, X, reduction=None),
    "b is '2', expected a tensor or a number": lambda: pullback.add(X, "2"),
    "b is 1000.*expected a tensor or a number": lambda: pullback.add(X, 10**400),
    "cast: dtype is f4,": lambda: pullback.cast(X, "f4"),
    "betas is .*expected a pair": lambda: pullback.adam_step([], [], [], [], 1, betas=(0.9,)),
    r"betas\[1\] is None": lambda: pullback.adam_step([], [], [], [], 1, betas=(0.9, None)),
    "grads has type ndarray, expected a list": lambda: pullback.clip_grad_norm(X, 1.0),
    r"grads\[0\] is read-only": lambda: pullback.clip_grad_norm([np.broadcast_to(X, X.shape)], 1.0),
    "threads is 0": lambda: pullback.set_num_threads(0),
    "threads is -1": lambda: pullback.set_num_threads(-1),
}


@pytest.mark.parametrize(("argument", "call"), OUT_OF_RANGE.items(), ids=OUT_OF_RANGE)
def test_integers_never_wrap(argument, call):
    with pytest.raises(pullback.ArgumentError, match=rf"^{argument} .*2\^(31|63|64)\)"):
        call()


@pytest.mark.parametrize(("message", "call"), MALFORMED.items(), ids=MALFORMED)
def test_a_bad_argument_is_named_in_a_value_error(message, call):
    with pytest.raises(pullback.Error, match=message) as caught:
        call()
    assert isinstance(caught.value, ValueError)


def test_a_result_too_large_is_a_memory_error():
    with pytest.raises(pullback.Error) as caught:
        pullback.repeat_interleave(np.ones(1), 2**57)
    assert isinstance(caught.value, MemoryError) and not isinstance(caught.value, ValueError)
    assert (
        str(caught.value) == f"repeat_interleave: out of memory: could not allocate {2**60} bytes"
    )


@pytest.mark.parametrize("framework", ["numpy", "jax.numpy"])
def test_an_empty_result_that_its_framework_cannot_hold_is_our_error(framework):
    x = importlib.import_module(framework).ones((3, 0), "float32")
    message = rf"^repeat_interleave: the result is \[{3 * 2**60}, 0\]"
    with pytest.raises(pullback.UnsupportedError, match=message):
        pullback.repeat_interleave(x, 2**60, 0)


@pytest.mark.parametrize("x", [np.ones((1, 1, 2)), [1.0]], ids=["wrong size", "no tensor"])
def test_lstm_backward_from_gates_reports_under_its_own_name(x):
    one, params = np.ones((1, 1, 1)), [np.ones((4, 1))] * 2
    with pytest.raises(pullback.ArgumentError, match=r"^lstm_backward_from_gates: (x|params)"):
        pullback.lstm_backward_from_gates(one, None, None, x, None, params, *[one[None]] * 7)


def test_errors_survive_the_trip_from_a_worker_process():
    error = pickle.loads(pickle.dumps(pullback.ArgumentError("why")))
    assert type(error) is pullback.ArgumentError and str(error) == "why"
