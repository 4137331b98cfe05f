import copy
import dataclasses
import itertools
import math
import pickle

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_sequence

import pullback
from support import (
    FLOATS,
    TENSORS,
    Tensors,
    accumulator,
    assert_same_bits,
    assert_within,
    epsilon,
    leaf,
    run_python,
    to_numpy,
    wide,
)


@dataclasses.dataclass
class Case:
    tensors: Tensors
    dtype: str
    steps: int
    batch: int
    features: int
    hidden: int
    proj: int
    layers: int
    directions: int
    bias: bool
    layout: str
    lengths: list | None
    resets: list | None

    def options(self):
        options = {"num_layers": self.layers, "bidirectional": self.directions == 2}
        if self.layout == "packed":
            return options | {"batch_sizes": self.live().sum(1)}
        resets = (
            None if self.resets is None else np.array(self.resets, bool).reshape(self.live().shape)
        )
        batch_first = self.layout == "batch_first"
        return options | {"batch_first": batch_first, "lengths": self.lengths, "resets": resets}

    def live(self):
        """[T, B]"""
        lengths = [self.steps] * self.batch if self.lengths is None else self.lengths
        return torch.arange(self.steps)[:, None] < torch.tensor(lengths)

    def laid_out(self, sequence):
        """From [T, B, features] to the layout of x and y."""
        if self.layout == "packed":
            return sequence[self.live()]
        return sequence.transpose(0, 1) if self.layout == "batch_first" else sequence

    def sequence(self, features):
        """A random [T, B, features] in float64, and the same for us, with NaN as its padding."""
        values = wide(self.tensors.input((self.steps, self.batch, features), self.dtype))
        padded = values.where(self.live()[..., None], math.nan)
        return values, self.tensors.holding(self.laid_out(padded).numpy(), self.dtype)

    def state_shapes(self):
        rows = (self.layers * self.directions, self.batch)
        return (*rows, self.proj or self.hidden), (*rows, self.hidden)

    def parameter_shapes(self):
        gates, width = 4 * self.hidden, self.proj or self.hidden
        for layer, _ in itertools.product(range(self.layers), range(self.directions)):
            yield gates, width * self.directions if layer else self.features
            yield gates, width
            yield from [(gates,)] * (2 * self.bias)
            yield from [(self.proj, self.hidden)] * bool(self.proj)

    def reference(self, x, h0, c0, params):
        """PyTorch's LSTM on each unbroken stretch of each sequence."""
        y = x.new_zeros(self.steps, self.batch, self.directions * h0.shape[2])
        hy, cy = h0.clone(), c0.clone()
        for row, length in enumerate(self.live().sum(0).tolist()):
            h, c = h0[:, row : row + 1], c0[:, row : row + 1]
            resets = [t for t in range(length) if self.resets and self.resets[t][row]]
            for start, end in itertools.pairwise(sorted({0, *resets, length})):
                state = (h * 0, c * 0) if start in resets else (h, c)
                y[start:end, row : row + 1], h, c = torch.lstm(
                    *(x[start:end, row : row + 1], state, params, self.bias, self.layers),
                    *(0.0, True, self.directions == 2, False),
                )
            hy[:, row], cy[:, row] = h[:, 0], c[:, 0]
        return y, hy, cy

    def check(self, actual, expected, dtype=None):
        """Each step of each layer rounds h, after sums in the accumulator's type."""
        assert to_numpy(actual).dtype == (dtype or self.dtype)
        terms = self.features + 4 * self.hidden + self.steps * self.batch
        per_step = 2 * epsilon(self.dtype) + terms * epsilon(accumulator(self.dtype))
        scale = expected.detach().abs().numpy().max(initial=1)
        assert_within(actual, expected, per_step * math.sqrt(1 + self.steps * self.layers) * scale)


