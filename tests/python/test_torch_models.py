"""Whole models: convert, the loss curve, and PyTorch's threads."""

import copy
import re

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import pullback.torch as pt
from support import run_python

pytestmark = pytest.mark.filterwarnings("error:pullback")


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(10, 8)
        self.lstm = nn.LSTM(8, 16, num_layers=2, bidirectional=True)
        self.head = nn.Sequential(nn.BatchNorm1d(32), nn.Linear(32, 10))

    def forward(self, tokens):
        return self.head(self.lstm(self.embed(tokens))[0].flatten(0, 1))


def loss_curve(model):
    torch.manual_seed(1)
    optimiser, losses = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.5), []
    for _ in range(100):
        tokens = torch.randint(10, (6, 8))
        loss = nn.functional.cross_entropy(model(tokens), tokens.roll(1, 0).flatten())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.detach())
    return torch.stack(losses)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.float64, 1e-12)])
def test_a_converted_model_follows_the_stock_loss_curve(dtype, tolerance):
    torch.manual_seed(0)
    stock = Tagger().to(dtype)
    ours, theirs = loss_curve(pt.convert(copy.deepcopy(stock), batch_norms=True)), loss_curve(stock)
    assert theirs[-1] < theirs[0] / 2
    assert_close(ours, theirs, rtol=tolerance, atol=0)


def test_convert_keeps_the_same_parameters_hooks_and_mode():
    model, calls = Tagger().eval(), []
    model.lstm.register_forward_hook(lambda *_: calls.append("hook"))
    before = model.state_dict(keep_vars=True)
    assert pt.convert(model, batch_norms=True) is model
    assert (type(model.lstm), type(model.head[0])) == (pt.LSTM, pt.SyncBatchNorm)
    after = model.state_dict(keep_vars=True)
    assert list(after) == list(before) and all(after[key] is before[key] for key in before)
    model(torch.zeros(2, 2, dtype=torch.long))
    assert calls == ["hook"] and not model.lstm.training


def test_convert_leaves_other_batch_norms_unless_asked():
    group = object()
    model = nn.ModuleList([nn.BatchNorm2d(1), nn.SyncBatchNorm(1, process_group=group)])
    assert [*map(type, pt.convert(model))] == [nn.BatchNorm2d, pt.SyncBatchNorm]
    assert type(pt.convert(model, batch_norms=True)[0]) is pt.SyncBatchNorm
    assert [norm.process_group for norm in model] == [None, group]


def test_convert_leaves_grus_and_rnns_unless_asked():
    stock = nn.ModuleList([nn.LSTM(2, 3), nn.GRU(2, 3), nn.RNN(2, 3), nn.RNN(2, 3, 1, "relu")])
    model, x = copy.deepcopy(stock), torch.randn(4, 5, 2)
    assert [*map(type, pt.convert(model))] == [pt.LSTM, nn.GRU, nn.RNN, nn.RNN]
    assert [*map(type, pt.convert(model, recurrent=True))] == [pt.LSTM, pt.GRU, pt.RNN, pt.RNN]
    assert_close([module(x) for module in model], [module(x) for module in stock])


class Custom(nn.LSTM):
    pass


def wrapped(module):
    forward = module.forward
    module.forward = lambda *args: forward(*args)
    return module


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: Custom(2, 3), "(Custom) is a subclass"),
        (lambda: nn.LazyBatchNorm1d(), "(LazyBatchNorm1d) is lazy"),
        (lambda: wrapped(nn.BatchNorm1d(2)), "(BatchNorm1d) has its forward wrapped"),
        (lambda: wrapped(nn.LSTM(2, 3)), "(LSTM) has its forward wrapped"),
        (lambda: nn.LSTM(2, 3, dtype=torch.cfloat), "(LSTM) is torch.complex64"),
        (lambda: torch.jit.script(nn.BatchNorm1d(2)), "(RecursiveScriptModule) is TorchScript"),
    ],
)
def test_convert_names_what_it_leaves(make, reason):
    model = nn.ModuleDict({"odd": make(), "plain": nn.LSTM(2, 3)})
    before = type(model.odd)
    with pytest.warns(UserWarning, match=re.escape(f"odd {reason}")) as caught:
        pt.convert(model, batch_norms=True)
    assert [warning.filename for warning in caught] == [__file__]
    assert (type(model.odd), type(model.plain)) == (before, pt.LSTM)


