"""How a source build comes by the headers that it needs. test_dist.py really builds with them."""

import shutil

import pytest

from outside import ROOT, attempt, pack_releases

DLPACK = "#define DLPACK_MAJOR_VERSION {}\n#define DLPACK_MINOR_VERSION {}\n"
JSON = "// |  |  |__   |  |  | | | |  version {}\n"
NEW = {
    "dlpack/dlpack.h": DLPACK.format(1, 3),
    "hwy/base.h": "#define HWY_MAJOR 1\n#define HWY_MINOR 10\n",
    "nlohmann/json.hpp": JSON.format("3.11.2"),
}
LACKING = {
    "nothing": {},
    "future DLPack": NEW | {"dlpack/dlpack.h": DLPACK.format(2, 0)},
    "old DLPack": NEW | {"dlpack/dlpack.h": DLPACK.format(1, 2)},
    "older DLPack": NEW | {"dlpack/dlpack.h": "#define DLPACK_VERSION 60\n"},
    "old Highway": NEW | {"hwy/base.h": "#define HWY_MAJOR 1\n#define HWY_MINOR 1\n"},
    "older Highway": NEW | {"hwy/base.h": "\n"},
    "no JSON": {name: text for name, text in NEW.items() if "json" not in name},
    "old JSON": NEW | {"nlohmann/json.hpp": JSON.format("3.9.1")},
}
REQUEST = "create --yes --no-deps --override-channels --channel conda-forge --prefix"
PACKAGES = ["dlpack>=1.3", "libhwy>=1.2", "nlohmann_json>=3.11,<4"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def find_headers(folder, headers, *options, client=None, script=""):
    """Configures on a system that has only these headers, and a conda client that runs this script.

    Each release is a local archive with the headers of NEW, and that archive's hash.
    """
    write(folder / "system/include", headers)
    if client:
        write(folder / "bin", {client: f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"})
        (folder / "bin" / client).chmod(0o755)
    write(folder / "releases", NEW)
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
        project(user NONE)
        include("{ROOT}/cmake/find_headers.cmake")
        get_directory_property(first INCLUDE_DIRECTORIES)
        file(WRITE first "${{first}}")
        file(WRITE found "${{DLPACK_INCLUDE_DIR}};${{HIGHWAY_INCLUDE_DIR}};${{JSON_INCLUDE_DIR}}")
    """)
    releases = [f"-D{setting}" for setting in pack_releases(folder / "releases", folder)]
    generator = ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}"]
    paths = {"PATH": folder / "bin", "CMAKE_PREFIX_PATH": folder / "system"}
    command = [shutil.which("cmake"), "-Bbuild", *generator]
    return attempt(*command, *releases, *options, cwd=folder, **paths)


def assert_found(done, folder, system, fetched):
    """Only what the system lacks comes from `fetched`, and its folders are searched first."""
    lacks = [LACKING[system].get(header) != text for header, text in NEW.items()]
    fetched = [f"{folder}/build/headers/{name}" for name in fetched]
    own = f"{folder}/system/include"
    expected = [new if lack else own for new, lack in zip(fetched, lacks, strict=True)]
    assert done.returncode == 0, done.stderr
    assert (folder / "found").read_text().split(";") == expected
    assert set((folder / "first").read_text().split(";")) == set(expected) - {own}


def test_the_systems_headers_come_first(tmp_path):
    find_headers(tmp_path, NEW, client="conda", script="touch request")
    assert (tmp_path / "found").read_text().split(";") == [f"{tmp_path}/system/include"] * 3
    assert not (tmp_path / "request").exists()


@pytest.mark.parametrize("client", ["micromamba", "mamba", "conda"])
@pytest.mark.parametrize("system", LACKING)
def test_a_conda_client_fetches_what_is_missing_or_old(system, client, tmp_path):
    write(tmp_path / "packages/include", NEW)
    script = 'echo "$*" > request && mkdir build/headers && mv packages build/headers/conda'
    done = find_headers(tmp_path, LACKING[system], client=client, script=script)
    assert_found(done, tmp_path, system, ["conda/include"] * 3)
    request = f"{REQUEST} {tmp_path}/build/headers/conda {' '.join(PACKAGES)}\n"
    assert (tmp_path / "request").read_text() == request


@pytest.mark.parametrize("client", [None, "conda"], ids=["no client", "a failing client"])
@pytest.mark.parametrize("system", LACKING)
def test_otherwise_the_makers_releases_are_fetched(system, client, tmp_path):
    done = find_headers(tmp_path, LACKING[system], client=client, script="exit 1")
    assert_found(done, tmp_path, system, ["DLPACK/include", "HIGHWAY", "JSON/include"])


def test_a_second_run_keeps_what_a_failed_one_had_fetched(tmp_path):
    lost = f"-DPULLBACK_HIGHWAY_URL={tmp_path}/missing.tar.gz"
    assert find_headers(tmp_path, {}, lost, client="conda", script="exit 1").returncode != 0
    done = find_headers(tmp_path, {}, client="conda", script="exit 1")
    assert_found(done, tmp_path, "nothing", ["DLPACK/include", "HIGHWAY", "JSON/include"])
    assert (tmp_path / "build/headers/DLPACK/include/dlpack/dlpack.h").exists()


@pytest.mark.parametrize("name", ["DLPACK", "HIGHWAY", "JSON"])
def test_another_archive_than_the_pinned_one_is_refused(name, tmp_path):
    done = find_headers(tmp_path, {}, f"-UPULLBACK_{name}_SHA256")
    assert done.returncode != 0
    assert "does not match expected value" in done.stdout + done.stderr
    assert not list((tmp_path / "build/headers" / name).rglob("*.h*"))