@st.composite
def cases(draw):
    layout = draw(st.sampled_from(["time_first", "batch_first", "packed"]))
    packed = layout == "packed"
    steps = draw(st.sampled_from([3, 1, 2, 6] + [0] * (not packed)))
    batch = draw(st.sampled_from([2, 1, 3, 7] + [0] * (not packed)))
    hidden, directions = draw(st.sampled_from([3, 1, 2, 16, 21])), draw(st.integers(1, 2))
    lengths = st.lists(st.integers(int(packed), steps), min_size=batch, max_size=batch)
    lengths = draw(lengths if packed else st.none() | lengths)
    if packed:
        lengths = sorted([steps, *lengths[1:]], reverse=True)
    row = st.lists(st.booleans(), min_size=batch, max_size=batch)
    resets = st.none() | st.lists(row, min_size=steps, max_size=steps)
    return Case(
        tensors=draw(TENSORS),
        dtype=draw(st.sampled_from(FLOATS)),
        steps=steps,
        batch=batch,
        features=draw(st.sampled_from([2, 1, 5, 19])),
        hidden=hidden,
        proj=draw(st.just(0) | st.integers(0, hidden - 1)),
        layers=draw(st.integers(1, 3)),
        directions=directions,
        bias=draw(st.booleans()),
        layout=layout,
        lengths=lengths,
        resets=None if packed or directions == 2 else draw(resets),
    )


@settings(max_examples=250)
@given(cases(), st.data())
def test_agrees_with_autograd(case, data):
    tensors, dtype, options = case.tensors, case.dtype, case.options()

    def optional(shape):
        """A tensor or None, and what that means in float64."""
        tensor = tensors.input(shape, dtype) if tensors.rng.random() < 0.75 else None
        return tensor, wide(np.zeros(shape) if tensor is None else tensor)

    params = [
        tensors.input(s, dtype, scale=0.5 / math.sqrt(s[-1])) for s in case.parameter_shapes()
    ]
    wide_x, x = case.sequence(case.features)
    hx, wide_hx = zip(*map(optional, case.state_shapes()), strict=True)
    leaves = [leaf(tensor) for tensor in (wide_x, *wide_hx, *params)]
    wide_y, *wide_state = case.reference(*leaves[:3], leaves[3:])

    y, hy, cy, tape = pullback.lstm(x, hx, params, **options)
    for actual, expected in zip((y, hy, cy), (case.laid_out(wide_y), *wide_state), strict=True):
        case.check(actual, expected)
    inferred = pullback.lstm(x, hx, params, keep_tape=False, **options)
    assert inferred[3] is None
    case.check(inferred[0], case.laid_out(wide_y))

    wide_grad_y, grad_y = case.sequence(wide_y.shape[2])
    if tensors.rng.random() < 0.2:
        wide_grad_y, grad_y = wide_grad_y * 0, None
    grads, wide_grads = zip(*map(optional, case.state_shapes()), strict=True)
    pairs = zip((wide_y, *wide_state), (wide_grad_y, *wide_grads), strict=True)
    loss = sum((output * grad).sum() for output, grad in pairs)
    expected = list(torch.autograd.grad(loss, leaves, materialize_grads=True))
    expected[0] = case.laid_out(expected[0])

    mask = data.draw(st.just((True, True, True)) | st.tuples(*[st.booleans()] * 3))
    keywords, params_dtype = {"mask": mask}, dtype
    if data.draw(st.booleans()):
        params_dtype = data.draw(st.sampled_from([dtype, accumulator(dtype)]))
        starts = [tensors.holding(tensors.rng.random(p.shape), params_dtype) for p in params]
        expected[3:] = [
            grad + wide(start) for grad, start in zip(expected[3:], starts, strict=True)
        ]
        keywords |= {
            "accumulate": True,
            "out": (tensors.maybe_output(x.shape, dtype), None, starts),
        }
    if case.proj or data.draw(st.booleans()):
        results = pullback.lstm_backward(grad_y, *grads, x, params, tape, **keywords)
    else:
        gates = pullback.lstm_gates(tape)
        results = pullback.lstm_backward_from_gates(
            grad_y, *grads, x, hx, params, *gates, **keywords, **options
        )

    assert tuple(result is not None for result in results) == mask
    if mask[0]:
        case.check(results[0], expected[0])
    if mask[1]:
        for actual, gradient in zip(results[1], expected[1:3], strict=True):
            case.check(actual, gradient)
    if mask[2]:
        for actual, gradient in zip(results[2], expected[3:], strict=True):
            case.check(actual, gradient, params_dtype)


