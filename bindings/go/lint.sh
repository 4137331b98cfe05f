#!/usr/bin/env bash
# Runs gofmt and go vet on the hand-written Go.
# usage: lint.sh ZIG
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# go vet links nothing of ours, so the header will do in place of an installed library.
export PKG_CONFIG=true CGO_CFLAGS="-I$PWD/capi/include" CGO_LDFLAGS=-Wl,--warn-unresolved-symbols
diff /dev/null <(gofmt -d bindings/go examples/go)
go -C bindings/go vet . ./internal/bench ./internal/dltest ./testdata/train
go -C examples/go vet .
go -C examples/go/vad vet ./...

# The files of the other systems, without the tests, which need Linux.
export CGO_ENABLED=1 CGO_CFLAGS="$CGO_CFLAGS -idirafter $CONDA_PREFIX/include" CGO_LDFLAGS=
for system in windows,amd64,x86_64-windows-gnu darwin,arm64,aarch64-macos; do
  IFS=, read -r GOOS GOARCH target <<<"$system"
  export GOOS GOARCH CC="$1 cc --target=$target"
  go -C bindings/go vet $(go -C bindings/go list -f '{{join .GoFiles " "}} {{join .CgoFiles " "}}')
done