def test_a_lazy_batch_norm_converts_after_its_first_call():
    norm = nn.LazyBatchNorm1d()
    with pytest.warns(UserWarning, match="is lazy"):
        pt.SyncBatchNorm.convert_sync_batchnorm(norm)
    norm(torch.randn(4, 2))
    assert type(pt.SyncBatchNorm.convert_sync_batchnorm(norm)) is pt.SyncBatchNorm


def test_convert_warns_when_nothing_is_ours():
    with pytest.warns(UserWarning, match="converted nothing"):
        pt.convert(nn.Sequential(nn.Linear(1, 1), nn.BatchNorm1d(1)))
    pt.convert(pt.convert(Tagger()))  # Any warning here is an error.


def test_printing_a_model_shows_what_is_ours():
    class Derived(pt.LSTM):
        pass

    printed = repr(pt.convert(Tagger()))
    assert "(lstm): pullback.torch.LSTM(8, 16" in printed and "(0): BatchNorm1d(" in printed
    assert repr(Derived(1, 2)) == "Derived(1, 2)"


def test_a_parametrized_weight_still_acts_after_convert():
    lstm = nn.utils.parametrizations.weight_norm(nn.LSTM(2, 3).double(), "weight_hh_l0")
    x = torch.randn(4, 2, 2).double()

    def gradients():
        return torch.autograd.grad(lstm(x)[0].sum(), list(lstm.parameters()))

    expected = gradients()
    assert isinstance(pt.convert(lstm), pt.LSTM)
    assert_close(gradients(), expected)


@pytest.mark.parametrize(
    "module",
    [pt.LSTM(2, 3), pt.GRU(2, 3), pt.RNN(2, 3), pt.SyncBatchNorm(2)],
    ids=["lstm", "gru", "rnn", "norm"],
)
def test_transforms_that_cannot_work_raise(module):
    x = torch.randn(4, 2)
    with pytest.raises(NotImplementedError, match="forward-mode"):
        torch.func.jvp(module, (x,), (x,))
    with pytest.raises(RuntimeError):
        torch.func.grad(lambda x: module(x)[0].sum())(x)


def test_ops_run_on_as_many_of_pytorchs_threads_as_it_is_set_to():
    script = """
        import os, torch, pullback.torch

        a = torch.ones(1000, 1000)
        for count in (1, 3):
            torch.set_num_threads(count)
            a.sum()  # Starts PyTorch's workers.
            before = os.listdir("/proc/self/task")
            assert pullback.torch.matmul(a, a)[-1, -1] == 1000
            assert os.listdir("/proc/self/task") == before, "it started threads of its own"
            assert pullback.torch._context.context().threads == count
    """
    run_python(script)


def test_a_training_step_does_not_import_the_compiler():
    script = """
        import sys, torch, pullback.torch as pt

        y = pt.SyncBatchNorm(3)(pt.LSTM(2, 3)(torch.randn(4, 2))[0])
        y = pt.matmul(y, pt.confusion_transpose(y, (1, 0), (3, 4), True))
        pt.repeat_interleave(y, 2).sum().backward()
        assert "torch._dynamo" not in sys.modules
    """
    run_python(script)


def test_too_old_a_pytorch_is_refused():
    script = """
        import torch

        torch.__version__ = type(torch.__version__)("2.7.1+cpu")
        try:
            import pullback.torch
        except ImportError as error:
            print(error)
    """
    assert "needs PyTorch 2.8 or later, and found 2.7.1+cpu" in run_python(script)
