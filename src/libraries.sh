#!/bin/sh
# Names what the build lacks, and the packages that have it. Usage: libraries.sh COMPILER PKG-CONFIG-NAME...
set -eu
missing='' debian='' fedora=''

lacks() {
    missing="$missing $1" debian="$debian $2" fedora="$fedora $3"
}

command -v "$1" >/dev/null || lacks "$1" gcc gcc
shift
if ! $PKG_CONFIG --version >/dev/null 2>&1; then
    lacks pkg-config pkg-config pkgconf-pkg-config
fi
for name; do
    $PKG_CONFIG --exists "$name" 2>/dev/null || case $name in
    lua*) lacks lua5.4 liblua5.4-dev lua-devel ;;
    libelf) lacks "$name" libelf-dev elfutils-libelf-devel ;;
    libcrypto) lacks "$name" libssl-dev openssl-devel ;;
    zlib) lacks "$name" zlib1g-dev zlib-devel ;;
    *) lacks "$name" "lib${name#lib}-dev" "$name-devel" ;;
    esac
done

[ -n "$missing" ] || exit 0
cat >&2 <<MESSAGE
pkgrun cannot be built without:$missing
  Debian, Ubuntu:  apt-get install$debian
  Fedora:          dnf install$fedora
The released wheel needs none of them.
MESSAGE
exit 1
