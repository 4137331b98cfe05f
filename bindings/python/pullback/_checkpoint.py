"""Checkpoints, in the safetensors format."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from . import _native
from ._context import Context, handle_of
from ._devices import to_device
from ._errors import ArgumentError, Error, report_as
from ._frameworks import borrow, framework_of
from ._tensor import Tensor, create
from ._types import Block, TensorLike

Path: TypeAlias = str | os.PathLike[str]
Contents: TypeAlias = bytes | bytearray | memoryview


def save(
    path: Path,
    tensors: Mapping[str, TensorLike],
    metadata: Mapping[str, str] | None = None,
    *,
    context: Context | None = None,
) -> None:
    """Writes named tensors, and metadata that maps strings to strings, as a safetensors file.

    The tensors may have any strides, and may share memory. The file takes the place of any old one
    only once it is whole and synced, so a failed or killed save leaves the old one as it was.
    """
    file = _encode_path("save", path)
    names, blocks, keys, values = [], [], [], []
    for name, tensor in _items("tensors", tensors):
        names.append(_encode("a name in tensors", name))
        blocks.append(_on_host(tensor, f"save: tensors[{name!r:.200}]", context))
    for key, value in _items("metadata", {} if metadata is None else metadata):
        keys.append(_encode("a key in metadata", key))
        values.append(_encode(f"metadata[{key!r:.200}]", value))
    _native.pbk_save(handle_of(context, "save"), file, names, blocks, keys, values)


def load(path_or_bytes: Path | Contents, *, context: Context | None = None) -> dict[str, Tensor]:
    """Returns the tensors of a safetensors file, or of its contents, in the order of its header.

    Each is row-major, writable and aligned, and has memory of its own.
    """
    handle = handle_of(context, "load")
    tensors = {}
    with _opened("load", handle, path_or_bytes) as checkpoint:
        for index in range(_native.pbk_checkpoint_count(checkpoint)):
            (name,) = _native.pbk_checkpoint_name(checkpoint, index)
            block = create("load", handle, *_native.pbk_checkpoint_spec(checkpoint, name))
            _native.pbk_checkpoint_read(handle, checkpoint, name, block)
            tensors[name.decode()] = Tensor(block)
    return tensors


def load_metadata(
    path_or_bytes: Path | Contents, *, context: Context | None = None
) -> dict[str, str]:
    """Returns the metadata of a safetensors file, or of its contents, and reads no tensor."""
    metadata = {}
    with _opened("load_metadata", handle_of(context, "load_metadata"), path_or_bytes) as checkpoint:
        for index in range(_native.pbk_checkpoint_metadata_count(checkpoint)):
            (key,) = _native.pbk_checkpoint_metadata_key(checkpoint, index)
            (value,) = _native.pbk_checkpoint_metadata(checkpoint, key)
            metadata[key.decode()] = value.decode()
    return metadata


@contextlib.contextmanager
def _opened(op: str, handle: Any, source: Any) -> Iterator[Any]:
    """A pbk_checkpoint that has read the header. Errors of C calls on it are reported as `op`'s."""
    # Closed here, so that a traceback which is kept holds neither the file nor the buffer.
    with contextlib.ExitStack() as stack:
        try:
            if isinstance(source, (str, os.PathLike)):
                (checkpoint,) = _native.pbk_load_metadata(handle, _encode_path(op, source))
            else:
                borrowed = stack.enter_context(_contents(op, source))
                (checkpoint,) = _native.pbk_load_metadata_bytes(handle, borrowed)
            stack.callback(_native.close_checkpoint, checkpoint)
            yield checkpoint
        except Error as error:
            report_as(op, error)
            raise


def _contents(op: str, source: Any) -> memoryview:
    """A view, which also keeps a bytearray from being resized and a mapping from being closed."""
    try:
        view = memoryview(source)
    except (TypeError, ValueError):
        raise ArgumentError(
            f"{op}: path_or_bytes has type {type(source).__name__}, expected a path or bytes"
        ) from None
    return view if view.c_contiguous else memoryview(view.tobytes())


def _encode_path(op: str, path: Any) -> bytes:
    try:
        encoded = os.fsencode(path)
    except TypeError:
        raise ArgumentError(
            f"{op}: path has type {type(path).__name__}, expected a str or an os.PathLike"
        ) from None
    except UnicodeError as cause:
        raise ArgumentError(f"{op}: path cannot name a file ({cause})") from None
    if b"\0" in encoded:
        raise ArgumentError(f"{op}: path has a NUL in it")
    return encoded


def _items(name: str, mapping: Any) -> Any:
    if not hasattr(mapping, "items"):
        raise ArgumentError(f"save: {name} has type {type(mapping).__name__}, expected a dict")
    return mapping.items()


def _encode(what: str, text: object) -> bytes:
    if not isinstance(text, str):
        raise ArgumentError(f"save: {what} has type {type(text).__name__}, expected a str")
    return text.encode(errors="surrogatepass")  # The library refuses a surrogate, as bad UTF-8.


def _on_host(tensor: TensorLike, where: str, context: Context | None) -> Block:
    """Each tensor on an NPU may belong to another stream, and `to_device` knows which."""
    if framework_of(tensor).place(tensor) is not None:
        tensor = to_device(tensor, "cpu", context=context)
    return borrow(tensor, where)
