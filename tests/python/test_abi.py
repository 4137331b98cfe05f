"""The released interface against its baselines, under the rules of docs/compatibility.md.

After an addition, `python tests/python/test_abi.py` writes the baselines anew.
"""

import inspect
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import pullback
import pullback.torch
from support import ROOT

HEADER = ROOT / "capi/include/pullback/pullback.h"
LIBRARY = ROOT / "build/dev/lib/libpullback.so"
JAR = ROOT / "build/dev/bindings/java/pullback.jar"


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def clang(*options):
    headers = Path(sys.prefix, "include")
    return output_of("clang-22", "-fsyntax-only", f"-isystem{headers}", *options, HEADER)


def c_interface():
    yield "soname " + re.search(r"soname: \[(.*)\]", output_of("readelf", "-d", LIBRARY))[1]
    exported = output_of("nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY).split()
    yield from (f"symbol {name}" for name in exported)

    for node in json.loads(clang("-Xclang", "-ast-dump=json"))["inner"]:
        kind, name = node["kind"], node.get("name", "")
        if not name.startswith("pbk_"):
            continue
        if kind == "FunctionDecl":
            yield f"function {name}: {node['type']['qualType']}"
        elif kind == "TypedefDecl":
            yield f"typedef {name}: {node['type']['qualType']}"
        elif kind == "EnumDecl":
            for item in node["inner"]:
                yield f"enum {name} {item['name']} = {item['inner'][0].get('value')}"

    layouts = clang("-Xclang", "-fdump-record-layouts-complete")
    for name, fields, size in re.findall(
        r"0 \| struct (pbk_\w+)\n(.*?)sizeof=(\d+)", layouts, re.S
    ):
        for offset, field in re.findall(r"(\d+) \|   (\S.*)", fields):
            yield f"struct {name} at {int(offset):3}: {field}"
        yield f"struct {name} size: {size}"

    macros = re.findall(r"#define (PBK_\w+) (.*)", clang("-E", "-dM"))
    changing = ("PBK_VERSION_MINOR", "PBK_VERSION_PATCH")
    yield from (f"macro {name} {text}" for name, text in macros if name not in changing)


def signature(function):
    bare = inspect.Signature.empty
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=bare) for each in parameters]))


def python_members(name, value):
    if not inspect.isclass(value):
        yield f"def {name}{signature(value)}"
        return
    bases = [base.__name__ for base in value.__mro__[1:] if not base.__name__.startswith("_")]
    # Ops make a Tensor or an error; users never do.
    is_made_by_users = value is not pullback.Tensor and not issubclass(value, Exception)
    yield f"class {name}{signature(value) if is_made_by_users else ''}: {', '.join(bases)}"
    for member in vars(value):
        if member.startswith("_") and not member.startswith(("__dlpack", "__enter", "__exit")):
            continue
        inner = getattr(value, member)
        yield (
            f"def {name}.{member}{signature(inner)}"
            if callable(inner)
            else f"attribute {name}.{member}"
        )


def python_interface():
    for module in (pullback, pullback.torch):
        for name in module.__all__:
            yield from python_members(f"{module.__name__}.{name}", getattr(module, name))


def go_interface():
    manual = output_of("go", "-C", ROOT / "bindings/go", "doc", "-all", ".")
    code = re.sub(r"//.*", "", manual.partition("\nCONSTANTS\n")[2])
    unwrapped = re.sub(r"(?<=[,|])\n\t+", " ", code)
    for head, body in re.findall(r"(?m)^((?:const|func|type|var) .*)((?:\n\t.*|\n$)*)", unwrapped):
        yield head
        members = (" ".join(line.split()) for line in body.splitlines())
        yield from (f"{head} {member}" for member in members if member)


def java_interface():
    with zipfile.ZipFile(JAR) as jar:
        classes = [name.removesuffix(".class") for name in jar.namelist() if ".class" in name]
    listing = output_of("javap", "-protected", "-constants", "-cp", JAR, *classes)
    listing = re.sub(r"\b(pullback|java\.lang)\.", "", listing)
    for head, name, body in re.findall(r"(?ms)^(public [\w ]*?class (\S+).*?) {\n(.*?)^}", listing):
        yield head
        yield from (f"{name}: {member.strip()}" for member in body.splitlines())


BASELINES = {
    ROOT / "tests/abi/c.txt": c_interface,
    ROOT / "tests/abi/python.txt": python_interface,
    ROOT / "tests/abi/go.txt": go_interface,
    ROOT / "tests/abi/java.txt": java_interface,
}


@pytest.mark.parametrize("baseline", BASELINES, ids=lambda path: path.stem)
def test_the_interface_is_the_baseline(baseline):
    released, current = set(baseline.read_text().splitlines()), set(BASELINES[baseline]())
    assert sorted(released - current) == [], "released, and now changed or gone"
    assert sorted(current - released) == [], "new, and not yet in the baseline"


if __name__ == "__main__":
    for path, interface in BASELINES.items():
        path.write_text("".join(f"{line}\n" for line in sorted(set(interface()))))
