"""Contexts: how many threads a call uses, and the scratch memory that calls share."""

from typing import Any, Self, SupportsIndex

from . import _native
from ._errors import ArgumentError


class Context:
    """Immutable settings and reusable scratch memory, for the `context=` of any op.

    Any number of threads may use one context at once. It is freed by `close()`, by a `with` block
    or by the garbage collector.

    Args:
        threads: The most threads that one call uses. By default PULLBACK_NUM_THREADS, or else what
            the CPU affinity and the cgroup quota allow.
        parallel_for: The address of a C `pbk_parallel_for` that lends the host's own threads. By
            default, the library's pool runs the work.
        parallel_for_data: The address that `parallel_for` gets first. Both must outlive the
            context.
    """

    __slots__ = ("_handle",)

    def __init__(
        self,
        threads: SupportsIndex | None = None,
        *,
        parallel_for: int = 0,
        parallel_for_data: int = 0,
    ) -> None:
        if threads == 0:  # C would take it for the default.
            raise ArgumentError("context_create: threads is 0, expected at least 1, or None")
        count = 0 if threads is None else threads
        options = (count, _native.PBK_FALLBACK_ALLOW, 0, 0, parallel_for, parallel_for_data)
        (self._handle,) = _native.pbk_context_create(options)

    @property
    def threads(self) -> int:
        """The most threads that one call uses."""
        return int(_native.pbk_context_threads(handle_of(self)))

    @property
    def isa(self) -> str:
        """The instruction set of the CPU kernels: "baseline", "avx2", "avx512" or "neon"."""
        return str(_native.pbk_context_isa(handle_of(self)))

    def release_memory(self) -> None:
        """Returns idle scratch memory, and the blocks that dead results left, to the system."""
        _native.pbk_context_release_memory(handle_of(self))

    def close(self) -> None:
        """Frees the context once the calls that are running on it end. Results stay valid."""
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = "closed" if self._handle is None else f"threads={self.threads}"
        return f"<pullback.Context {state}>"


_default: Context | None = None  # Made on first use, so that importing starts nothing.


def default_context() -> Context:
    """The context of calls on host tensors that name none."""
    global _default
    if _default is None:
        _default = Context()
    return _default


def handle_of(context: Context, op: str = "Context") -> Any:
    """The pbk_context. A call that holds it is safe from a concurrent close()."""
    if not isinstance(context, Context):
        raise ArgumentError(f"{op}: context is a {type(context).__name__}, expected a Context")
    handle = context._handle
    if handle is None:
        raise ArgumentError(f"{op}: context is closed")
    return handle


def set_num_threads(n: SupportsIndex) -> None:
    """Sets the most threads that one call uses, unless it is given a `context=`."""
    global _default
    _default = Context(n)


def get_num_threads() -> int:
    """The most threads that one call uses, unless it is given a `context=`."""
    return default_context().threads


def release_memory() -> None:
    """Returns the library's cached memory to the system. The caches are bounded without it."""
    default_context().release_memory()


def info() -> dict[str, Any]:
    """The library's `version`, and the `isa` and `threads` that calls use by default."""
    context = default_context()
    return {"version": _native.pbk_version(), "isa": context.isa, "threads": context.threads}
