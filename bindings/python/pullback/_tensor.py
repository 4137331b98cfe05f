"""pullback.Tensor: a result that belongs to no framework."""

import sys
from typing import Any

from . import _native
from ._context import default_context, handle_of
from ._types import DTYPE_NAMES, Block, Device


def copy_of(context: Any, block: Block) -> Block:
    """A row-major copy on the same device."""
    device, dtype, shape, _ = _native.pbk_tensor_view(block)
    (copy,) = _native.pbk_tensor_create(context, (device, dtype, shape))
    _native.pbk_copy(context, block, 0, copy)
    return copy


def as_ndarray(numpy: Any, block: Block) -> Any:
    """A NumPy view of a result. Unlike from_dlpack, this is writable and takes ml_dtypes."""
    _, dtype, shape, strides = _native.pbk_tensor_view(block)
    return numpy.ndarray(shape, DTYPE_NAMES[dtype], block, 0, strides)


class Tensor:
    """Memory that an op allocated, when its first tensor came from no framework that we know.

    Pass it to another op, or view it without a copy through `numpy.asarray`, `torch.from_dlpack` or
    any other consumer of DLPack. The memory lives as long as any of those views.
    """

    __slots__ = ("_block",)

    def __init__(self, block: Block) -> None:
        self._block = block

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each axis."""
        return tuple(_native.pbk_tensor_view(self._block)[2])

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def dtype(self) -> str:
        """The name of the element type, such as "float32"."""
        dtype = _native.pbk_tensor_view(self._block)[1]
        return DTYPE_NAMES.get(dtype) or "DLPack type {}, {} bits".format(*dtype)

    def __dlpack_device__(self) -> Device:
        device: Device = _native.pbk_tensor_view(self._block)[0]
        return device

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: Device | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A DLPack capsule, as the Python array API standard specifies."""
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError(f"the tensor is on {self.__dlpack_device__()}, not {dl_device}")
        block = copy_of(handle_of(default_context()), self._block) if copy else self._block
        versioned = max_version is not None and max_version[0] >= 1
        export = _native.pbk_tensor_export if versioned else _native.pbk_tensor_export_legacy
        return export(block)[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        view = as_ndarray(sys.modules["numpy"], self._block)
        return view.astype(view.dtype if dtype is None else dtype, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<pullback.Tensor {self.dtype} {list(self.shape)}>"
