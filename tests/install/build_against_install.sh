#!/usr/bin/env bash
# Installs the library, moves the prefix, and builds and runs a program against it by pkg-config.
# usage: build_against_install.sh BUILD_DIR SOURCE EXPECTED_OUTPUT
set -euxo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/moved

"$CMAKE" --install "$1" --prefix "$scratch/installed" --component pullback --strip
mv "$scratch/installed" "$prefix"

[[ -f $prefix/include/dlpack/dlpack.h ]]
dynamic_section=$("$READELF" --dynamic "$prefix/lib/libpullback.so.1")
[[ $dynamic_section != *RPATH* && $dynamic_section != *RUNPATH* ]]

flags=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs pullback)
"$CC" -std=c99 -pedantic -Wall -Wextra -Werror "$2" $flags -o "$scratch/program"
output=$(LD_LIBRARY_PATH=$prefix/lib "$scratch/program")
[[ $output == "$3" ]]
