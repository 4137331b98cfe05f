"""What every op does around its two C calls, the _infer call and the op itself."""

import numbers
import reprlib
import struct
from collections.abc import Iterable, Sequence
from typing import Any

from ._context import Context, handle_of
from ._errors import ArgumentError, UnsupportedError
from ._frameworks import Framework, framework_of
from ._integers import integer_tensor
from ._streams import NpuCall
from ._tensor import Tensor, create
from ._types import DTYPES, HOST, Array, DType, TensorLike


def tensors(op: str, name: str, values: Iterable[TensorLike]) -> tuple[TensorLike, ...]:
    """A list of tensors that can be read more than once, which `module.parameters()` cannot."""
    if not hasattr(values, "__iter__") or hasattr(values, "__dlpack__"):
        raise ArgumentError(
            f"{op}: {name} has type {type(values).__name__}, expected a list of tensors"
        )
    return tuple(values)


class Call:
    """One call of an op: its context, its outputs, and the array type of its results."""

    __slots__ = ("_framework", "_given", "_npu", "_op", "_outputs", "_written", "context")

    def __init__(self, op: str, context: Context | None, first: object) -> None:
        """`first` is the first tensor argument, whose framework counts if the context has none."""
        self._op = op
        self._framework = framework = getattr(context, "_framework", None) or framework_of(first)
        self._outputs: list[Any] = []
        self._given: dict[int, Any] = {}  # The caller's own tensors, by their place in _outputs.
        self._written: list[tuple[Framework, Sequence[Any]]] = []
        if framework.host_only or (place := framework.place(first)) is None:
            self._npu = None
            chosen = framework.default_context() if context is None else context
            self.context = handle_of(chosen, op)
        else:
            self._npu = NpuCall(op, context, place)
            self.context = self._npu.context

    def integers(self, values: object, name: str) -> Any:
        """A tensor or None as it is, and a number or a list as a tensor."""
        if values is None or hasattr(values, "__dlpack__"):
            return values
        return integer_tensor(self.context, values, f"{self._op}: {name}")

    def operand(self, value: Any, name: str) -> Any:
        """A number as a float64 tensor of rank 0, and anything else as it is."""
        if hasattr(value, "__dlpack__") and not isinstance(value, numbers.Real):
            return value
        try:
            data = struct.pack("d", value)
        except (struct.error, OverflowError):
            raise self._refusal(name, value, "a tensor or a number") from None
        block = create(self._op, self.context, (HOST, DTYPES["float64"], ()))
        memoryview(block)[:] = data
        return block

    def choice(self, value: object, name: str, values: Sequence[str]) -> Any:
        """The number that C has for one of several strings."""
        if isinstance(value, str) and value in values:
            return values.index(value)
        raise self._refusal(name, value, f"one of {', '.join(map(repr, values))}")

    def dtype(self, value: object, name: str) -> DType:
        """A float dtype, given by its name or as any framework's object. C checks which."""
        spelt = getattr(value, "__name__", str(value)).removeprefix("torch.")
        if spelt not in DTYPES:
            raise ArgumentError(
                f"{self._op}: {name} is {spelt}, expected float16, bfloat16, float32 or float64"
            )
        return DTYPES[spelt]

    @staticmethod
    def shape(sizes: Any) -> Any:
        """One integer stands for a shape of rank 1."""
        return (sizes,) if isinstance(sizes, numbers.Integral) else sizes

    def sizes(self, sizes: Any) -> Any:
        """One integer stands for every spatial axis, and None for the default."""
        return () if sizes is None else self.shape(sizes)

    def padding(self, padding: Any) -> dict[str, Any]:
        """The three options that C has for it."""
        if isinstance(padding, str):
            return {"same_padding": self.choice(padding, "padding", ("valid", "same"))}
        if not isinstance(padding, Sequence):
            return {"padding": self.shape(padding)}
        pairs = [each if isinstance(each, Sequence) else (each, each) for each in padding]
        if any(len(pair) != 2 for pair in pairs):
            raise self._refusal("padding", padding, "a size or a pair of sizes for each axis")
        return {"padding": [x[0] for x in pairs], "padding_after": [x[1] for x in pairs]}

    def number(self, value: Any, name: str, none_as: int) -> Any:
        """`value`, or the number that says None in C, which the caller must not pass for it."""
        if value is None:
            return none_as
        if hasattr(value, "__index__") and getattr(value, "ndim", 0) == 0 and value == none_as:
            raise ArgumentError(f"{self._op}: {name} is {none_as}, which is out of range")
        return value

    def items(self, values: Any, name: str, count: int) -> Sequence[Any]:
        """The parts of a compound argument, of which None stands for all being None."""
        if values is None:
            return (None,) * count
        if isinstance(values, (tuple, list)):
            if len(values) == count:
                return values
            came = f"has {len(values)} items"
        else:
            came = f"has type {type(values).__name__}"
        raise ArgumentError(f"{self._op}: {name} {came}, expected a tuple or list of {count}")

    def updated(self, name: str, tensor: Any) -> Any:
        """What to pass to C for a tensor that the op changes in place."""
        if tensor is None:
            return None
        framework = framework_of(tensor)
        self._written.append((framework, (tensor,)))
        return framework.borrow_output(tensor, f"{self._op}: {name}")

    def all_updated(self, name: str, values: Sequence[Any]) -> Sequence[Any]:
        """`updated` for a list. One by one, small tensors take longer to check than to update."""
        if values and (framework := framework_of(values[0])).are_plain_outputs(values):
            self._written.append((framework, values))
            return values
        return [self.updated(f"{name}[{index}]", each) for index, each in enumerate(values)]

    def output(
        self, name: str, spec: bytes | None, given: Any, wanted: object = True, adds: bool = False
    ) -> Any:
        """What to pass to C for the next output: the caller's tensor, a new one, or None."""
        target = None
        if not wanted:
            pass
        elif given is not None:
            target = self.updated(name, given)
            self._given[len(self._outputs)] = given
        elif adds:
            raise ArgumentError(f"{self._op}: accumulate needs an out= for {name} to add to")
        elif spec is None:
            pass
        elif self._npu is None:
            target = self._framework.allocate(self.context, spec, self._op, name)
        else:
            target = self._framework.allocate_on_npu(self._npu, spec, self._op)
        self._outputs.append(target)
        return target

    def outputs(
        self,
        names: Sequence[str],
        specs: Sequence[bytes | None],
        out: Any,
        mask: Sequence[object] = (),
    ) -> list[Any]:
        """`output` for each name, where `out` is the caller's tuple."""
        given = self.items(out, "out", len(names))
        return list(map(self.output, names, specs, given, mask or (True,) * len(names)))

    def results(self) -> list[Array]:
        """The outputs as the caller sees them, once the op has succeeded."""
        results = self._outputs
        if self._npu is not None:
            self._npu.finish()
        for framework, written in self._written:
            framework.mark_written(written)
        for place, target in enumerate(results):
            if place in self._given:
                results[place] = self._given[place]
            elif target is not None and self._npu is None:
                try:
                    results[place] = self._framework.wrap(target)
                except (ValueError, RuntimeError) as cause:  # Such as vast, though empty.
                    raise UnsupportedError(
                        f"{self._op}: the result is {list(Tensor(target).shape)},"
                        f" which its framework cannot hold ({cause})"
                    ) from cause
        return results

    def _refusal(self, name: str, value: object, expected: str) -> ArgumentError:
        return ArgumentError(f"{self._op}: {name} is {reprlib.repr(value)}, expected {expected}")
