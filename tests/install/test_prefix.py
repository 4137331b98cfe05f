"""What ./dev install leaves in a prefix, and the C of the manual built against it."""

import re
import subprocess

import pytest

from outside import BUILD, ROOT, assert_serves_c_programs, build_by_pkg_config, run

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


@pytest.mark.parametrize("snippet", SNIPPETS)
def test_a_c_snippet_prints_what_it_says(snippet, prefix, tmp_path):
    if "square_on_npu" in snippet:
        snippet += CALL_SQUARE_ON_NPU
    program = build_by_pkg_config(prefix, snippet, tmp_path)
    output = run(program, cwd=tmp_path, LD_LIBRARY_PATH=BUILD / "tests/cann/home/lib64")
    assert output.splitlines() == re.findall(r"/\* Prints (.*) \*/", snippet) != []
