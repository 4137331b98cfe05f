"""The stream that a call on NPU tensors runs on.

It is the stream of the call's first tensor, unless the context names one. If an argument belongs to
another stream, the call waits for that stream before it starts, and for its own before it returns.
"""

import threading
import weakref
from typing import NamedTuple

from . import _native
from ._context import Context, npu_handle_of
from ._types import Block


class Place(NamedTuple):
    """An NPU, and the address of a framework's current stream there, or 0."""

    device: int
    stream: int = 0


# Arguments are borrowed from inside the extension, which does not pass the call along.
_thread = threading.local()


class NpuCall:
    """The NPU's side of one call. It is this thread's running call until it finishes or dies."""

    def __init__(self, op: str, context: Context | None, place: Place) -> None:
        self.device = place.device
        self.context, self.stream = npu_handle_of(context, op, *place)
        # Arguments whose owners know nothing of our stream, and would reuse the memory too soon.
        self.held: list[Block] = []
        _thread.call = weakref.ref(self)

    def finish(self) -> None:
        """To call once the work is queued."""
        _thread.call = None
        if self.held:
            _native.pbk_context_synchronize(self.context)


def running_call() -> NpuCall | None:
    """The call on NPU tensors that this thread is making, if any."""
    reference = getattr(_thread, "call", None)
    return reference() if reference else None
