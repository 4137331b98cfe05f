"""What each framework needs beyond plain DLPack.

No framework is imported here: its adapter is made when the first of its arrays arrives.
"""

import functools
import operator
import sys
from collections.abc import Sequence
from typing import Any

from . import _native
from ._context import Context, default_beside_pytorch
from ._errors import ArgumentError, make_error
from ._streams import NpuCall, Place, running_call
from ._tensor import Tensor, as_ndarray, create
from ._types import DTYPES, NPU_TYPES, Array, Block, dtype_name

# Types that the extension reads by itself, each with its DLPack exchange table or None.
_direct_types: dict[type, object] = {}

# ACL's NCHW, NHWC, ND and NCDHW are plain strided memory. The other formats only look it in DLPack.
_PLAIN_NPU_FORMATS = (0, 1, 2, 30)
_NPU_FORMAT_ND = 2


class Framework:
    """Any producer of DLPack. In each method, `where` is the "op: argument" for a message."""

    host_only = False

    def default_context(self) -> Context | None:
        """What serves its tensors on the host, if not the package's default."""
        return None

    def place(self, tensor: Any) -> Place | None:
        """Where a tensor is, if on an NPU."""
        try:
            kind, index = tensor.__dlpack_device__()
        except Exception:  # Whatever is wrong with it, borrow() will say.
            return None
        return Place(index) if kind in NPU_TYPES else None

    def borrow(self, tensor: Any, where: str) -> Block:
        """An input, without a copy where one can be avoided."""
        return self._consume(tensor, where)[0]

    def borrow_output(self, tensor: Any, where: str) -> Any:
        """What to pass to C for an output, which is refused if it must not be written."""
        block, writable = self._consume(tensor, where)
        if not writable:
            raise ArgumentError(
                f"{where} is read-only, a copy, or in a legacy DLPack capsule that cannot say;"
                " pass a writable array, or leave out= unset"
            )
        return block

    def are_plain_outputs(self, tensors: Sequence[Any]) -> bool:
        """A quick test for an op on real floats, which may take a list that passes as it is."""
        return False

    def mark_written(self, tensors: Sequence[Any]) -> None:
        """Tells the framework that an op has changed some of its tensors."""

    def allocate(self, context: Any, spec: bytes, op: str, name: str) -> Any:
        """What to pass to C for a new result on the host."""
        return create(op, context, spec)

    def allocate_on_npu(self, call: NpuCall, spec: bytes, op: str) -> Array:
        """A new result on the call's NPU."""
        return Tensor(create(op, call.context, spec), call.context)

    def wrap(self, block: Block) -> Array:
        """What `allocate` returned, as one of the framework's arrays, without a copy."""
        return Tensor(block)

    def _export(self, tensor: Any) -> object:
        try:
            return tensor.__dlpack__(max_version=(1, 0))
        except TypeError:  # The producer is older than DLPack 1.0.
            return tensor.__dlpack__()

    def _order(self, tensor: Any, block: Block) -> None:
        """Orders the running call with the other uses of an NPU tensor that has been exported."""
        if call := running_call():
            call.held.append(block)

    def _consume(self, tensor: Any, where: str, code: int | None = None) -> tuple[Block, bool]:
        if not hasattr(tensor, "__dlpack__"):
            raise ArgumentError(
                f"{where} has type {type(tensor).__name__}, expected a tensor with __dlpack__,"
                " such as numpy.asarray(...) or torch.as_tensor(...) makes"
            )
        try:
            block, writable = _native.consume(self._export(tensor), code)
        except MemoryError:
            raise
        except Exception as cause:
            raise ArgumentError(
                f"{where} cannot cross DLPack ({cause}); pass a plain, dense copy on the CPU"
            ) from cause
        if _native.pbk_tensor_view(block)[0][0] in NPU_TYPES:
            self._order(tensor, block)
        return block, writable


class Own(Framework):
    """pullback.Tensor."""

    def place(self, tensor: Tensor) -> Place | None:
        return None if tensor._context is None else super().place(tensor)

    def borrow(self, tensor: Tensor, where: str) -> Block:
        if tensor._context is not None:
            call = running_call()
            if call is None or call.context is not tensor._context:
                tensor._wait()
                self._order(tensor, tensor._block)
        return tensor._block

    borrow_output = borrow


@functools.lru_cache(maxsize=64)  # NumPy spells it anew each time, which takes microseconds.
def _numpy_name(dtype: Any) -> str:
    return str(dtype.name)


