"""The command line: `python -m pullback check`."""

import argparse
import sys

from ._check import check

parser = argparse.ArgumentParser(prog="python -m pullback")
commands = parser.add_subparsers(dest="command", required=True)
commands.add_parser("check", help="compare each op on each NPU with the CPU")
parser.parse_args()
sys.exit(0 if check() else 1)
