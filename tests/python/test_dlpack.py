"""What frameworks really export, and what we export to them."""

import ctypes
import gc
import pickle
import warnings

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch

import pullback
import pullback.torch
from support import MOVABLE, Tensors, assert_same_bits, to_numpy


def copy(x, **keywords):
    return pullback.confusion_transpose(x, range(len(x.shape)), x.shape, True, **keywords)


class Foreign:
    """An array of a framework that we do not know."""

    def __init__(self, array):
        self.array, self.shape = array, array.shape

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)


class Legacy(Foreign):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class Copying(Foreign):
    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords | {"copy": True})


def address_in(capsule):
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")


class Edited(Foreign):
    """Overwrites fields of the DLTensor that NumPy exports."""

    class DLTensor(ctypes.Structure):
        _fields_ = (
            ("data", ctypes.c_void_p),
            ("device_type", ctypes.c_int32),
            ("device_id", ctypes.c_int32),
            ("ndim", ctypes.c_int32),
            ("dtype", ctypes.c_uint32),
            ("shape", ctypes.c_void_p),
            ("strides", ctypes.c_void_p),
            ("byte_offset", ctypes.c_uint64),
        )

    def __init__(self, array, **fields):
        super().__init__(array)
        self.fields = fields

    def __dlpack__(self, **keywords):
        capsule = self.array.__dlpack__(**keywords)
        address = address_in(capsule)
        tensor = self.DLTensor.from_address(address + 32)  # After version, context, deleter, flags.
        for name, value in self.fields.items():
            setattr(tensor, name, value)
        return capsule


class ArraySubclass(np.ndarray):
    pass


class TensorSubclass(torch.Tensor):
    pass


def read_only(array):
    array.flags.writeable = False
    return array


def quietly(make):
    with warnings.catch_warnings(action="ignore"):
        return make()


def grid():
    return np.arange(6, dtype="float32").reshape(2, 3)


def torch_grid():
    return torch.from_numpy(grid())


GRIDS = {
    "numpy": (grid, np.ndarray),
    "read-only": (lambda: read_only(grid()), np.ndarray),
    "from bytes": (lambda: np.frombuffer(grid().tobytes(), "float32").reshape(2, 3), np.ndarray),
    "fortran": (lambda: np.asfortranarray(grid()), np.ndarray),
    "reversed": (lambda: grid()[::-1, ::-1].copy()[::-1, ::-1], np.ndarray),
    "numpy subclass": (lambda: grid().view(ArraySubclass), np.ndarray),
    "nothing masked": (lambda: np.ma.array(grid()), np.ndarray),
    "torch": (torch_grid, torch.Tensor),
    "parameter": (lambda: torch.nn.Parameter(torch_grid()), torch.Tensor),
    "in a graph": (lambda: torch_grid().requires_grad_() * 1, torch.Tensor),
    "inference": (torch.inference_mode()(lambda: torch_grid() * 1), torch.Tensor),
    "torch subclass": (lambda: torch_grid().as_subclass(TensorSubclass), torch.Tensor),
    "storage offset": (lambda: torch.arange(-3.0, 6).reshape(3, 3)[1:], torch.Tensor),
    "lazily negated": (lambda: (-1j * torch_grid()).conj().imag, torch.Tensor),
    "jax": (lambda: jnp.asarray(grid()), jax.Array),
    "foreign": (lambda: Foreign(grid()), pullback.Tensor),
    "legacy": (lambda: Legacy(grid()), pullback.Tensor),
    "null strides": (lambda: Edited(grid(), strides=None), pullback.Tensor),
    "byte offset": (
        lambda: Edited(np.arange(-2, 6, dtype="float32")[:6].reshape(2, 3), byte_offset=8),
        pullback.Tensor,
    ),
    "ours": (lambda: copy(Foreign(grid())), pullback.Tensor),
}


@pytest.mark.parametrize(("make", "result_type"), GRIDS.values(), ids=GRIDS)
def test_every_kind_of_input_reads_the_same(make, result_type):
    result = pullback.confusion_transpose(make(), (1, 0), (6,), True)
    assert isinstance(result, result_type)
    assert to_numpy(result).tolist() == [0, 3, 1, 4, 2, 5]
    assert not getattr(result, "requires_grad", False)