class NumPy(Framework):
    """NumPy, with the bfloat16 and float8 types of ml_dtypes."""

    host_only = True

    def __init__(self) -> None:
        self._numpy = sys.modules["numpy"]
        _direct_types[self._numpy.ndarray] = None

    def borrow(self, tensor: Any, where: str) -> Block:
        masked = sys.modules.get("numpy.ma")
        if masked is not None and masked.is_masked(tensor):
            raise ArgumentError(f"{where} has masked elements; call .filled() first")
        array = self._numpy.asarray(tensor)
        dtype = array.dtype
        if (name := _numpy_name(dtype)) not in DTYPES:
            raise ArgumentError(
                f"{where} is {dtype}, which DLPack lacks; convert it with .astype()"
            )
        if not dtype.isnative:
            raise ArgumentError(
                f"{where} has its bytes swapped ({dtype.str}); call .astype({dtype.name!r}) first"
            )
        if not array.flags.aligned:
            raise ArgumentError(f"{where} is not aligned to its elements; call .copy() first")
        if dtype.isbuiltin == 2:  # ml_dtypes: NumPy exports only the bits.
            return self._consume(array.view(f"u{dtype.itemsize}"), where, DTYPES[name][0])[0]
        return self._consume(array, where)[0]

    def borrow_output(self, tensor: Any, where: str) -> Any:
        if not tensor.flags.writeable:
            raise ArgumentError(f"{where} is read-only; pass a writable array, such as its .copy()")
        return tensor

    def are_plain_outputs(self, tensors: Sequence[Any]) -> bool:
        is_writeable = operator.attrgetter("flags.writeable")
        return set(map(type, tensors)) == {self._numpy.ndarray} and all(map(is_writeable, tensors))

    wrap = staticmethod(as_ndarray)

    def _export(self, tensor: Any) -> object:
        try:
            return super()._export(tensor)
        except BufferError:
            if tensor.flags.writeable:
                raise
            return super()._export(tensor.copy())  # NumPy before 2.1 exports nothing read-only.


class Torch(Framework):
    """PyTorch, and torch_npu. Inputs may require grad; results never do."""

    def __init__(self) -> None:
        self._torch = torch = sys.modules["torch"]
        self._table = table = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)
        if table is not None:
            _direct_types[torch.Tensor] = _direct_types[torch.nn.Parameter] = table

    def default_context(self) -> Context:
        return default_beside_pytorch(self._torch.get_num_threads())

    def place(self, tensor: Any) -> Place | None:
        if tensor.is_cpu or tensor.device.type != "npu":  # __dlpack_device__ knows no NPU.
            return None
        index = tensor.device.index
        return Place(index, self._torch.npu.current_stream(index).npu_stream)

    def borrow(self, tensor: Any, where: str) -> Block:
        if remedy := self._remedy(tensor):
            raise ArgumentError(f"{where} is {remedy}")
        if self._has_lazy_flag(tensor):
            tensor = tensor.detach().clone()  # Its values are in a flag, which DLPack would drop.
        if self._has_private_format(tensor):
            tensor = sys.modules["torch_npu"].npu_format_cast(tensor.detach(), _NPU_FORMAT_ND)
        return self._consume(tensor, where)[0]

    def borrow_output(self, tensor: Any, where: str) -> Any:
        if tensor.requires_grad and self._torch.is_grad_enabled():
            raise ArgumentError(
                f"{where} requires grad, and autograd cannot record the write;"
                " call under torch.no_grad()"
            )
        if tensor.is_inference() and not self._torch.is_inference_mode_enabled():
            raise ArgumentError(
                f"{where} is an inference tensor;"
                " call under torch.inference_mode(), or pass a clone"
            )
        if self._has_lazy_flag(tensor):
            raise ArgumentError(
                f"{where} is lazily negated, conjugated or zeroed; pass its .clone() instead"
            )
        if self._has_private_format(tensor):
            raise ArgumentError(
                f"{where} is in a private NPU format; pass torch_npu.npu_format_cast(tensor, 2)"
            )
        return tensor

    def are_plain_outputs(self, tensors: Sequence[Any]) -> bool:
        torch, kind = self._torch, self._torch.Tensor
        faults = [kind.is_neg, kind._is_zerotensor]
        if torch.is_grad_enabled():
            faults.append(operator.attrgetter("requires_grad"))
        if not torch.is_inference_mode_enabled():
            faults.append(kind.is_inference)
        return (
            "torch_npu" not in sys.modules  # Which alone has private formats.
            and set(map(type, tensors)) <= {kind, torch.nn.Parameter}
            and not any(any(map(fault, tensors)) for fault in faults)
        )

    def mark_written(self, tensors: Sequence[Any]) -> None:
        self._torch.autograd.graph.increment_version(tensors)

    def allocate_on_npu(self, call: NpuCall, spec: bytes, op: str) -> Array:
        # Its allocator reuses memory in stream order, whereas ours must wait to free any.
        return self._empty(spec, f"npu:{call.device}")

    def wrap(self, block: Block) -> Array:
        if self._table is not None:
            return _native.export_through(self._table, block)
        return self._torch.utils.dlpack.from_dlpack(_native.pbk_tensor_export_legacy(block)[0])

    def _empty(self, spec: bytes, device: str) -> Array:
        dtype, shape, strides = _native.describe_spec(spec)
        dtype = getattr(self._torch, dtype_name(dtype))
        return self._torch.empty_strided(shape, strides, dtype=dtype, device=device)

    def _export(self, tensor: Any) -> object:
        # __dlpack__ refuses parameters, and only this route is patched by torch_npu.
        return self._torch.utils.dlpack.to_dlpack(tensor if tensor.is_cpu else tensor.detach())

    def _order(self, tensor: Any, block: Block) -> None:
        # torch_npu holds launches in a queue on the host, and reading the stream's address flushes
        # it. This is the last that happens to each argument, so nothing of ours can overtake them.
        stream = self._torch.npu.current_stream(tensor.device.index)
        address, call = stream.npu_stream, running_call()
        if call is None or not address or address != call.stream:
            stream.synchronize()
            super()._order(tensor, block)

    def _has_private_format(self, tensor: Any) -> bool:
        if tensor.is_cpu or tensor.device.type != "npu":
            return False
        return int(sys.modules["torch_npu"].get_npu_format(tensor)) not in _PLAIN_NPU_FORMATS

    def _has_lazy_flag(self, tensor: Any) -> bool:
        return bool(tensor.is_neg() or tensor.is_conj() or tensor._is_zerotensor())

    def _remedy(self, tensor: Any) -> str | None:
        """What keeps a tensor from being plain strided memory, and what to do about it."""
        torch = self._torch
        if tensor.is_nested:
            return "a nested tensor; call .to_padded_tensor() first"
        if tensor.layout != torch.strided:
            return f"in the layout {tensor.layout}; call .to_dense() first"
        if tensor.is_quantized:
            return "quantized; call .dequantize() first"
        if tensor.is_meta:
            return "on the meta device, and has no data; make it on the CPU"
        if torch.nn.parameter.is_lazy(tensor):
            return "not initialised yet; run its lazy module once first"
        if torch._C._functorch.is_functorch_wrapped_tensor(tensor):
            return "wrapped by a torch.func transform; call the op outside the transform"
        if tensor.numel() > 0 and tensor.untyped_storage().nbytes() == 0:
            return "without storage, which has been freed; pass a tensor that holds its data"
        if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            return f"a {type(tensor).__name__} that intercepts ops; pass the plain tensor it wraps"
        return None


