#!/usr/bin/env bash
# Runs a program of the Windows build under Wine, with a Windows of its own under build/.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export WINEPREFIX=$root/build/wine WINEPATH=$root/build/windows/lib WINEDEBUG=-all LC_ALL=C.UTF-8
exec wine "$@"
