"""The public header, its entry points, the core's declarations and SWIG's lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..model import Argument, Arguments, Choice, Family, Kind, Op, Options
from ..text import (
    WIDTH,
    File,
    accumulated,
    capitalised,
    listed,
    pascal,
    remarks,
    render,
    respell,
    wrap,
)


class Type(NamedTuple):
    c: str
    core: str


TENSOR = Type("const DLTensor*", "const DLTensor*")
TENSORS = Type("const DLTensor* const*", "std::span<const DLTensor* const>")
LIST = Type("const int64_t*", "std::span<const int64_t>")
TYPES = {
    Kind.TENSOR: TENSOR,
    Kind.COUNTS: TENSOR,
    Kind.OPERAND: TENSOR,
    Kind.UPDATED: TENSOR,
    Kind.TENSORS: TENSORS,
    Kind.UPDATED_TENSORS: TENSORS,
    Kind.OUTPUT: TENSOR,
    Kind.SHAPE: LIST,
    Kind.AXES: LIST,
    Kind.INT32: Type("int32_t", "int32_t"),
    Kind.INT64: Type("int64_t", "int64_t"),
    Kind.FLOAT: Type("double", "double"),
    Kind.BOOL: Type("int32_t", "bool"),
    Kind.SEED: Type("uint64_t", "uint64_t"),
    Kind.DTYPE: Type("DLDataType", "DType"),
    Kind.PAIR: Type("double[2]", "double[2]"),
    Kind.SIZES: Type("pbk_sizes", "pbk_sizes"),
    Kind.CHOICE: Type("int32_t", "int32_t"),
}
DTYPES = {"float32": "{kDLFloat, 32, 1}", "int64": "{kDLInt, 64, 1}"}  # Those that are defaults.


class Hop(NamedTuple):
    """One argument on its way from the caller to the core."""

    c: str  # Its declaration in C.
    value: str  # What the entry point passes on.
    core: str  # Its declaration in the core.


@dataclass(frozen=True)
class Function:
    """An entry point, and the function of the core that it calls."""

    name: str
    core_name: str
    hops: Sequence[Hop]
    comment: str

    @property
    def declaration(self) -> str:
        return f"pbk_error* {self.name}(pbk_context* context, {self._joined('c')})"

    @property
    def forwarding(self) -> str:
        return f"{self.core_name}(call, {self._joined('value')})"

    @property
    def core_declaration(self) -> str:
        return f"void {self.core_name}(Call& call, {self._joined('core')})"

    def _joined(self, part: str) -> str:
        return ", ".join(filter(None, (getattr(hop, part) for hop in self.hops)))


def struct(options: Options) -> str:
    return f"pbk_{options.name}_options"


def enumerator(choice: Choice, value: str) -> str:
    return f"PBK_{choice.constant(value).upper()}"


def default(member: Argument) -> str:
    """As C and C++ spell it. None, which a `has_` flag says, is 0."""
    value = member.default_value
    if member.choice:
        return enumerator(member.choice, value)
    if member.kind is Kind.DTYPE:
        return DTYPES[value]
    if member.kind is Kind.SIZES:
        return "{0, {0, 0}}"
    if member.kind is Kind.PAIR:
        return f"{{{value[0]}, {value[1]}}}"
    return str(int(value or 0) if value is None or isinstance(value, bool) else value)


def swig_type(member: Argument) -> str:
    """What a binding must read an option as."""
    return "bool" if member.kind is Kind.BOOL else TYPES[member.kind].c


def checked(choice: Choice, name: str, value: str) -> str:
    return f'ReadChoice<pbk_{choice.name}>({value}, "{name}", {len(choice.values)})'


def hop(argument: Argument) -> Hop:
    name, (c, core) = argument.name, TYPES[argument.kind]
    if argument.is_integer_list or argument.is_tensor_list:
        rank, count = f"{name.removesuffix('_shape')}_rank", f"{name.removesuffix('s')}_count"
        size = count if argument.is_tensor_list else rank
        value = f'ReadList({name}, {size}, "{name}")'
        return Hop(f"{c} {name}, size_t {size}", value, f"{core} {name}")
    if choice := argument.choice:
        return Hop(f"{c} {name}", checked(choice, name, name), f"pbk_{choice.name} {name}")
    if argument.kind is Kind.PAIR:
        return Hop(f"double {name}[2]", "", "")
    value = {Kind.BOOL: f"{name} != 0", Kind.DTYPE: f"DType::Of({name})"}.get(argument.kind, name)
    return Hop(f"{c} {name}", value, f"{core} {name}")


def _options_hop(options: Options) -> Hop:
    name = struct(options)
    has_choice = any(each.choice for each in options.fields)
    value = "Checked(options)" if has_choice else f"ReadOptions(options, {name.upper()}_INIT)"
    return Hop(f"const {name}* options", value, f"const {name}& options")


def _output_hop(op: Op, c_type: str, name: str) -> Hop:
    c = f"{c_type} {name}"
    return Hop(c, name, c) if op.has_own_infer else Hop(c, f"Into({name})", f"Result {name}")


def functions(op: Op) -> tuple[Function, Function]:
    """The op's call, and its _infer call."""
    options = [_options_hop(op.options)] if op.options else []
    flags, no_flags = Hop("uint32_t flags", "", ""), []
    if op.accumulates:
        flags = Hop(flags.c, "flags == PBK_ACCUMULATE", "bool accumulate")
        no_flags = [] if op.has_own_infer else [Hop("", "/*accumulate=*/false", "")]
    outputs = [_output_hop(op, TENSOR.c, each.name) for each in op.outputs]
    specs = [_output_hop(op, "pbk_tensor_spec*", name) for name in op.specs]
    compute = Function(
        name=f"pbk_{op.name}",
        core_name=pascal(op.name),
        hops=[*map(hop, op.inputs), *options, flags, *map(hop, op.updated), *outputs],
        comment=comment(_contract(op), op.inputs + op.updated + op.outputs),
    )
    shared = "One spec serves every output." if len(specs) < len(outputs) else ""
    if not outputs:
        shared = "With no output to describe, it only checks the arguments."
    infer = Function(
        name=f"pbk_{op.name}_infer",
        core_name=pascal(op.name) + ("Infer" if op.has_own_infer else ""),
        hops=[*map(hop, op.infer_inputs), *options, *no_flags, *map(hop, op.infer_updated), *specs],
        comment=comment(" ".join([shared, *(f"{x.name}: {x.about}" for x in op.infer_only)])),
    )
    return compute, infer