def test_takes_a_module_and_a_packed_sequence_as_they_are():
    torch.manual_seed(0)
    module = torch.nn.LSTM(37, 70, num_layers=2, bidirectional=True, proj_size=33).double()
    packed = pack_sequence([torch.randn(n, 37).double() for n in (40, 31, 31, 9, 1)])
    expected, _ = module(packed)
    grad = torch.randn_like(expected.data)
    expected.data.backward(grad)

    options = {"num_layers": 2, "bidirectional": True, "batch_sizes": packed.batch_sizes}
    y, _, _, tape = pullback.lstm(packed.data, None, module.parameters(), **options)
    *_, grads = pullback.lstm_backward(grad, None, None, packed.data, module.parameters(), tape)
    torch.testing.assert_close(y, expected.data, rtol=0, atol=1e-12)
    torch.testing.assert_close(grads, [p.grad for p in module.parameters()], rtol=0, atol=1e-12)


TOY = [np.full((4, 1), 0.5)] * 2
TOY_X = np.array([1.0, 2, 3]).reshape(3, 1, 1)


@pytest.mark.parametrize(
    ("options", "expected_y", "expected_grad_x"),
    [
        ({}, [0.174270, 0.500859, 0.770023], [0.376276, 0.206867, 0.081777]),
        ({"lengths": [2]}, [0.174270, 0.500859, 0], [0.329781, 0.161817, 0]),
        (
            {"resets": [[False], [False], [True]]},
            [0.174270, 0.500859, 0.514386],
            [0.329781, 0.161817, 0.116747],
        ),
    ],
)
def test_known_answer(options, expected_y, expected_grad_x):
    y, _, _, tape = pullback.lstm(TOY_X, None, TOY, **options)
    assert y.ravel() == pytest.approx(expected_y, abs=1e-6)
    saved = tape.buffer.copy()
    for _ in range(2):
        grad_x, _, _ = pullback.lstm_backward(np.ones_like(y), None, None, TOY_X, TOY, tape)
        assert grad_x.ravel() == pytest.approx(expected_grad_x, abs=1e-6)
    assert_same_bits(tape.buffer, saved)


def test_dropout_draws_a_fresh_seed_and_the_backward_uses_it():
    rng = np.random.default_rng(0)
    params = pullback.lstm_init(3, 8, num_layers=2, dtype="float64", seed=0)
    x, direction, grad = (rng.standard_normal((5, 4, n)) for n in (3, 3, 8))
    options = {"num_layers": 2, "dropout": 0.5}
    y, _, _, tape = pullback.lstm(x, None, params, **options)
    assert not np.array_equal(pullback.lstm(x, None, params, **options)[0], y)

    def forward(x):
        return pullback.lstm(x, None, params, seed=tape.options.seed, **options)[0]

    assert_same_bits(forward(x), y)
    slope = ((forward(x + 1e-6 * direction) - forward(x - 1e-6 * direction)) * grad).sum() / 2e-6
    grad_x, _, _ = pullback.lstm_backward(grad, None, None, x, params, tape)
    assert (grad_x * direction).sum() == pytest.approx(slope, abs=1e-7)

    gates = pullback.lstm_gates(tape)
    with pytest.raises(pullback.ArgumentError, match="lstm_backward_from_gates: seed is None"):
        pullback.lstm_backward_from_gates(grad, None, None, x, None, params, *gates, **options)
    evaluated = pullback.lstm(x, None, params, train=False, **options)[0]
    assert_same_bits(evaluated, pullback.lstm(x, None, params, num_layers=2)[0])


