"""The extension that SWIG generates from the C header. Its pbk_ functions are left untyped."""

from collections.abc import Callable
from typing import Any

PBK_ACCUMULATE: int
PBK_FLATTEN: int
PBK_LSTM_GATE_COUNT: int

def connect(
    make_error: Callable[[int, str], Exception],
    borrow: Callable[[Any, str], Any],
    direct_types: dict[type, object],
) -> None: ...
def consume(capsule: object, dtype_code: int | None) -> tuple[Any, bool]: ...
def describe_spec(spec: bytes) -> tuple[tuple[int, int], tuple[int, ...], tuple[int, ...]]: ...
def export_through(exchange_table: object, block: Any) -> Any: ...
def __getattr__(name: str) -> Any: ...
