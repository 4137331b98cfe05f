"""The Go module that ./dev package writes, fetched through a proxy as its users will fetch it."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.torch
import torch

from bench.streaming import silero
from outside import (
    BUILD,
    ROOT,
    VERSION,
    assert_self_contained,
    attempt,
    libraries_needed_by,
    run,
    system_tool,
)
from test_vad_examples import AS_SAVED, NOISE, made_up_weights

PATH = "example.org/Some-Team/kernels.go"

ASK_FOR_AN_NPU = f"""package main

import (
	"fmt"

	"{PATH}"
)

func main() {{
	ctx, _ := pullback.NewContext(nil)
	_, err := ctx.Zeros(pullback.NPU(0), pullback.Float32, 2)
	fmt.Println(pullback.Version(), err)
}}
"""


def package(path, folder):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "prefix"], check=True)
    script = [sys.executable, ROOT / "bindings/go/package.py"]
    return attempt(*script, path, folder / "go", folder / "prefix", cwd=folder)


@pytest.fixture(scope="module")
def go(tmp_path_factory):
    """Runs the go command with the system's C compiler, and with no other Pullback in reach."""
    folder = tmp_path_factory.mktemp("go")
    assert package(PATH, folder).returncode == 0
    shutil.rmtree(folder / "prefix")
    assert_self_contained(folder / "go/module")

    # The example's own dependencies come from the usual cache, which is laid out as a proxy.
    subprocess.run(["go", "-C", ROOT / "examples/go/vad", "mod", "download"], check=True)
    cache = subprocess.check_output(["go", "env", "GOMODCACHE"], text=True).strip()
    settings = {
        "GOPROXY": f"{(folder / 'go/proxy').as_uri()},file://{cache}/cache/download",
        "GOMODCACHE": folder / "cache",
        "GOFLAGS": "-modcacherw",
        "GOSUMDB": "off",
        "CGO_ENABLED": 1,
        "CC": system_tool("cc"),
        "PKG_CONFIG": "false",
    }

    def go(*arguments, cwd):
        done = attempt(shutil.which("go"), *arguments, cwd=cwd, **settings)
        assert done.returncode == 0 and "warning" not in done.stderr, done.stderr

    return go


def copy_go_files(source, destination):
    destination.mkdir()
    for file in set(source.glob("*.go")) - set(source.glob("*_test.go")):
        text = file.read_text().replace('"pullback"', f'"{PATH}"')
        (destination / file.name).write_text(text.replace('"vad/silero"', '"example.org/silero"'))


def test_a_program_on_a_library_on_the_module_runs_as_one_file_in_an_empty_root(go, tmp_path):
    library, program, root = tmp_path / "silero", tmp_path / "vad", tmp_path / "root"
    copy_go_files(ROOT / "examples/go/vad/silero", library)
    go("mod", "init", "example.org/silero", cwd=library)
    go("get", PATH, cwd=library)
    assert f"{PATH} v{VERSION}" in (library / "go.mod").read_text()

    copy_go_files(ROOT / "examples/go/vad", program)
    go("mod", "init", "vad", cwd=program)
    go("mod", "edit", "-replace", "example.org/silero=../silero", cwd=program)
    go("mod", "edit", "-require", "github.com/go-audio/wav@v1.1.0", cwd=program)
    go("get", ".", cwd=program)
    go("build", "-o", root / "vad", cwd=program)

    weights = made_up_weights()
    safetensors.torch.save_file(weights, root / "weights")
    (root / "sound.wav").write_bytes(AS_SAVED["plain"])
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    command = [system_tool("unshare"), *as_root, f"--root={root}", "/vad", "-probabilities"]
    got = np.array(run(*command, "/weights", "/sound.wav", cwd=tmp_path).split(), float)
    want = silero.probabilities(weights, torch.tensor(NOISE)).numpy()
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-5)


def test_it_can_be_vendored_and_reaches_an_npu_only_if_linked_dynamically(go, tmp_path):
    (tmp_path / "main.go").write_text(ASK_FOR_AN_NPU)
    go("mod", "init", "app", cwd=tmp_path)
    go("mod", "tidy", cwd=tmp_path)
    go("mod", "vendor", cwd=tmp_path)
    go("build", "-o", "static", cwd=tmp_path)
    go("build", "-tags", "pullback_dynamic", "-o", "dynamic", cwd=tmp_path)

    cann = {"LD_LIBRARY_PATH": BUILD / "tests/cann/home/lib64"}
    assert "statically linked program cannot load" in run("./static", cwd=tmp_path, **cann)
    assert run("./dynamic", cwd=tmp_path, **cann) == f"{VERSION} <nil>\n"
    assert "pullback" not in " ".join(libraries_needed_by(tmp_path / "dynamic"))


@pytest.mark.parametrize("path", ["pullback", "https://example.org/x", "example.org/../x", 'a.b/"'])
def test_a_path_that_go_cannot_fetch_is_refused(path, tmp_path):
    assert "is not a path such as" in package(path, tmp_path).stderr
    assert not (tmp_path / "go").exists()
