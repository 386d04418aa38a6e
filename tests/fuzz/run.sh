#!/bin/sh
# Fuzzes one target. CORPUS gets the seeds, and grows; an input that fails is saved as CORPUS.crash-* or the like.
# Usage: run.sh BUILD TARGET CORPUS [LIBFUZZER-FLAG...]   With a file as CORPUS, it runs that one input.
set -eu
PKGRUN_ROOT=$(cd "$(dirname "$0")/../.." && pwd)
PKGRUN_BUILD=$(realpath "$1")
target=$2
corpus=$(realpath -m "$3")
shift 3
FUZZ_TARGET=$PKGRUN_ROOT/tests/fuzz/targets/$target.lua
LUA_PATH="$PKGRUN_ROOT/tests/?.lua;;"
export PKGRUN_ROOT PKGRUN_BUILD FUZZ_TARGET LUA_PATH PKGRUN_THREADS=1

if [ ! -e "$corpus" ]; then
    "$PKGRUN_BUILD/test-lua" "$PKGRUN_ROOT/tests/fuzz/seeds.lua" "$target" "$corpus"
fi
[ -f "$FUZZ_TARGET" ] && program=lua_fuzz || program=${target}_fuzz

# Lua frees late, so libFuzzer would search for leaks after most inputs. ASan still does at the end.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM
cd "$scratch"
"$PKGRUN_ROOT/build/fuzz/$program" -timeout=20 -detect_leaks=0 \
    -print_final_stats=1 -artifact_prefix="$corpus." "$@" "$corpus"
