"""A mock of torch_npu over the stand-in for CANN, with the traps of the real one.

- Launches wait in a queue on the host until the stream's address is read.
- The allocator hands a dead tensor's memory to the next one on its stream, at once.
- Only the patched to_dlpack exports, as kDLExtDev. It waits for nothing, refuses a tensor that
  requires grad, and passes a private format off as strided memory.
"""

import collections
import ctypes
import types
import weakref

import stand_in
import torch

ND, FRACTAL_NZ = 2, 29
_BLOCK_BYTES = 1 << 16

_empty_strided, _to_dlpack = torch.empty_strided, torch.utils.dlpack.to_dlpack
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_host_queue = collections.deque()


class Stream:
    def __init__(self, device=0):
        self.device, self._address, self.free_blocks = device, stand_in.create_stream(device), []

    @property
    def npu_stream(self):
        while _host_queue:
            stand_in.write_later(*_host_queue.popleft())
        return self._address

    def synchronize(self):
        stand_in.drain_stream(self.npu_stream)


_current = [Stream(0), Stream(1)]


def set_stream(stream):
    _current[stream.device] = stream


class NpuTensor(torch.Tensor):
    """Its storage is device memory, which faults if PyTorch's own kernels touch it."""

    __torch_function__ = torch._C._disabled_torch_function_impl
    is_cpu = False
    format = ND

    @property
    def device(self):
        return types.SimpleNamespace(type="npu", index=self.npu_index)

    def __repr__(self):
        return f"<NpuTensor {list(self.shape)}>"

    def __dlpack__(self, **options):
        raise BufferError("not patched")

    def __dlpack_device__(self):
        raise ValueError("Unknown device type npu for Dlpack")

    def detach(self):
        alias = super().detach().as_subclass(NpuTensor)
        alias.__dict__.update(self.__dict__)
        return alias

    def cpu(self):
        _current[self.npu_index].synchronize()
        host = _empty_strided(self.shape, self.stride(), dtype=self.dtype)
        stand_in.read(host.data_ptr(), self.data_ptr(), host.nbytes)
        return host


def empty_strided(shape, strides, *, dtype, device):
    stream = _current[int(device.removeprefix("npu:"))]
    free = stream.free_blocks
    address = free.pop() if free else stand_in.allocate(stream.device, _BLOCK_BYTES)
    memory = (ctypes.c_char * _BLOCK_BYTES).from_address(address)
    weakref.finalize(memory, free.append, address)
    tensor = torch.frombuffer(memory, dtype=dtype).as_strided(shape, strides).as_subclass(NpuTensor)
    tensor.npu_index = stream.device
    return tensor


def to_npu(host, device=0, format=ND):
    """Like host.to("npu", non_blocking=True), for a tensor without gaps."""
    tensor = empty_strided(host.shape, host.stride(), dtype=host.dtype, device=f"npu:{device}")
    data = ctypes.string_at(host.data_ptr(), host.nbytes)
    tensor.format, tensor.values = format, host
    stored = data if format == ND else data[::-1]
    _host_queue.append((_current[device]._address, tensor.data_ptr(), stored, len(stored)))
    return tensor


def get_npu_format(tensor):
    return tensor.format


def npu_format_cast(tensor, format):
    return to_npu(tensor.values, tensor.npu_index, format)


def to_dlpack(tensor):
    capsule = _to_dlpack(tensor)
    if isinstance(tensor, NpuTensor):
        assert not tensor.requires_grad
        device = (ctypes.c_int32 * 2).from_address(_capsule_pointer(capsule, b"dltensor") + 8)
        device[:] = 12, tensor.npu_index
    return capsule


torch.npu = types.SimpleNamespace(current_stream=_current.__getitem__, set_stream=set_stream)
torch.empty_strided = empty_strided
torch.utils.dlpack.to_dlpack = to_dlpack
