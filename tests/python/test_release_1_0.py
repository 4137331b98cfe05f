"""What release 1.0 itself pickled, by tests/abi/release_1_0/write_pickles.py."""

import pickle
from pathlib import Path

import pytest
import torch
from torch import nn
from torch.testing import assert_close

import pullback
import pullback.torch as pt

STORED = Path(__file__).parents[1] / "abi/release_1_0"
STOCK = {
    "lstm": nn.LSTM(2, 3, num_layers=2, batch_first=True, bidirectional=True, proj_size=2),
    "converted": nn.LSTM(2, 3, bias=False),
    "norm": nn.SyncBatchNorm(3, momentum=None),
}


def test_its_tensors_open():
    tensors = pickle.loads((STORED / "tensors.pickle").read_bytes())
    assert len(tensors) == 7
    for dtype, tensor in tensors.items():
        assert type(tensor) is pullback.Tensor
        want = torch.arange(6).reshape(2, 3).to(getattr(torch, dtype))
        assert_close(torch.from_dlpack(tensor), want, rtol=0, atol=0)


@pytest.mark.parametrize("name", STOCK)
def test_its_modules_give_what_they_gave_and_go_on_training(name):
    modules, x, results = torch.load(STORED / "modules.pt", weights_only=False)
    ours, stock = modules[name], STOCK[name]
    assert type(ours) is getattr(pt, type(stock).__name__)
    stock.load_state_dict(ours.state_dict())
    assert_close(ours(x), results[name])

    stock(x)  # So that a norm's running statistics keep step.
    assert_close(ours.state_dict(), stock.state_dict())
    gradients = [
        torch.autograd.grad(module(x)[0].sum(), list(module.parameters()))
        for module in (ours, stock)
    ]
    assert_close(*gradients)
