"""The LSTM module."""

from collections.abc import Sequence
from typing import Any, TypeAlias, overload

import torch
from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from .. import ArgumentError, __version__
from ._dispatch import autocast, refuse_tangents
from ._lstm_ops import lstm

State: TypeAlias = tuple[Tensor, Tensor]  # (h, c)
Numbers: TypeAlias = Tensor | Sequence[Any] | int


# Not a subclass of nn.LSTM, which torch.compile refuses to trace.
class LSTM(torch.nn.RNNBase):
    """A drop-in for `torch.nn.LSTM`, with its arguments, its parameters and its results."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        settings = (num_layers, bias, batch_first, dropout, bidirectional, proj_size, device, dtype)
        super().__init__("LSTM", input_size, hidden_size, *settings)

    @overload
    def forward(
        self,
        input: Tensor,
        hx: State | None = None,
        *,
        lengths: Numbers | None = None,
        resets: Numbers | None = None,
    ) -> tuple[Tensor, State]: ...

    @overload
    def forward(
        self, input: PackedSequence, hx: State | None = None
    ) -> tuple[PackedSequence, State]: ...

    def forward(
        self,
        input: Tensor | PackedSequence,
        hx: State | None = None,
        *,
        lengths: Numbers | None = None,
        resets: Numbers | None = None,
    ) -> tuple[Tensor | PackedSequence, State]:
        """Returns `output, (h_n, c_n)`.

        Args:
            input: [T, B, I], or [B, T, I] with `batch_first`; [T, I]; or a `PackedSequence`.
            hx: `(h_0, c_0)`. None stands for zeros.
            lengths: [B], in any order, zeros allowed. The padding is never read, the output is 0
                there, and the final state is each sequence's last live one.
            resets: [T, B], even with `batch_first`. Where true, that sequence's state is zeroed
                before that step.
        """
        if hx is not None and (isinstance(hx, Tensor) or [*map(torch.is_tensor, hx)] != [True] * 2):
            raise ArgumentError("LSTM: hx is not a pair of tensors, expected (h_0, c_0)")
        lengths, resets = _as_tensor(lengths), _as_tensor(resets)
        if isinstance(input, PackedSequence):
            rows, batch_sizes, order, inverse_order = input
            if hx and order is not None and any(part.shape[1:-1] != order.shape for part in hx):
                shapes = f"{list(hx[0].shape)} and {list(hx[1].shape)}"
                raise ArgumentError(f"LSTM: hx is {shapes}, expected a batch of {len(order)}")
            y, state = self._run(rows, _reorder(hx, order), batch_sizes, lengths, resets)
            output = PackedSequence(y, batch_sizes, order, inverse_order)
            return output, _reorder(state, inverse_order)
        if input.ndim != 2:
            return self._run(input, hx, None, lengths, resets)

        batch_axis = 0 if self.batch_first else 1
        y, (h, c) = self._run(
            input.unsqueeze(batch_axis),
            None if hx is None else (hx[0].unsqueeze(1), hx[1].unsqueeze(1)),
            None,
            None if lengths is None else lengths.reshape(-1),
            None if resets is None else resets.reshape(-1, 1),
        )
        return y.squeeze(batch_axis), (h.squeeze(1), c.squeeze(1))

    def _run(
        self, x: Tensor, hx: State | None, *sequence_options: Tensor | None
    ) -> tuple[Tensor, State]:
        x = autocast(x)
        h0, c0 = (None, None) if hx is None else (autocast(hx[0]), autocast(hx[1]))
        # By name, to see what a parametrization or functional_call has put in a weight's place.
        params = [autocast(getattr(self, name)) for name in self._flat_weights_names]
        refuse_tangents("LSTM", x, h0, c0, *params)
        keep_tape = torch.is_grad_enabled() and any(
            tensor is not None and tensor.requires_grad for tensor in (x, h0, c0, *params)
        )
        drops = self.training and self.dropout > 0 and self.num_layers > 1
        seed = torch.randint(2**62, (), device="cpu") if drops else None
        settings = (self.num_layers, bool(self.bidirectional), self.batch_first, self.dropout)
        y, h, c, _ = lstm(
            keep_tape, __version__, x, h0, c0, params, *sequence_options, seed, *settings
        )
        return y, (h, c)


def _as_tensor(numbers: Numbers | None) -> Tensor | None:
    if numbers is None:
        return None
    return numbers.detach() if isinstance(numbers, Tensor) else torch.tensor(numbers, device="cpu")


def _reorder(state: State | None, order: Tensor | None) -> Any:
    if state is None or order is None:
        return state
    return state[0].index_select(1, order), state[1].index_select(1, order)
