#!/usr/bin/env bash
# Checks one promise about a library's file.
# usage: check_library.sh PROMISE LIBRARY HEADER
set -euo pipefail
library=$2
header=$3

check_size() {
  stripped=$(mktemp)
  trap 'rm -f "$stripped"' EXIT
  "$STRIP" -o "$stripped" "$library"
  bytes=$(stat --format=%s "$stripped")
  echo "stripped: $bytes bytes"
  ((bytes <= 4000000))
}

# Before 2.34, glibc kept its threads and dlopen in libraries of their own.
check_dependencies() {
  needed=$("$READELF" --dynamic "$library" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
  echo "needs:" $needed
  [[ $needed == *libc.so* ]]
  ! grep -Ev '^(libc|libm|libpthread|libdl|ld-linux-[a-z0-9-]+)\.so(\.[0-9]+)?$' <<<"$needed"
}

# These are all part of Windows.
check_dll_dependencies() {
  needed=$("$OBJDUMP" --private-headers "$library" | sed -n 's/.*DLL Name: //p')
  echo "needs:" $needed
  [[ $needed == *KERNEL32.dll* ]]
  ! grep -Eiv '^(kernel32|advapi32|bcrypt|msvcrt|api-ms-win-[a-z0-9-]+)\.dll$' <<<"$needed"
}

# Standard input names exactly the functions that the header declares.
expect_declared() {
  diff <(sed -n 's/^PBK_API .*[ *]\(pbk_[a-z_]*\)(.*/\1/p' "$header" | sort) <(sort)
}

# A version's own name is an absolute symbol.
check_exports() {
  "$NM" --dynamic --defined-only "$library" | awk '$2 != "A" { print $3 }' | cut -d@ -f1 |
    expect_declared
}

check_dll_exports() {
  "$OBJDUMP" --private-headers "$library" | sed -n '/Ordinal.Name Pointer/,/^$/s/.*\[.*\] //p' |
    awk '/^[^T]/ { print $NF }' | expect_declared
}

check_archive_exports() {
  "$NM" --extern-only --defined-only "$library" | awk 'NF == 3 { print $3 }' | expect_declared
}

# A static link leaves a weak reference null, and the C++ runtime would then do without its locks.
check_archive_threads() {
  symbols=$("$NM" --undefined-only "$library")
  [[ $symbols == *pthread_mutex_lock* ]]
  ! grep -E ' w .*(pthread|sched)_' <<<"$symbols"
}

# dlopen can fail for a library whose thread-local storage must lie in the static block.
check_tls() {
  relocations=$("$READELF" --dynamic --relocs --wide "$library")
  ! grep -E 'STATIC_TLS|_TPOFF|_TPREL' <<<"$relocations"
}

"check_$1"