@pytest.mark.parametrize("dtype", MOVABLE)
@pytest.mark.parametrize("framework", ["numpy", "torch", "jax"])
def test_dtypes_come_back_as_they_went(framework, dtype):
    x = Tensors(0, framework.replace("jax", "numpy")).input((3, 5), dtype)
    with jax.enable_x64():
        assert_same_bits(copy(jnp.asarray(x) if framework == "jax" else x), x)


@pytest.mark.parametrize("module", [np, torch, jnp])
@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (2, 0, 3), (1, 1)])
def test_scalars_and_empty_tensors(module, shape):
    x = module.ones(shape)
    assert_same_bits(copy(x), x)


def test_a_numpy_scalar_is_a_tensor():
    a = np.array([1, 2], "float32")
    assert pullback.matmul_backward(a @ a, a, a)[0].tolist() == [5, 10]


def test_null_shape_and_data_are_taken_only_where_nothing_is_there():
    assert np.asarray(copy(Edited(np.array(7.0), shape=None, strides=None))) == 7
    assert copy(Edited(np.ones((0, 3)), data=None)).shape == (0, 3)
    with pytest.raises(pullback.ArgumentError, match=r"x .*NULL"):
        copy(Edited(np.ones((1, 3)), data=None))


def test_another_device_is_refused_unread():
    with pytest.raises(pullback.ArgumentError, match=r"matmul: b .*device"):
        pullback.matmul(np.ones(3), Edited(np.ones(3), device_type=2, data=64))


def test_lazy_conjugates_and_zeros_are_resolved():
    assert copy(torch.tensor([1 + 2j]).conj()).tolist() == [1 - 2j]
    assert copy(torch._efficientzerotensor(4)[1:]).tolist() == [0, 0, 0]


def test_the_first_tensor_picks_the_array_type():
    a, b = torch.nn.Parameter(torch.ones(2, 2, dtype=torch.bfloat16)), np.ones((2, 2), "bfloat16")
    assert pullback.matmul(a, b).dtype == torch.bfloat16
    assert pullback.matmul(b, a).dtype == ml_dtypes.bfloat16


def test_jax_takes_a_result_in_another_memory_order():
    x = np.asfortranarray(np.arange(24, dtype="float32").reshape(2, 3, 4))
    zeros, ones = np.zeros(3), np.ones(3)
    grad_x = pullback.batch_norm_backward_elemt(
        jnp.asarray(x), x, zeros, ones, None, zeros, zeros, [8]
    )
    assert np.array_equal(grad_x + 0, x)


def test_a_result_that_jax_would_narrow_is_refused_before_anything_is_written():
    mean, running = np.ones(3), np.zeros(3)
    with pytest.raises(pullback.ArgumentError, match="jax_enable_x64"):
        pullback.batch_norm_gather_stats_with_counts(
            jnp.ones((2, 3)), mean, mean, running, None, 0.1, 0.0, [2]
        )
    assert not running.any()


def freed():
    tensor = torch.ones(4)[1:]
    tensor.untyped_storage().resize_(0)
    return tensor


UNFIT = {
    r"numpy\.asarray": lambda: [1.0, 2.0],
    r"\.astype\('float32'\)": lambda: np.ones(2, ">f4"),
    r"datetime64.*\.astype": lambda: np.zeros(2, "datetime64[s]"),
    r"object.*\.astype": lambda: np.zeros(2, object),
    r"aligned.*\.copy\(\)": lambda: np.zeros(2, [("a", "f4"), ("b", "u1")])["a"],
    r"\.filled\(\)": lambda: np.ma.array([1.0, 2.0], mask=[True, False]),
    r"sparse.*\.to_dense\(\)": lambda: torch.ones(2).to_sparse(),
    r"\.to_padded_tensor\(\)": lambda: torch.nested.nested_tensor([torch.ones(1), torch.ones(2)]),
    r"\.dequantize\(\)": lambda: torch.quantize_per_tensor(torch.ones(2), 1.0, 0, torch.qint8),
    r"meta device": lambda: torch.ones(2, device="meta"),
    r"lazy module": torch.nn.UninitializedParameter,
    r"without storage": freed,
    r"plain tensor it wraps": lambda: torch.masked.masked_tensor(torch.ones(2), torch.ones(2) > 0),
}


