import re
import subprocess
import sys

from support import ROOT

DIGITS = ROOT / "examples" / "python" / "digits.py"


def test_the_demo_learns_to_read_digits():
    output = subprocess.check_output([sys.executable, DIGITS], text=True)
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", output)]
    (accuracy,) = re.findall(r"Held-out accuracy: ([\d.]+)%", output)
    assert losses[-1] < losses[0] / 10
    assert float(accuracy) >= 95
