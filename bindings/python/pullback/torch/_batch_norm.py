"""The SyncBatchNorm module."""

from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch.nn.modules.batchnorm import _BatchNorm

from .. import ArgumentError
from ._batch_norm_ops import batch_norm, batch_norm_stats
from ._dispatch import refuse_tangents
from ._swap import Model, swap_classes

_UNSYNCHRONISED = {torch.nn.BatchNorm1d, torch.nn.BatchNorm2d, torch.nn.BatchNorm3d}


# Not a subclass of nn.SyncBatchNorm, which DistributedDataParallel refuses on the CPU.
class SyncBatchNorm(_BatchNorm):
    """A drop-in for `torch.nn.SyncBatchNorm` that also works on CPU tensors.

    In training it normalises by the statistics of every rank of `process_group`, by default the
    whole world. Ranks may hold batches of different sizes, or empty ones. Without
    `torch.distributed` it is an ordinary batch norm.
    """

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype)
        if not bias:
            self.register_parameter("bias", None)
        self.process_group = process_group

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:  # Nothing is shared, and PyTorch can fuse its own op with others.
            return super().forward(input)
        self._check_input_dim(input)
        refuse_tangents("SyncBatchNorm", input, self.weight, self.bias)
        group = self._group_name()
        if group is None and input.numel() == input.shape[1] > 0:
            raise ArgumentError(
                f"SyncBatchNorm: input is {list(input.shape)},"
                " expected more than 1 value per channel when training"
            )
        tracked = (self.running_mean, self.running_var, self.num_batches_tracked)
        running = tracked if self.track_running_stats else (None, None, None)
        statistics = batch_norm_stats(input.detach(), *running, self.momentum, self.eps, group)
        output: Tensor = batch_norm(input, self.weight, self.bias, *statistics, group)
        return output

    @classmethod
    def convert_sync_batchnorm(cls, module: Model, process_group: Any = None) -> Model:
        """Turns each of PyTorch's batch norms in `module` into one of these, in place."""
        for norm in swap_classes(module, {torch.nn.SyncBatchNorm, *_UNSYNCHRONISED}, cls):
            norm.process_group = process_group
        return module

    def _check_input_dim(self, input: Tensor) -> None:
        if input.ndim < 2:
            raise ArgumentError(
                f"SyncBatchNorm: input is {list(input.shape)}, expected [N, C, ...]"
            )

    def _group_name(self) -> str | None:
        """None if this rank has nobody to share with."""
        if not (dist.is_available() and dist.is_initialized()):
            return None
        group: Any = dist.group.WORLD if self.process_group is None else self.process_group
        return str(group.group_name) if dist.get_world_size(group) > 1 else None
