#!/bin/sh
# Names what the build lacks, and the packages that have it. Usage: libraries.sh COMPILER PKG-CONFIG-NAME...
set -eu
compiler=$1
shift
missing='' debian='' fedora='' notes=''

lacks() {
    missing="$missing $1" debian="$debian $2" fedora="$fedora $3"
}

note() {
    notes="$notes$1
"
}

# Advice to install what is installed would puzzle, so this says why it does not do.
explain() {
    case $1 in
    lua*)
        for other in lua5.5 lua5.3 lua5.2 lua5.1 lua; do
            found=$($PKG_CONFIG --modversion $other 2>/dev/null) || continue
            note "Lua $found is installed, but pkgrun needs Lua 5.4."
            break
        done
        ;;
    libdeflate)
        if echo '#include <libdeflate.h>' | $compiler -E - >/dev/null 2>&1; then
            note "libdeflate is installed without libdeflate.pc: pkgrun needs version 1.9 or later, which has that file."
        fi
        ;;
    esac
}

command -v "$compiler" >/dev/null || lacks "$compiler" gcc gcc
if ! $PKG_CONFIG --version >/dev/null 2>&1; then
    lacks pkg-config pkg-config pkgconf-pkg-config
fi
for name; do
    $PKG_CONFIG --exists "$name" 2>/dev/null && continue
    explain "$name"
    case $name in
    lua*) lacks lua5.4 liblua5.4-dev lua-devel ;;
    libelf) lacks "$name" libelf-dev elfutils-libelf-devel ;;
    libcrypto) lacks "$name" libssl-dev openssl-devel ;;
    zlib) lacks "$name" zlib1g-dev zlib-devel ;;
    liblz4) lacks "$name" liblz4-dev lz4-devel ;;
    *) lacks "$name" "lib${name#lib}-dev" "$name-devel" ;;
    esac
done

[ -n "$missing" ] || exit 0
cat >&2 <<MESSAGE
pkgrun cannot be built without:$missing
$notes  Debian, Ubuntu:  apt-get install$debian
  Fedora:          dnf install$fedora
The released wheel needs none of them.
MESSAGE
exit 1
