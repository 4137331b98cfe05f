"""Checkpoints in the file system: wrong files, failed saves, links, permissions and memory."""

import errno
import gzip
import io
import os
import pickle
import signal
import stat
import subprocess
import sys
import textwrap

import numpy as np
import pytest
import torch

import pullback

OLD, NEW = {"old": np.ones(2)}, {"new": np.zeros(3)}


@pytest.fixture
def path(tmp_path):
    pullback.save(tmp_path / "model", OLD)
    return tmp_path / "model"


def run(script, *arguments):
    prelude = "import resource, signal, sys, numpy as np, pullback\n"
    command = [sys.executable, "-c", prelude + textwrap.dedent(script), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def written_by(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("cause", "data"),
    [
        ("pickle that torch.save writes", written_by(lambda file: torch.save({}, file))),
        *(("a pickle", pickle.dumps(OLD, protocol)) for protocol in (2, 3, 4, 5)),
        ("a NumPy array", written_by(lambda file: np.save(file, np.ones(1)))),
        ("gzip", gzip.compress(bytes(100), mtime=0)),
        ("Git LFS pointer", b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"),
        ("HTML", b"<!doctype html><title>404</title>"),
        ("HTML", b"\xef\xbb\xbf\r\n\n  <html lang='en'>"),
        ("JSON", b'{\n  "weight_map": {}\n}'),
        ("not safetensors", b"Entry not found"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_file_of_another_kind_is_named(cause, data, path):
    path.write_bytes(data)
    with pytest.raises(pullback.ArgumentError, match=f'^load: "{path}": it is .*{cause}'):
        pullback.load(path)


def test_a_file_cut_anywhere_is_truncated(path):
    data = path.read_bytes()
    for size in range(1, len(data)):
        with pytest.raises(pullback.ArgumentError, match="truncated"):
            pullback.load(data[:size])


@pytest.mark.parametrize("op", [pullback.load, lambda path: pullback.save(path, NEW)])
def test_the_systems_refusals_are_those_of_open(op, tmp_path):
    for path, kind in [(tmp_path / "no/file", FileNotFoundError), (tmp_path, IsADirectoryError)]:
        with pytest.raises(kind, match=str(path)) as caught:
            op(path)
        assert isinstance(caught.value, pullback.FileError)
        copy = pickle.loads(pickle.dumps(caught.value))
        assert isinstance(copy, kind)
        assert (str(copy), copy.errno) == (str(caught.value), caught.value.errno)
    with pytest.raises(FileNotFoundError):
        op("")
    with pytest.raises(pullback.ArgumentError, match="NUL"):
        op(f"{tmp_path}/a\0b")
    with pytest.raises(pullback.ArgumentError, match="has type BytesIO"):
        op(io.BytesIO())

    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError) as caught:
        op(tmp_path / "loop")
    assert caught.value.errno == errno.ELOOP

    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(pullback.ArgumentError, match="expected a regular file"):
        op(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()
    assert sorted(os.listdir(tmp_path)) == ["loop", "pipe"]


@pytest.mark.parametrize("name", ["100%s {x} é😀\n", "x" * 255, os.fsdecode(b"\xff")], ids=len)
def test_any_name_of_a_file_serves(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pullback.save(name, NEW)
    assert os.listdir() == [name]
    assert list(pullback.load(name)) == ["new"]


def test_a_link_is_followed_even_to_a_file_that_is_yet_to_be(path):
    for target in ("model", "later"):
        link = path.parent / f"links/{target}"
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(f"../{target}")
        pullback.save(link, NEW)
        assert link.is_symlink()
        assert list(pullback.load(path.parent / target)) == ["new"]


def test_a_new_file_follows_the_umask_and_a_replaced_one_keeps_its_mode(path):
    (plain := path.parent / "plain").touch()
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o640)
    pullback.save(path, NEW)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_a_read_only_file_is_replaced_only_by_one_who_could_write_to_it(path):
    path.chmod(0o444)
    if os.access(path, os.W_OK):  # The superuser.
        pullback.save(path, NEW)
    else:
        with pytest.raises(PermissionError):
            pullback.save(path, NEW)
    assert list(pullback.load(path)) == ["new" if os.access(path, os.W_OK) else "old"]


SAVE_PAST_A_LIMIT = """
    signal.signal(signal.SIGXFSZ, signal.{})
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
    pullback.save(sys.argv[1], dict(new=np.ones(1000)))
"""


def test_a_save_that_runs_out_of_room_leaves_the_old_file_and_nothing_else(path):
    before = path.read_bytes()
    done = run(SAVE_PAST_A_LIMIT.format("SIG_IGN"), path)
    assert f'FileError: save: "{path}": cannot write it: File too large' in done.stderr
    assert (os.listdir(path.parent), path.read_bytes()) == (["model"], before)


def test_a_save_that_is_killed_half_way_leaves_the_old_file(path):
    before = path.read_bytes()
    assert run(SAVE_PAST_A_LIMIT.format("SIG_DFL"), path).returncode == -signal.SIGXFSZ
    assert path.read_bytes() == before
    pullback.save(path, NEW)
    assert list(pullback.load(path)) == ["new"]


def test_a_kept_error_keeps_no_file_open(path):
    header = b'{"a":{"dtype":"F6_E2M3","shape":[0],"data_offsets":[0,0]}}'
    path.write_bytes(len(header).to_bytes(8, "little") + header)
    before = os.listdir("/proc/self/fd")
    with pytest.raises(pullback.UnsupportedError) as kept:
        pullback.load(path)
    assert kept.traceback and os.listdir("/proc/self/fd") == before


def test_a_kept_error_leaves_a_buffer_free_to_grow():
    data = bytearray(b"part of a download")
    with pytest.raises(pullback.ArgumentError) as kept:
        pullback.load(data)
    data += b", and more"
    assert kept.traceback


def test_memory_is_that_of_the_tensors_and_little_more(path):
    script = """
        def peak():
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024

        start = peak()
        pullback.save(sys.argv[1], dict(w=np.broadcast_to(np.ones(1024), (8192, 1024))))
        pullback.load_metadata(sys.argv[1])
        print(peak() - start)
        pullback.load(sys.argv[1])
        print(peak() - start)
    """
    to_save, to_load = map(float, run(script, path).stdout.split())  # In MiB, for a file of 64.
    path.unlink()
    assert to_save < 12
    assert 64 <= to_load < 76


def test_save_refuses_a_header_past_the_formats_limit(path):
    with pytest.raises(pullback.ArgumentError, match="more than 100000000 bytes"):
        pullback.save(path, {}, {"k": "v" * 100_000_000})
    assert list(pullback.load(path)) == ["old"]
