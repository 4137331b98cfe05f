"""The packages that ./dev package leaves in dist/, and pip's builds from source."""

import contextlib
import os
import platform
import sys
from pathlib import Path

import pytest

from outside import (
    ENVIRONMENT,
    ROOT,
    VERSION,
    assert_self_contained,
    assert_serves_c_programs,
    attempt,
    pack_releases,
    run,
    system_tool,
    unpack,
)

pytestmark = pytest.mark.dist

DIST = ROOT / "dist"

# With no framework installed. The last lines would show a reference to None lost in each call.
USE = """
import importlib.metadata, sys, pullback
params = pullback.lstm_init(3, 4, seed=0)
x = pullback.confusion_transpose(params[0], [0, 1, 2], [8, 2, 3], False)
y, hy, cy, tape = pullback.lstm(x, None, params)
grad_x, _, _ = pullback.lstm_backward(y, None, None, x, params, tape)
assert grad_x.shape == (8, 2, 3)
references = sys.getrefcount(None)
for _ in range(1000):
    pullback.matmul(params[2], params[0])
assert abs(sys.getrefcount(None) - references) < 500
print(pullback.__version__, importlib.metadata.version("pullback"))
"""


def assert_pip_installs(requirement, python, folder, *options, **variables):
    run(python, "-m", "venv", "venv", cwd=folder)
    python = folder / "venv/bin/python"
    install = [python, "-m", "pip", "install", "--no-cache-dir", "--no-compile", *options]
    run(*install, requirement, cwd=folder, **variables)
    assert run(python, "-Werror", "-c", USE, cwd=folder) == f"{VERSION} {VERSION}\n"
    (package,) = folder.glob("venv/lib/*/site-packages/pullback")
    assert (package / "py.typed").exists()
    assert_self_contained(package)


def test_tarball(tmp_path):
    tarball = DIST / f"pullback-{VERSION}-linux-{platform.machine()}.tar.gz"
    assert_serves_c_programs(unpack(tarball, tmp_path / "unpacked"), tmp_path)


@pytest.mark.parametrize("name", ["python3", "python3.12", "python3.13"])
def test_wheel(name, tmp_path):
    python = system_tool(name)
    if attempt(python, "--version", cwd=tmp_path).returncode != 0:
        pytest.skip(f"{python} does not start")
    (wheel,) = DIST.glob(f"pullback-{VERSION}-cp311-abi3-manylinux*.whl")
    assert_pip_installs(wheel, python, tmp_path)


def test_the_go_module_and_the_java_files_are_there():
    """Their own tests run the scripts that write them."""
    assert len(list(DIST.glob(f"go/proxy/**/v{VERSION}.zip"))) == 1
    for ending in (".jar", "-sources.jar", ".pom"):
        assert (DIST / f"pullback-{VERSION}{ending}").exists()


def test_a_build_from_git_with_a_conda_client(tmp_path):
    assert_pip_installs(f"git+{ROOT.as_uri()}", system_tool("python3"), tmp_path)


def test_a_build_from_the_sdist_without_conda(tmp_path):
    (tools := tmp_path / "bin").mkdir()
    for folder in map(Path, ENVIRONMENT["PATH"].split(os.pathsep)):
        for tool in folder.glob("*"):
            if tool.name not in ("micromamba", "mamba", "conda"):
                with contextlib.suppress(FileExistsError):
                    (tools / tool.name).symlink_to(tool)
    releases = pack_releases(Path(sys.base_prefix, "include"), tmp_path)
    options = [f"--config-settings=cmake.define.{setting}" for setting in releases]
    sdist = DIST / f"pullback-{VERSION}.tar.gz"
    assert_pip_installs(sdist, system_tool("python3"), tmp_path, *options, PATH=tools)