def test_state_and_tape_are_reused_in_place():
    h, c, tape = np.zeros((1, 1, 1)), np.zeros((1, 1, 1)), None
    for step in TOY_X:
        earlier = tape
        _, hy, cy, tape = pullback.lstm(step[None], (h, c), TOY, out=(None, h, c, earlier))
        assert hy is h and cy is c
    assert tape.buffer is earlier.buffer
    assert (h.item(), c.item()) == pytest.approx((0.770023, 1.492457), abs=1e-6)


def test_lengths_may_change_after_the_forward():
    lengths = np.array([2])
    y, _, _, tape = pullback.lstm(TOY_X, None, TOY, lengths=lengths)
    lengths[0] = 3
    grad_x, _, _ = pullback.lstm_backward(np.ones_like(y), None, None, TOY_X, TOY, tape)
    assert grad_x.ravel() == pytest.approx([0.329781, 0.161817, 0], abs=1e-6)


@pytest.mark.parametrize("dtype", FLOATS)
def test_lengths_and_resets_may_be_whole_floats(dtype):
    dtype = getattr(torch, dtype)
    lengths, resets = torch.tensor([2], dtype=dtype), torch.tensor([[0], [1], [0]], dtype=dtype)
    y, *_ = pullback.lstm(TOY_X, None, TOY, lengths=lengths, resets=resets)
    assert_same_bits(y, pullback.lstm(TOY_X, None, TOY, lengths=[2], resets=[[0], [1], [0]])[0])
    with pytest.raises(pullback.ArgumentError, match=r"resets holds 0\.5"):
        pullback.lstm(TOY_X, None, TOY, resets=resets / 2)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_parameters_and_tapes_can_be_cloned(clone):
    params = pullback.lstm_init(1, 3, dtype="float64", seed=0)
    y, _, _, tape = pullback.lstm(TOY_X, None, params, lengths=[2])
    expected, _, _ = pullback.lstm_backward(y, None, None, TOY_X, params, tape)
    cloned_params, cloned_tape = clone((params, tape))
    np.asarray(params[0]).fill(0)
    grad_x, _, _ = pullback.lstm_backward(y, None, None, TOY_X, cloned_params, cloned_tape)
    assert_same_bits(grad_x, expected)
    assert clone(pullback.lstm_init(0, 1, dtype="bfloat16"))[0].shape == (4, 0)


def test_a_missing_or_foreign_tape_is_refused():
    *_, tape = pullback.lstm(TOY_X[:2], None, TOY)
    for wrong in (None, tape.buffer, tape):
        with pytest.raises(pullback.ArgumentError, match=r"lstm_backward: .*tape"):
            pullback.lstm_backward(TOY_X, None, None, TOY_X, TOY, wrong)


@pytest.mark.parametrize(
    ("dtype", "name"),
    [
        ("float16", "float16"),
        (np.float32, "float32"),
        (np.dtype("float64"), "float64"),
        (torch.bfloat16, "bfloat16"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"bias": False, "bidirectional": True, "proj_size": 5}])
def test_init_makes_the_parameters_of_a_module(dtype, name, options):
    module = torch.nn.LSTM(7, 16, num_layers=2, **options)
    params = pullback.lstm_init(7, 16, num_layers=2, dtype=dtype, seed=1, **options)
    assert [p.shape for p in params] == [p.shape for p in module.parameters()]
    assert all(isinstance(p, pullback.Tensor) and p.dtype == name for p in params)
    values = torch.cat([wide(p).ravel() for p in params])
    assert -0.25 <= values.min() < -0.24 and 0.24 < values.max() <= 0.25


def test_init_follows_its_seed():
    first, again, other, fresh = (pullback.lstm_init(3, 4, seed=s)[0] for s in (1, 1, 2, None))
    assert_same_bits(first, again)
    assert not np.array_equal(first, other)
    assert not np.array_equal(fresh, pullback.lstm_init(3, 4)[0])


def test_an_absurd_depth_is_refused_as_our_own_error():
    script = """
        import resource, pytest, pullback
        resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32))
        with pytest.raises(pullback.OutOfMemoryError):
            pullback.lstm_init(1, 1, num_layers=2**31 - 1)
    """
    run_python(script)
