"""Runs commands as a user would who has neither the checkout nor its conda environment."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "build/dev"
HEADER = (ROOT / "capi/include/pullback/pullback.h").read_text()
VERSION = ".".join(re.findall(r"^#define PBK_VERSION_\w+ (\d+)", HEADER, re.MULTILINE))
OUT_OF_REACH = (str(ROOT), sys.base_prefix)


def _in_reach(text):
    return not any(folder in text for folder in OUT_OF_REACH)


ENVIRONMENT = {name: value for name, value in os.environ.items() if _in_reach(value)}
ENVIRONMENT["PATH"] = os.pathsep.join(filter(_in_reach, os.get_exec_path()))


def system_tool(name):
    return shutil.which(name, path=ENVIRONMENT["PATH"]) or pytest.skip(f"the system has no {name}")


def attempt(*command, cwd, **variables):
    environment = ENVIRONMENT | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def run(*command, cwd, **variables):
    done = attempt(*command, cwd=cwd, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_self_contained(folder):
    """No file names the checkout or the environment, in an RPATH or anywhere else."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    assert [path for path in files if not _in_reach(path.read_text("latin-1"))] == []


def pkg_config(prefix, *options):
    path = prefix / "lib/pkgconfig"
    return run(system_tool("pkg-config"), *options, "pullback", cwd=prefix, PKG_CONFIG_PATH=path)


def build_by_pkg_config(prefix, source, folder, *, static=False):
    (folder / "main.c").write_text(source)
    flags = shlex.split(pkg_config(prefix, "--cflags", "--libs", *["--static"] * static))
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Wl,--fatal-warnings"]
    linkage = "-static" if static else f"-Wl,-rpath,{prefix}/lib"
    run(system_tool("cc"), *strict, "main.c", *flags, linkage, "-o", "program", cwd=folder)
    return folder / "program"


def build_by_find_package(prefix, source, folder, *, static=False):
    (folder / "main.c").write_text(source)
    shutil.copy(Path(__file__).parent / "consumer/CMakeLists.txt", folder)
    cmake = system_tool("cmake")
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DVERSION={VERSION}"]
    run(cmake, "-B", "build", *options, cwd=folder, CC=system_tool("cc"))
    run(cmake, "--build", "build", cwd=folder)
    return folder / "build" / ("static_program" if static else "program")


def libraries_needed_by(program):
    return re.findall(r"NEEDED.*\[(.*)\]", run(system_tool("readelf"), "-d", program, cwd=ROOT))


def assert_serves_c_programs(prefix, folder):
    assert_self_contained(prefix)
    assert pkg_config(prefix, "--modversion") == f"{VERSION}\n"
    source = (ROOT / "examples/c/fit_line.c").read_text()
    for build in (build_by_pkg_config, build_by_find_package):
        for static in (False, True):
            program = build(prefix, source, folder, static=static)
            assert run(program, cwd=folder) == "y = 2.000 x + 3.000\n"
            needs = " ".join(libraries_needed_by(program))
            assert ("pullback" in needs) != static and "c++" not in needs


def pack_releases(include, folder):
    """Archives these headers as their makers do, and returns the CMake settings that name them."""
    settings = []
    layouts = {"DLPACK": "include/dlpack", "HIGHWAY": "hwy", "JSON": "include/nlohmann"}
    for name, place in layouts.items():
        path = folder / f"{name}.tar.gz"
        with tarfile.open(path, "w:gz") as archive:
            archive.add(include / Path(place).name, f"release/{place}")
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        settings += [f"PULLBACK_{name}_URL={path.as_uri()}", f"PULLBACK_{name}_SHA256={digest}"]
    return settings


def unpack(tarball, folder):
    """Returns the one folder that the tarball holds."""
    shutil.unpack_archive(tarball, folder, filter="data")
    (top,) = folder.iterdir()
    return top
