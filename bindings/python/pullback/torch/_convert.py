"""Swaps PyTorch's modules for ours."""

from torch import nn

from ._batch_norm import SyncBatchNorm
from ._lstm import LSTM
from ._swap import Model, swap_classes


def convert(model: Model, *, batch_norms: bool = False) -> Model:
    """Makes each `nn.LSTM` and `nn.SyncBatchNorm` in `model` one of ours, in place, and returns it.

    Parameters, buffers and hooks stay the same objects, so an optimiser may already hold them.

    Args:
        model: Any module, such as an `nn.LSTM` itself. Subclasses of PyTorch's are left alone.
        batch_norms: Also make each `nn.BatchNorm1d`, `2d` and `3d` a `SyncBatchNorm`, which from
            then on shares its statistics with every rank.
    """
    swap_classes(model, {nn.LSTM}, LSTM)
    swap_classes(model, {nn.SyncBatchNorm}, SyncBatchNorm)
    return SyncBatchNorm.convert_sync_batchnorm(model) if batch_norms else model
