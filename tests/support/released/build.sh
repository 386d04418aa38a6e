#!/bin/sh
# Unpacks a commit of this repository, and builds its program and its test host, once. Usage: build.sh COMMIT DIRECTORY
set -eu
commit=$1 tree=$2

mkdir -p "$(dirname "$tree")"
exec 9>"$tree.lock"
flock 9
[ ! -e "$tree/built" ] || exit 0

rm -rf "$tree"
mkdir -p "$tree/build"
git archive "$commit" | tar -x -C "$tree"
ln -s "$PWD/build/venv" "$tree/build/venv"
# The settings of the make that started the tests are in the environment.
make -s -C "$tree" -j "$(nproc)" CFLAGS=-O0 build/pkgrun build/test-lua
touch "$tree/built"