@pytest.mark.parametrize(("advice", "make"), UNFIT.items(), ids=UNFIT)
def test_what_cannot_cross_says_what_to_do(advice, make):
    with pytest.raises(pullback.ArgumentError, match=f"^matmul: b .*{advice}"):
        pullback.matmul(np.ones(2, "float32"), quietly(make))


def test_transformations_say_what_to_do():
    with pytest.raises(pullback.ArgumentError, match="pure_callback"):
        jax.jit(copy)(jnp.ones(2))
    for transform in (torch.vmap, torch.func.functionalize):
        with pytest.raises(pullback.ArgumentError, match="outside the transform"):
            transform(lambda x: copy(x[1:]))(torch.ones(2, 2))


def zeros():
    return np.zeros((2, 3), "float32")


WRITABLE = {
    "numpy": zeros,
    "numpy subclass": lambda: zeros().view(ArraySubclass),
    "torch": lambda: torch.zeros(3, 2).T,
    "torch subclass": lambda: torch.zeros(2, 3).as_subclass(TensorSubclass),
    "foreign": lambda: Foreign(zeros()),
    "ours": lambda: copy(Foreign(zeros())),
}


@pytest.mark.parametrize("make", WRITABLE.values(), ids=WRITABLE)
def test_out_is_written_and_returned(make):
    out = make()
    assert copy(grid(), out=out) is out
    assert np.array_equal(copy(out), grid())


UNWRITABLE = {
    "read-only": lambda: read_only(zeros()),
    "foreign read-only": lambda: Foreign(read_only(zeros())),
    "legacy": lambda: Legacy(zeros()),
    "copying": lambda: Copying(zeros()),
    "jax": lambda: jnp.zeros((2, 3)),
    "numpy view of jax": lambda: np.asarray(jnp.zeros((2, 3))),
    "requires grad": lambda: torch.zeros(2, 3, requires_grad=True),
    "inference": torch.inference_mode()(lambda: torch.zeros(2, 3)),
    "lazily negated": lambda: torch.zeros(2, 3, dtype=torch.complex64).conj().imag,
    "expanded": lambda: torch.zeros(3).expand(2, 3),
}


@pytest.mark.parametrize("make", UNWRITABLE.values(), ids=UNWRITABLE)
def test_out_that_must_not_be_written_is_refused(make):
    out = make()
    with pytest.raises(pullback.ArgumentError, match=r"^confusion_transpose: out "):
        copy(grid(), out=out)
    assert not to_numpy(copy(out)).any()


def test_a_parameter_is_written_under_no_grad():
    out = torch.nn.Parameter(torch.zeros(2, 3))
    with torch.no_grad():
        copy(grid(), out=out)
    assert torch.equal(out, torch_grid())


def test_out_with_a_byte_offset_changes_only_its_own_elements():
    memory = np.zeros(8, "float32")
    copy(np.ones(3, "float32"), out=Edited(memory[:3], byte_offset=8))
    assert memory.tolist() == [0, 0, 1, 1, 1, 0, 0, 0]


def test_autograd_notices_a_write():
    saved = torch.ones(2, 3)
    loss = (torch.ones(2, 3, requires_grad=True) * saved).sum()
    copy(grid(), out=saved[:])
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_running_statistics_are_outputs_too():
    mean, running = torch.ones(3), (torch.zeros(3), torch.zeros(3))

    def gather(*running, counts=2):
        pullback.batch_norm_gather_stats_with_counts(None, mean, mean, *running, 0.1, 0.0, [counts])

    with pytest.raises(pullback.ArgumentError, match="counts"):
        gather(*running, counts=-1)
    gather(*running)
    assert [tensor._version for tensor in (mean, *running)] == [0, 1, 1]
    with pytest.raises(pullback.ArgumentError, match="running_var is a JAX array"):
        gather(None, jnp.zeros(3))


