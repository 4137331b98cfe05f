"""Contexts: the threads or the NPU stream that a call uses, and the memory that calls share."""

import collections
import functools
import threading
from typing import Any, Self, SupportsIndex

from . import _native, _openmp
from ._errors import ArgumentError

_TIERS = {
    "dedicated": _native.PBK_TIER_DEDICATED,
    "composed": _native.PBK_TIER_COMPOSED,
    "round_trip": _native.PBK_TIER_ROUND_TRIP,
}
# Each pbk_context keeps scratch on its NPU. This allows four streams on each of eight devices.
_MAX_STREAMS = 32


def _calls_of(handle: Any) -> dict[str, int]:
    return {name: _native.pbk_context_npu_calls(handle, tier) for name, tier in _TIERS.items()}


class Context:
    """Immutable settings and reusable scratch memory, for the `context=` of any op.

    Any number of threads may use one context at once. It is freed by `close()`, by a `with` block
    or by the garbage collector.

    Args:
        threads: The most threads that one call uses. By default PULLBACK_NUM_THREADS, or else what
            the CPU affinity and the cgroup quota allow.
        npu_device: The index of the one NPU to serve. By default, whichever the tensors are on.
        npu_stream: The address of an `aclrtStream` of that NPU, which must outlive the context and
            its results. By default, torch_npu's current stream for its tensors, or else our own.
        allow_fallback: Whether an op that CANN cannot run may make a round trip through the CPU.
            If not, it raises `UnsupportedError`.
        parallel_for: The address of a C `pbk_parallel_for` that lends the host's own threads. By
            default, the library's pool runs the work.
        parallel_for_data: The address that `parallel_for` gets first. Both must outlive the
            context.
    """

    __slots__ = ("_device", "_evicted_calls", "_handle", "_lock", "_options", "_stream", "_streams")

    def __init__(
        self,
        threads: SupportsIndex | None = None,
        *,
        npu_device: SupportsIndex | None = None,
        npu_stream: SupportsIndex | None = None,
        allow_fallback: bool = True,
        parallel_for: int = 0,
        parallel_for_data: int = 0,
    ) -> None:
        if threads == 0:  # C would take it for the default.
            raise ArgumentError("context_create: threads is 0, expected at least 1, or None")
        count = 0 if threads is None else threads
        if npu_stream is not None and npu_device is None:
            raise ArgumentError("context_create: npu_stream needs npu_device=, its NPU's index")
        if allow_fallback not in (True, False):  # Such as "forbid", which is true.
            raise ArgumentError(
                f"context_create: allow_fallback is {allow_fallback!r}, expected True or False"
            )
        policy = _native.PBK_FALLBACK_ALLOW if allow_fallback else _native.PBK_FALLBACK_FORBID
        self._options = (count, policy), (parallel_for, parallel_for_data)
        self._handle = self._create(0 if npu_device is None else npu_device, npu_stream or 0)
        self._device = None if npu_device is None else int(npu_device)
        self._stream = None if npu_stream is None else int(npu_stream)
        # A pbk_context for each (device, stream), the least recently used first.
        self._streams: dict[tuple[int, int], Any] = {}
        self._evicted_calls: collections.Counter[str] = collections.Counter()
        self._lock = threading.RLock()

    def _create(self, device: SupportsIndex, stream: SupportsIndex) -> Any:
        before, after = self._options
        return _native.pbk_context_create((*before, device, stream, *after))[0]

    def _on_npu(self, op: str, device: int, stream: int) -> tuple[Any, int]:
        """The pbk_context and the stream for tensors that are on `stream`, or on none if 0."""
        if self._device not in (None, device):
            raise ArgumentError(
                f"{op}: the tensors are on NPU {device}, expected the context's NPU {self._device}"
            )
        stream = self._stream or stream
        with self._lock:
            handle = self._streams.pop((device, stream), None) or self._create(device, stream)
            self._streams[device, stream] = handle
            if len(self._streams) > _MAX_STREAMS:
                evicted = self._streams.pop(next(iter(self._streams)))
                self._evicted_calls.update(_calls_of(evicted))
                _native.pbk_context_synchronize(evicted)  # Out of synchronize()'s reach from now.
        return handle, stream

    def _handles(self) -> list[Any]:
        handle = handle_of(self)
        with self._lock:
            return [handle, *self._streams.values()]

    @property
    def threads(self) -> int:
        """The most threads that one call uses."""
        return int(_native.pbk_context_threads(handle_of(self)))

    @property
    def isa(self) -> str:
        """The instruction set of the CPU kernels: "baseline", "avx2", "avx512" or "neon"."""
        return str(_native.pbk_context_isa(handle_of(self)))

    def npu_calls(self) -> dict[str, int]:
        """How many calls on NPU tensors ran in each tier: dedicated, composed and round_trip."""
        with self._lock:
            calls = [self._evicted_calls, *map(_calls_of, self._handles())]
            return {tier: sum(counts[tier] for counts in calls) for tier in _TIERS}

    def synchronize(self) -> None:
        """Waits for the work that it has queued on NPUs. A fault in a kernel is raised here."""
        for handle in self._handles():
            _native.pbk_context_synchronize(handle)

    def release_memory(self) -> None:
        """Returns idle scratch memory, and the blocks that dead results left, to the system."""
        for handle in self._handles():
            _native.pbk_context_release_memory(handle)

    def close(self) -> None:
        """Frees the context once the calls that are running on it end. Results stay valid."""
        self._handle = None
        with self._lock:
            self._streams.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "closed" if self._handle is None else f"threads={self.threads}"
        return f"<pullback.Context {state}>"


