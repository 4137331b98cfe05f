"""What ./dev install leaves in a prefix, and the C of the manual built against it."""

import re
import subprocess

import pytest

from outside import BUILD, ROOT, assert_serves_c_programs, build_by_pkg_config, run, system_tool

SNIPPETS = [
    pytest.param(snippet, id=page.name)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for snippet in re.findall(r"^```c\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
]

# docs/ascend.md shows a function, not a program.
CALL_SQUARE_ON_NPU = r"""
#include <stdio.h>
int main(void) {
  const float in[] = {1, 2, 3, 4};
  float out[4] = {0};
  pbk_error* error = square_on_npu(in, out);
  printf("%g %g %g %g%s\n", out[0], out[1], out[2], out[3], pbk_error_message(error));
  /* Prints 7 10 15 22 */
}
"""

# Both runtimes throw, and both have a copy of std::to_string.
CXX_PROGRAM = """
#include <pullback/pullback.h>
#include <iostream>
#include <stdexcept>
int main(int argc, char**) {
  try {
    const std::string message = pbk_error_message(pbk_matmul(0, 0, 0, 0, 0));
    throw std::runtime_error(message + " " + std::to_string(argc));
  } catch (const std::exception& error) {
    std::cout << error.what() << std::endl;
  }
}
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after the installation, to a path with a space in it."""
    folder = tmp_path_factory.mktemp("prefix")
    options = ["--prefix", folder / "installed", "--component", "pullback", "--strip"]
    subprocess.run(["cmake", "--install", BUILD, *options], check=True)
    return (folder / "installed").rename(folder / "moved here")


def test_the_systems_cc_builds_by_pkg_config_and_by_find_package(prefix, tmp_path):
    assert (prefix / "include/dlpack/dlpack.h").exists()
    assert_serves_c_programs(prefix, tmp_path)


def test_the_static_library_leaves_a_programs_own_cxx_runtime_alone(prefix, tmp_path):
    (tmp_path / "main.cc").write_text(CXX_PROGRAM)
    for linkage in ([], ["-static"]):
        archive = prefix / "lib/libpullback.a"
        command = ["main.cc", f"-I{prefix}/include", archive, "-pthread", "-ldl", *linkage]
        run(system_tool("c++"), *command, cwd=tmp_path)
        assert run(tmp_path / "a.out", cwd=tmp_path) == "matmul: context is NULL 1\n"


@pytest.mark.parametrize("snippet", SNIPPETS)
def test_a_c_snippet_prints_what_it_says(snippet, prefix, tmp_path):
    if "square_on_npu" in snippet:
        snippet += CALL_SQUARE_ON_NPU
    program = build_by_pkg_config(prefix, snippet, tmp_path)
    output = run(program, cwd=tmp_path, LD_LIBRARY_PATH=BUILD / "tests/cann/home/lib64")
    assert output.splitlines() == re.findall(r"/\* Prints (.*) \*/", snippet) != []
