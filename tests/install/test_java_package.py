"""The jar, its sources and its POM, as ./dev package writes them."""

import subprocess
import zipfile
from xml.etree import ElementTree

from outside import BUILD, ROOT, VERSION


def test_the_three_files(tmp_path):
    elsewhere = "pullback/windows-x86_64/pullback_jni.dll"
    library = tmp_path / "cross/bindings/java/resources" / elsewhere
    library.parent.mkdir(parents=True)
    library.write_text("another platform's")
    script = ROOT / "bindings/java/package.sh"
    subprocess.run([script, tmp_path, BUILD, tmp_path / "cross"], check=True)
    stem = f"{tmp_path}/pullback-{VERSION}"

    with zipfile.ZipFile(f"{stem}.jar") as jar, zipfile.ZipFile(f"{stem}-sources.jar") as sources:
        assert jar.read(elsewhere) == library.read_bytes()
        classes = {name[:-6].split("$")[0] for name in jar.namelist() if name.endswith(".class")}
        files = {name[:-5] for name in sources.namelist() if name.endswith(".java")}
    assert classes - files == set()

    (tmp_path / "Main.java").write_text(
        "class Main { public static void main(String[] a) {"
        " System.out.print(pullback.Pullback.version()); } }"
    )
    command = ["java", "-cp", f"{stem}.jar", tmp_path / "Main.java"]
    assert subprocess.check_output(command, text=True) == VERSION

    pom = ElementTree.parse(f"{stem}.pom")
    fields = [pom.findtext(f"{{*}}{name}") for name in ("groupId", "artifactId", "version")]
    assert fields == ["pullback", "pullback", VERSION]
    assert pom.find("{*}dependencies") is None and pom.find("{*}build") is None
