"""Python gives the bits that C does. tests/vectors/write_vectors.c describes the file."""

import subprocess
from collections import defaultdict

import numpy as np
import pytest

import pullback as pb
from support import ROOT, to_numpy, to_torch

WRITER = ROOT / "build/dev/tests/vectors/write_vectors"


class Case:
    def __init__(self, family):
        self.family = family
        self.given = {}
        self.expected = defaultdict(list)

    def __getattr__(self, name):
        return self.given.get(name)

    def read(self, kind, name, *words):
        if kind == "int":
            values = [int(word) for word in words]
            self.given[name] = values if name in ("perm", "shape") else values[0]
        elif kind == "real":
            self.given[name] = float(words[0])
        else:
            dtype, data, *shape = words
            array = np.frombuffer(bytearray.fromhex(data), dtype).reshape([*map(int, shape)])
            if kind == "in":
                self.given[name] = to_torch(array)
            else:
                self.expected[name].append(array)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    subprocess.run([WRITER, path], check=True)
    cases = []
    for kind, *words in map(str.split, path.read_text().splitlines()):
        if kind == "case":
            cases.append(Case(*words))
        elif kind != "end":
            cases[-1].read(kind, *words)
    return cases


def matmul(c):
    grad_a, grad_b = pb.matmul_backward(c.grad, c.a, c.b)
    return {"out": pb.matmul(c.a, c.b), "grad_a": grad_a, "grad_b": grad_b}


def repeat_interleave(c):
    return {
        "out": pb.repeat_interleave(c.x, c.repeats, c.dim),
        "grad_x": pb.repeat_interleave_backward(c.grad, c.x.shape, c.repeats, c.dim),
    }


def confusion_transpose(c):
    return {
        "out": pb.confusion_transpose(c.x, c.perm, c.shape, c.transpose_first),
        "grad_x": pb.confusion_transpose_backward(c.grad, c.perm, c.x.shape, c.transpose_first),
    }


def batch_norm(c):
    local = pb.batch_norm_stats(c.x, c.eps)
    running = c.running_mean, c.running_var
    stats = pb.batch_norm_gather_stats_with_counts(
        c.x, *local, *running, c.momentum, c.eps, c.counts
    )
    out = pb.batch_norm_elemt(c.x, c.weight, c.bias, *stats, c.eps)
    sums = pb.batch_norm_backward_reduce(c.grad, c.x, *stats, c.weight, True, True, True)
    grad_x = pb.batch_norm_backward_elemt(c.grad, c.x, *stats, c.weight, *sums[:2], c.counts)
    names = ["mean", "invstd", "running_mean", "running_var", "global_mean", "global_invstd"]
    names += ["out", "sum_dy", "sum_dy_xmu", "grad_weight", "grad_bias", "grad_x"]
    return dict(zip(names, [*local, *running, *stats, out, *sums, grad_x], strict=True))


def lstm_gradients(prefix, grad_x, grad_state, grad_params):
    names = [f"{prefix}grad_{name}" for name in ("x", "h0", "c0", "params")]
    return dict(zip(names, [grad_x, *grad_state, grad_params], strict=True))


def lstm(c):
    def pick(*names):
        return {name: c.given.get(name) for name in ("num_layers", "bidirectional", "seed", *names)}

    params = pb.lstm_init(c.input_size, c.hidden_size, dtype=c.x.dtype, **pick("bias", "proj_size"))
    options = pick("batch_first", "dropout", "batch_sizes", "lengths", "resets")
    hx = None if c.h0 is None else (c.h0, c.c0)
    grads = c.grad_y, c.grad_hy, c.grad_cy
    y, hy, cy, tape = pb.lstm(c.x, hx, params, **options)
    results = {"params": params, "y": y, "hy": hy, "cy": cy}
    results |= lstm_gradients("", *pb.lstm_backward(*grads, c.x, params, tape))
    if not c.proj_size:
        results["gates"] = gates = list(pb.lstm_gates(tape))
        from_gates = pb.lstm_backward_from_gates(*grads, c.x, hx, params, *gates, **options)
        results |= lstm_gradients("from_gates_", *from_gates)
    return results


def bits(array):
    return array.dtype, array.shape, array.tobytes()


@pytest.mark.parametrize("run", [matmul, repeat_interleave, confusion_transpose, batch_norm, lstm])
def test_same_bits_as_c(cases, run):
    family = [case for case in cases if case.family == run.__name__]
    assert family
    for number, case in enumerate(family):
        results = run(case)
        assert results.keys() == case.expected.keys()
        for name, result in results.items():
            actual = map(to_numpy, result if isinstance(result, list) else [result])
            assert [*map(bits, actual)] == [*map(bits, case.expected[name])], (number, name)
