#!/bin/bash
# Builds one library, unless $PREFIX holds the same build already. Usage: build_library.sh ARCHIVE SCRIPT
#
# SCRIPT runs in the unpacked archive, with the functions below, the usual variables of a compiler, and ARCH, TRIPLE,
# PREFIX, VERSION and NEEDS, which lists the prefixes of other libraries as PATH would.
# shellcheck disable=SC2317 # SCRIPT calls the functions
set -euo pipefail
archive=$1 script=$2

# with_cmake OPTION...
with_cmake() {
    cmake -S . -B _build -G 'Unix Makefiles' -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$ARCH" \
        -DCMAKE_BUILD_TYPE=None -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_PREFIX_PATH="${NEEDS//:/;}" \
        -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib "$@"
    make -C _build install
}

# shared_library SONAME COMPILER-ARGUMENT...
shared_library() {
    # shellcheck disable=SC2086 # lists of flags
    $CC $CPPFLAGS $CFLAGS $LDFLAGS -shared -Wl,-soname,"$1" -o "$PREFIX/lib/$1" "${@:2}"
    [[ $1 = *.so ]] || ln -s "$1" "$PREFIX/lib/${1%.so.*}.so"
}

# describe PKG-CONFIG-NAME LINKER-NAME HEADER...
describe() {
    cp -r "${@:3}" "$PREFIX/include"
    printf '%s\n' "Name: $1" "Description: $1" "Version: $VERSION" "Cflags: -I$PREFIX/include" \
        "Libs: -L$PREFIX/lib -l$2" >"$PREFIX/lib/pkgconfig/$1.pc"
}

recipe=$(sha256sum <"$archive" && echo "$CC $CPPFLAGS $CFLAGS $LDFLAGS $script")
[ -f "$PREFIX/recipe" ] && [ "$recipe" = "$(cat "$PREFIX/recipe")" ] && exit

echo "compiling ${archive##*/}"
rm -rf "$PREFIX"
mkdir -p "$PREFIX"/{source,include,lib/pkgconfig}
tar -xf "$archive" --strip-components=1 --no-same-owner -C "$PREFIX/source"
cd "$PREFIX/source"
trap 'tail -n 30 "$PREFIX/log" >&2' EXIT
(eval "$script") >"$PREFIX/log" 2>&1
trap - EXIT
rm -rf "$PREFIX/source"
echo "$recipe" >"$PREFIX/recipe"