_default: Context | None = None  # Made on first use, so that importing starts nothing.


def default_context() -> Context:
    """The context of calls that name none."""
    global _default
    if _default is None:
        _default = Context()
    return _default


@functools.lru_cache(maxsize=1)
def _twin_on_pytorch_threads(default: Context, threads: int) -> Context:
    if threads != default.threads or not (lent := _openmp.pytorch_threads()):
        return default
    return Context(threads, **lent)


def default_beside_pytorch(threads: int) -> Context:
    """The default context for PyTorch's tensors, on its `threads` if those are as many as ours."""
    default = _default or default_context()
    return default if _openmp.may_be_forked() else _twin_on_pytorch_threads(default, threads)


def handle_of(context: Context | None, op: str = "Context") -> Any:
    """The pbk_context for the host. A call that holds it is safe from a concurrent close()."""
    if context is None:
        return (_default or default_context())._handle
    if not isinstance(context, Context):
        raise ArgumentError(f"{op}: context has type {type(context).__name__}, expected a Context")
    handle = context._handle
    if handle is None:
        raise ArgumentError(f"{op}: context is closed")
    return handle


def npu_handle_of(context: Context | None, op: str, device: int, stream: int) -> tuple[Any, int]:
    """The pbk_context for NPU tensors, and the stream that it borrows, or 0."""
    handle_of(context, op)
    return (context or default_context())._on_npu(op, device, stream)


def set_num_threads(n: SupportsIndex) -> None:
    """Sets the most threads that one call uses, unless it is given a `context=`."""
    global _default
    context = Context(n)
    if _default is not None:  # Its counts carry over, and no queued work is forgotten.
        _default.synchronize()
        context._evicted_calls.update(_default.npu_calls())
    _default = context


def get_num_threads() -> int:
    """The most threads that one call uses, unless it is given a `context=`."""
    return default_context().threads


def release_memory() -> None:
    """Returns the library's cached memory to the system. The caches are bounded without it."""
    _twin_on_pytorch_threads.cache_clear()
    default_context().release_memory()


def synchronize() -> None:
    """Waits for the NPU work of calls that named no `context=`. Raises if a kernel has failed."""
    default_context().synchronize()


def npu_calls() -> dict[str, int]:
    """How many calls on NPU tensors that named no `context=` ran in each tier."""
    return default_context().npu_calls()


def info() -> dict[str, Any]:
    """The library's `version`, and the `isa` and `threads` that calls use by default."""
    context = default_context()
    return {"version": _native.pbk_version(), "isa": context.isa, "threads": context.threads}