class ResizableTorch(Torch):
    """PyTorch with results from its own allocator: what comes through DLPack cannot be resized."""

    def allocate(self, context: Any, spec: bytes, op: str, name: str) -> Any:
        if name == "tape":  # Nobody resizes one, and our cache spares it page faults.
            return super().allocate(context, spec, op, name)
        return self._empty(spec, "cpu")

    def wrap(self, block: Block) -> Array:
        return block if isinstance(block, self._torch.Tensor) else super().wrap(block)


class ReadOnlyTorch(Torch):
    """PyTorch's ReadOnlyTensorWrapper, which answers no question about the tensor that it wraps."""

    def place(self, tensor: Any) -> Place | None:
        return super().place(tensor.as_subclass(self._torch.Tensor))

    def borrow(self, tensor: Any, where: str) -> Block:
        return super().borrow(tensor.as_subclass(self._torch.Tensor), where)

    def borrow_output(self, tensor: Any, where: str) -> Any:
        raise ArgumentError(f"{where} is read-only; pass the tensor that it wraps")


class Jax(Framework):
    """JAX, outside its transformations."""

    host_only = True

    def __init__(self) -> None:
        self._jax = sys.modules["jax"]

    def borrow(self, tensor: Any, where: str) -> Block:
        if isinstance(tensor, self._jax.core.Tracer):
            raise ArgumentError(f"{where} is being traced; call the op through jax.pure_callback")
        return super().borrow(tensor, where)

    def borrow_output(self, tensor: Any, where: str) -> Any:
        raise ArgumentError(f"{where} is a JAX array, which is immutable; pass a NumPy array")

    def allocate(self, context: Any, spec: bytes, op: str, name: str) -> Any:
        dtype = dtype_name(_native.describe_spec(spec)[0])
        if self._jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise ArgumentError(
                f"{op}: JAX would narrow the {dtype} result;"
                " call jax.config.update('jax_enable_x64', True), or pass NumPy arrays"
            )
        return super().allocate(context, spec, op, name)

    def wrap(self, block: Block) -> Array:
        return self._jax.dlpack.from_dlpack(Tensor(block))


_by_type: dict[type, Framework] = {Tensor: Own()}  # Spares the search for a type seen before.
_ARRAY_TYPES = (
    ("numpy", "ndarray", NumPy),
    ("numpy", "generic", NumPy),
    ("torch.utils.dlpack", "ReadOnlyTensorWrapper", ReadOnlyTorch),
    ("torch", "Tensor", Torch),
    ("jax", "Array", Jax),
)


@functools.cache
def _adapter(kind: type[Framework]) -> Framework:
    return kind()


def framework_of(tensor: object) -> Framework:
    """The adapter for the framework that `tensor` comes from."""
    if known := _by_type.get(type(tensor)):
        return known
    for module, name, kind in _ARRAY_TYPES:
        if isinstance(tensor, getattr(sys.modules.get(module), name, ())):
            return _by_type.setdefault(type(tensor), _adapter(kind))
    return _adapter(Framework)


def borrow(tensor: object, where: str) -> Block:
    """Any tensor as a Block. The extension calls this for whatever it cannot read by itself."""
    return framework_of(tensor).borrow(tensor, where)


_native.connect(make_error, borrow, _direct_types)
