#!/bin/sh
# The work of action.yml, which says what the variables mean. It is plain sh, so that it runs in Alpine's containers too.
set -eu

fail() {
    echo "::error::$1"
    exit 1
}

# download NAME
download() {
    curl --fail --silent --show-error --location --retry 3 --output "$work/$1" --url "$from/$1" ||
        fail "Cannot download $from/$1. Is $version released?"
}

own_version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$GITHUB_ACTION_PATH/pyproject.toml")
version=${PKGRUN_VERSION:-$own_version}
version=${version#v}
case $version in
*[!0-9a-z.]* | [!0-9]* | '') fail "The version must name one release, such as $own_version." ;;
esac
from=${PKGRUN_FROM:-$GITHUB_SERVER_URL/$PKGRUN_REPOSITORY/releases/download/v$version}
from=${from%/}

arch=$(uname -m)
case "$(uname -s) $arch" in
'Linux x86_64' | 'Linux aarch64') ;;
*) fail "pkgrun is released for Linux on x86_64 and aarch64, and this is $(uname -s) on $arch." ;;
esac
if getconf GNU_LIBC_VERSION >/dev/null 2>&1; then
    tarball=pkgrun-$version-linux-$arch.tar.gz
else
    tarball=pkgrun-$version-linux-musl-$arch.tar.gz
fi

work=$(mktemp -d "$RUNNER_TEMP/download.XXXXXX")
trap 'rm -rf "$work"' EXIT
download "$tarball"
expected=$(echo "${PKGRUN_SHA256-}" | tr -d ' \n' | tr A-F a-f)
expected=${expected#sha256:}
if [ -z "$expected" ]; then
    download SHA256SUMS
    expected=$(awk -v name="$tarball" '$2 == name { print $1 }' "$work/SHA256SUMS")
    [ -n "$expected" ] || fail "$from/SHA256SUMS does not list $tarball."
fi
found=$(sha256sum <"$work/$tarball" | cut -d' ' -f1)
[ "$found" = "$expected" ] || fail "$tarball has the SHA-256 $found, not $expected. Nothing was installed."

prefix=$(mktemp -d "$RUNNER_TEMP/pkgrun.XXXXXX")
chmod 755 "$prefix"
tar -xzf "$work/$tarball" --strip-components=1 -C "$prefix"
"$prefix/bin/pkgrun" --version
echo "$prefix/bin" >>"$GITHUB_PATH"
echo "prefix=$prefix" >>"$GITHUB_OUTPUT"
