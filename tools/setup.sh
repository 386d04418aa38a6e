#!/bin/sh
# Installs what is missing for the build and the tests or, given `lint`, for the linters.
set -eu

install_packages() {
    wanted=$(grep -E "^($1) " tools/packages.txt | cut -d' ' -f2- | tr '\n' ' ')
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Install your system's equivalents of: $wanted" >&2
        return
    fi
    missing=
    for package in $wanted; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing:$missing"
    [ "$(id -u)" = 0 ] && as_root= || as_root=sudo
    $as_root apt-get update -qq
    # shellcheck disable=SC2086 # a list of names
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

install_judges() {
    cmp -s tools/requirements.txt build/venv/requirements.txt && return
    [ -x build/venv/bin/pip ] || python3 -m venv build/venv
    build/venv/bin/pip install --quiet --disable-pip-version-check -r tools/requirements.txt
    cp tools/requirements.txt build/venv/
}

# install_from_conda DIRECTORY PROGRAM VERSION
install_from_conda() {
    [ -x "build/$1/bin/$2" ] && return
    if ! command -v micromamba >/dev/null; then
        echo "The linters take $2 from conda-forge. Install micromamba first." >&2
        exit 1
    fi
    micromamba create -q -y -p "$PWD/build/$1" -c conda-forge "$2=$3"
}

if [ "${1-}" = lint ]; then
    install_packages lint
    install_from_conda luals lua-language-server 3.17.1
    install_from_conda actionlint actionlint 1.7.12
else
    install_packages 'build|test'
fi
install_judges
