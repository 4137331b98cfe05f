"""The packages that ./dev package leaves in dist/, and pip's builds from source."""

import platform

import pytest

from outside import (
    ROOT,
    VERSION,
    assert_self_contained,
    assert_serves_c_programs,
    attempt,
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


def assert_pip_installs(requirement, python, folder):
    run(python, "-m", "venv", "venv", cwd=folder)
    python = folder / "venv/bin/python"
    run(python, "-m", "pip", "install", "--no-cache-dir", "--no-compile", requirement, cwd=folder)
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


@pytest.mark.parametrize(
    "source", [DIST / f"pullback-{VERSION}.tar.gz", f"git+{ROOT.as_uri()}"], ids=["sdist", "git"]
)
def test_build_from_source(source, tmp_path):
    assert_pip_installs(source, system_tool("python3"), tmp_path)
