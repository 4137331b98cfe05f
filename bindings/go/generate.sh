#!/usr/bin/env bash
# Writes the private package that SWIG generates into a folder, by default internal/capi. It is
# committed, so that building the module takes no SWIG.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
out=$(realpath "${1:-$here/internal/capi}")
cd "$here/../.."
swig -go -Werror -intgosize 64 -module capi -Icapi/include -outdir "$out" -o "$out/capi.c" \
  bindings/swig/pullback.i
gofmt -w "$out/capi.go"