def _contract(op: Op) -> str:
    if not op.outputs:
        return f"{capitalised(op.does)}. {remarks(op)}"
    outputs = listed(each.name for each in op.outputs)
    flag = ""
    if op.accumulates:
        some = accumulated(op)
        flag = f"PBK_ACCUMULATE applies to {some}." if some else "Takes PBK_ACCUMULATE."
    return f"Sets {outputs} to {op.returns}. {flag} {remarks(op)}"


def about(argument: Argument) -> str:
    """What the table says of an argument, and what its type in C does not."""
    if argument.choice:
        return f"A pbk_{argument.choice.name}. {argument.about}"
    if argument.kind is Kind.OPERAND:
        return f"{argument.about} A number is a float64 host tensor of rank 0."
    return argument.about


def _paragraph(prose: str, first: str, rest: str) -> str:
    plain = respell(prose, lambda code: code).replace("be None", "be NULL")
    return wrap(plain, first, rest, WIDTH - len(" */"))


def comment(prose: str, arguments: Arguments = ()) -> str:
    """A paragraph, and under it a column of what the table says about the arguments."""
    if not prose.strip():
        return ""
    described = [each for each in arguments if about(each)]
    width = max((len(each.name) for each in described), default=0)
    lines = [_paragraph(prose, "/* ", " * ")] + [
        _paragraph(about(each), f" *   {each.name:{width}}  ", f" *   {'':{width}}  ")
        for each in described
    ]
    return "\n".join(lines) + " */"


def members(options: Options) -> str:
    """A struct's members, each with its comment beside it, or above it if there is no room."""
    lines = []
    for member in options.members:
        declaration, remark = f"  {hop(member).c};", comment(about(member))
        fits = len(declaration) + len(remark) < WIDTH
        lines.append(f"{declaration} {remark}" if fits else f"  {remark}\n{declaration}")
    return "\n".join(lines)


def heading(family: Family) -> str:
    rule = f"/* ---- {family.name} ".ljust(WIDTH - len(" */"), "-")
    return f"{rule}\n{_paragraph(family.doc, ' * ', ' * ')} */"


def pointer_types(header: str) -> Iterator[str]:
    """For each function that a header declares, its type as a pointer, with unnamed parameters."""
    for result, name, parameters in re.findall(r"(?m)^PBK_API ([^(]*?)(\w+)\(([^)]*)\);", header):
        types = re.sub(r"(?<=[\w*]) \w+(?=,|$)", "", " ".join(parameters.split()))
        yield f"{result}(*{name}_fn)({types})"


def files(families: Sequence[Family]) -> Iterator[File]:
    names = globals() | {"families": families}
    yield "capi/include/pullback/pullback.h", render("pullback.h", **names)
    yield "bindings/swig/ops.i", render("ops.i", **names)
    for family in families:
        yield f"capi/{family.name}.cc", render("entry_points.cc", family=family, **names)
        yield f"core/ops/{family.name}.h", render("core.h", family=family, **names)
