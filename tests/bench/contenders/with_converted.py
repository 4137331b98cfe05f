"""A PyTorch model after pullback.torch.convert."""

from torch import Tensor

import pullback.torch

from ..timing import Call
from ..workloads import Training
from .model import step_of

VERSION = pullback.__version__


def training_step(w: Training, tokens: Tensor, labels: Tensor) -> Call:
    return step_of(w, tokens, labels, pullback.torch.convert)
