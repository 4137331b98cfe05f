"""Wrote the pickles beside it, with release 1.0 on PYTHONPATH. Never run it with a later one."""

import pickle
from pathlib import Path

import torch
from torch import nn

import pullback
import pullback.torch as pt

assert pullback.__version__ == "1.0.0"
here = Path(__file__).parent
torch.manual_seed(0)

values = torch.arange(6).reshape(2, 3)
dtypes = "uint8", "int64", "float16", "bfloat16", "float32", "float64", "complex64"
tensors = {name: pullback.to_device(values.to(getattr(torch, name)), "cpu") for name in dtypes}
(here / "tensors.pickle").write_bytes(pickle.dumps(tensors))

x = torch.randn(4, 3, 2)
modules = {
    "lstm": pt.LSTM(2, 3, num_layers=2, batch_first=True, bidirectional=True, proj_size=2),
    "converted": pt.convert(nn.LSTM(2, 3, bias=False)),
    "norm": pt.SyncBatchNorm(3, momentum=None),
}
with torch.no_grad():
    results = {name: module(x) for name, module in modules.items()}
torch.save((modules, x, results), here / "modules.pt")
