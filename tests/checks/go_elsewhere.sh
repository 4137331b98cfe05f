#!/usr/bin/env bash
# Vets the Go module for another system, and links the example against that system's library.
# usage: go_elsewhere.sh PRESET GOOS GOARCH CC
set -euo pipefail

build=$PWD/build/$1
export GOOS=$2 GOARCH=$3 CC=$4 CGO_ENABLED=1 PKG_CONFIG_PATH=$build/prefix/lib/pkgconfig
cmake --install "$build" --prefix "$build/prefix" --component pullback >/dev/null
go -C bindings/go vet .
go -C examples/go build -ldflags=-w -o "$build/go_example.exe"
