"""Jobs of several processes, over Gloo on the loopback interface."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import pullback
from support import ROOT

ENVIRONMENT = {
    **os.environ,
    "PYTHONPATH": str(Path(pullback.__file__).parents[1]),
    "GLOO_SOCKET_IFNAME": "lo",
    "OMP_NUM_THREADS": "1",
}


@pytest.mark.parametrize("world", [2, 3])
def test_ranks_act_as_one_process(world, tmp_path):
    script = Path(__file__).parent / "ranks/cases.py"
    ranks = [
        subprocess.Popen(
            [sys.executable, script, str(rank), str(world), tmp_path / "store"], env=ENVIRONMENT
        )
        for rank in range(world)
    ]
    assert [rank.wait() for rank in ranks] == [0] * world


def test_the_torchrun_job_learns_to_read_digits():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        _, free_port = probe.getsockname()
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    meeting_point = ["--master-addr=127.0.0.1", f"--master-port={free_port}"]
    output = subprocess.check_output(
        [*torchrun, *meeting_point, ROOT / "examples/python/digits_distributed.py"],
        env=ENVIRONMENT,
        text=True,
        timeout=300,
    )
    (accuracy,) = re.findall(r"Held-out accuracy: ([\d.]+)%", output)
    assert float(accuracy) >= 95
