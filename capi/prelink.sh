#!/bin/sh
# Links the library's objects and the C++ runtime into one object, in which only the header's
# functions are global. A program then needs no C++ runtime, and its own cannot clash with ours.
# usage: prelink.sh OUTPUT HEADER OBJECT...
set -eu
output=$1
header=$2
shift 2
whole=$output.whole strong=$output.strong
trap 'rm -f "$whole" "$strong"' EXIT

# Without groups, the program's copy of an inline function cannot displace ours. The unwinder is
# left to the program's compiler: in a static link only that one learns where the tables are.
roots=$(sed -n 's/^PBK_API .*[ *]\(pbk_[a-z_]*\)(.*/-u \1/p' "$header")
"$CXX" $CXX_ARGUMENTS -r -nostdlib -Wl,--gc-sections,--force-group-allocation $roots "$@" \
  -l:libstdc++.a -lgcc -o "$whole"

# A unique symbol can be made local only once it is weak. The other name is one that only glibc has,
# and serves only to ask whether there are threads.
"$OBJCOPY" --wildcard --weaken-symbol='_Z*' \
  --redefine-sym __pthread_key_create=pthread_key_create "$whole"

# Built for glibc before 2.34, the runtime refers to threads and locks weakly. A static link would
# leave those references null, so they become strong.
"$NM" --undefined-only "$whole" | sed -En 's/^ *w (pthread_|sched_)/.globl \1/p' |
  "$CXX" $CXX_ARGUMENTS -r -nostdlib -Wa,--noexecstack "$whole" -x assembler - -o "$strong"

# The priority runs our initialisers before the program's, as those of a shared library would.
"$OBJCOPY" --wildcard --keep-global-symbol='pbk_*' --strip-unneeded \
  --rename-section .init_array=.init_array.00100 "$strong" "$output"
