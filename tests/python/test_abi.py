"""The released interface against its baselines, under the rules of docs/compatibility.md.

After an addition, `python tests/python/test_abi.py` lists it as unreleased; `--release` freezes it.
"""

import argparse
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
            spelt = node["type"]
            is_pointer = name.endswith("_fn")  # Release 1.0 spelt these with __typeof__.
            meant = spelt.get("desugaredQualType") if is_pointer else None
            yield f"typedef {name}: {meant or spelt['qualType']}"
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
    private_bases = [
        base
        for base in value.__mro__
        if base.__name__.startswith("_") and base.__module__.startswith("pullback")
    ]
    for member in {member for owner in (value, *private_bases) for member in vars(owner)}:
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


INTERFACES = {
    "c": c_interface,
    "python": python_interface,
    "go": go_interface,
    "java": java_interface,
}


def appends_optional_arguments(released, current):
    old, new = (
        re.fullmatch(r"((?:def|class) [\w.]+)\((.*)\)(: .*)?", it) for it in (released, current)
    )
    if not (old and new and old[1] == new[1] and old[3] == new[3]):
        return False
    added = new[2].removeprefix(old[2])
    names_a_default = r"(?:^|, )(?:\*|\w+=(?:\([^()]*\)|[^,()]+))"
    is_prefix = new[2].startswith(old[2]) and (not old[2] or added.startswith(", "))
    return is_prefix and re.fullmatch(f"(?:{names_a_default})+", added) is not None


def grows_an_option_struct(released, current):
    """Its fields have lines of their own, which hold their offsets."""
    heads = r"struct pbk_\w+_options size: |macro PBK_\w+_OPTIONS_SIZE "
    if head := re.match(heads, released):
        return current.startswith(head[0])
    is_initialiser = re.match(r"macro PBK_\w+_OPTIONS_INIT ", released)
    return bool(is_initialiser) and current.startswith(released.removesuffix("}") + ",")


def broken(released, current):
    """The released lines that have gone, or changed in a way that the rules do not allow."""
    added = current - released
    return sorted(
        line
        for line in released - current
        if not any(
            appends_optional_arguments(line, new) or grows_an_option_struct(line, new)
            for new in added
        )
    )


class Baseline:
    def __init__(self, language, folder=ROOT / "tests/abi"):
        self.released = folder / f"{language}.txt"
        self.unreleased = folder / "unreleased" / f"{language}.txt"

    def write(self, current, *, release=False):
        released = read_lines(self.released)
        if lost := broken(released, current):
            raise SystemExit(
                "\n  ".join([f"{self.released.name} would lose released lines:", *lost])
            )
        if release:
            write_lines(self.released, released := current)
        write_lines(self.unreleased, current - released)


def read_lines(path):
    return set(path.read_text().splitlines())


def write_lines(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in sorted(lines)))


@pytest.mark.parametrize("language", INTERFACES)
def test_the_interface_is_the_baseline(language):
    baseline, current = Baseline(language), set(INTERFACES[language]())
    released = read_lines(baseline.released)
    assert broken(released, current) == [], "released, and now changed or gone"
    assert current - released == read_lines(baseline.unreleased), "write the baselines anew"


@pytest.mark.parametrize("release", [False, True])
def test_no_baseline_is_written_without_a_released_name(tmp_path, release):
    baseline = Baseline("c", tmp_path)
    write_lines(baseline.released, {"symbol pbk_a", "symbol pbk_b"})
    with pytest.raises(SystemExit, match="symbol pbk_b"):
        baseline.write({"symbol pbk_a", "symbol pbk_c"}, release=release)
    assert read_lines(baseline.released) == {"symbol pbk_a", "symbol pbk_b"}
    assert not baseline.unreleased.exists()


def test_a_name_may_go_until_it_is_released(tmp_path):
    baseline = Baseline("c", tmp_path)
    write_lines(baseline.released, {"symbol pbk_a"})
    baseline.write({"symbol pbk_a", "symbol pbk_b"})
    baseline.write({"symbol pbk_a", "symbol pbk_c"}, release=True)
    assert read_lines(baseline.released) == {"symbol pbk_a", "symbol pbk_c"}
    assert read_lines(baseline.unreleased) == set()


@pytest.mark.parametrize(
    ("released", "current", "allowed"),
    [
        ("def f(a, b=1)", "def f(a, b=1, *, c=(1, 2), d=None)", True),
        ("def f()", "def f(a=1)", True),
        ("class C(a): object", "class C(a, b=0): object", True),
        ("def f(a, b=1)", "def f(a, b=12)", False),
        ("def f(a)", "def f(a, b)", False),
        ("def f(a, *, b=1)", "def f(a, *, b=1, c)", False),
        ("def f(a, b=1)", "def f(a, c=0, b=1)", False),
        ("class C(a): Base, object", "class C(a, b=0): object", False),
        ("struct pbk_x_options size: 8", "struct pbk_x_options size: 16", True),
        ("struct pbk_tensor_spec size: 8", "struct pbk_tensor_spec size: 16", False),
        ("macro PBK_X_OPTIONS_INIT {S, 1}", "macro PBK_X_OPTIONS_INIT {S, 1, 0}", True),
        ("macro PBK_X_OPTIONS_INIT {S, 1}", "macro PBK_X_OPTIONS_INIT {S, 10}", False),
    ],
)
def test_which_changes_keep_a_released_line(released, current, allowed):
    assert broken({released}, {current}) == ([] if allowed else [released])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Writes the baselines anew.")
    parser.add_argument("--release", action="store_true", help="freeze what is unreleased")
    release = parser.parse_args().release
    for language, interface in INTERFACES.items():
        Baseline(language).write(set(interface()), release=release)