def test_results_are_aligned_and_writable_whatever_the_input():
    memory = np.arange(64, dtype="float32")
    start = (4 - memory.ctypes.data) % 64 // 4
    x = memory[start : start + 20]
    result = copy(read_only(x))
    assert np.array_equal(result, x) and result.flags.writeable
    assert result.ctypes.data % 64 == 0
    assert copy(torch.ones(3)).data_ptr() % 64 == 0


def test_tensor_shares_its_memory_with_every_consumer_and_is_outlived_by_them():
    tensor = copy(Foreign(grid()))
    assert (tensor.shape, tensor.ndim, tensor.dtype) == ((2, 3), 2, "float32")
    views = [np.from_dlpack(tensor), torch.from_dlpack(tensor), np.from_dlpack(Legacy(tensor))]
    copies = [np.from_dlpack(tensor, copy=True), np.array(tensor), np.asarray(tensor, "float64")]
    np.asarray(tensor)[0, 0] = 9
    del tensor
    gc.collect()
    copy(zeros())  # Would reuse the memory, had it been freed.
    assert [view[0, 0] for view in views] == [9, 9, 9]
    assert [own[0, 0] for own in copies] == [0, 0, 0]


def test_tensor_is_exported_only_to_its_own_device():
    with pytest.raises(BufferError):
        copy(Foreign(grid())).__dlpack__(dl_device=(2, 0))


@pytest.mark.parametrize(("copied", "flags"), [(None, 0), (False, 0), (True, 2)])
def test_an_exported_copy_says_that_it_is_one(copied, flags):
    capsule = copy(Foreign(grid())).__dlpack__(max_version=(1, 0), copy=copied)
    assert ctypes.c_uint64.from_address(address_in(capsule) + 24).value == flags


def test_a_dtype_of_several_lanes_keeps_them():
    bits = torch.arange(12, dtype=torch.uint8).reshape(4, 3)
    pairs = bits.view(torch.float4_e2m1fn_x2)[1:].T
    own = pullback.to_device(pairs, "cpu")
    assert own.dtype == "float4_e2m1fn_x2"
    for result in (
        copy(pairs),
        pullback.torch.repeat_interleave(pairs, 1, 0),
        torch.from_dlpack(own, copy=True),
        torch.from_dlpack(pickle.loads(pickle.dumps(own))),
    ):
        assert result.dtype == pairs.dtype and torch.equal(result.view(torch.uint8), bits[1:].T)


def test_a_dtype_with_no_name_is_moved_whole():
    two_floats = 2 | 32 << 8 | 2 << 16
    result = copy(Edited(np.arange(3.0), dtype=two_floats))
    assert result.dtype == "DLPack type 2, 32 bits, 2 lanes"
    assert result.__getstate__()[2] == np.arange(3.0).tobytes()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64, torch.int32])
def test_a_tensor_of_one_element_is_a_number(dtype):
    tensor = pullback.to_device(torch.tensor([[-3]], dtype=dtype), "cpu")
    assert isinstance(tensor, pullback.Tensor)
    assert float(tensor) == tensor.item() == -3
    with pytest.raises(pullback.ArgumentError, match="expected one real number"):
        float(pullback.to_device(torch.ones(2, dtype=dtype), "cpu"))


class ExportOnly(torch.Tensor):
    """Stands for ReadOnlyTensorWrapper before PyTorch 2.14."""

    def __new__(cls, tensor):
        return tensor.as_subclass(cls)

    @classmethod
    def __torch_function__(cls, *call, **keywords):
        raise RuntimeError("only for export")


def test_pytorchs_read_only_wrapper_is_an_input_and_no_output(monkeypatch):
    wrapper = getattr(torch.utils.dlpack, "ReadOnlyTensorWrapper", ExportOnly)
    monkeypatch.setattr(torch.utils.dlpack, "ReadOnlyTensorWrapper", wrapper, raising=False)
    for kind in ("torch", "parameter", "lazily negated"):
        x = wrapper(GRIDS[kind][0]())
        assert torch.equal(pullback.repeat_interleave(x, 1, 0), torch_grid())
    out = torch.zeros(2, 3)
    with pytest.raises(pullback.ArgumentError, match=r"^confusion_transpose: out is read-only"):
        copy(grid(), out=wrapper(out))
    assert not out.any()
