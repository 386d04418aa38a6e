#!/bin/sh
# Installs what is missing for some of make's goals, or with none, for the build and the tests. Usage: setup.sh [GOAL...]
set -eu

is_installed() {
    dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'
}

# listed 'GROUP|GROUP...'
listed() {
    grep -E "^($1) " tools/packages.txt | cut -d' ' -f2- | tr ' ' '\n' | sort -u
}

# Passes on the names that apt can install. Only the tests can do without a package, and not in CI.
available() {
    for package; do
        if LC_ALL=C apt-cache policy "$package" | grep -q 'Candidate: [^(]'; then
            echo "$package"
        elif [ -z "${CI-}" ] && ! listed 'build|demo|lint|dist' | grep -qxF "$package"; then
            echo "Skipping $package, which this system does not offer: the tests that need it cannot run." >&2
        else
            echo "$package is needed, but this system does not offer it." >&2
            return 1
        fi
    done
}

# shellcheck disable=SC2086 # lists of names
install_packages() {
    wanted=$(listed "$1" | tr '\n' ' ')
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Install your system's equivalents of: $wanted" >&2
        return
    fi
    missing='' as_root=''
    for package in $wanted; do
        is_installed "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    if [ "$(id -u)" != 0 ] && ! as_root=$(command -v sudo); then
        echo "Packages are missing, and there is no sudo. Have root run this, and then run make again:" >&2
        echo "  apt-get update && apt-get install --no-install-recommends$missing" >&2
        exit 1
    fi
    $as_root apt-get update -qq
    missing=$(available $missing)
    [ -n "$missing" ] || return 0
    echo Installing: $missing
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

# install_from_pypi DIRECTORY REQUIREMENTS
install_from_pypi() {
    cmp -s "$2" "build/$1/requirements.txt" && return
    [ -x "build/$1/bin/pip" ] || python3 -m venv "build/$1"
    "build/$1/bin/pip" install --quiet --disable-pip-version-check -r "$2"
    cp "$2" "build/$1/requirements.txt"
}

# needs_micromamba REASON
needs_micromamba() {
    command -v micromamba >/dev/null && return
    echo "$1 from conda-forge. Install micromamba first." >&2
    exit 1
}

# install_from_conda DIRECTORY PROGRAM VERSION [PACKAGE]
install_from_conda() {
    [ -x "build/$1/bin/$2" ] && return
    needs_micromamba "The linters take $2"
    micromamba create -q -y -p "$PWD/build/$1" -c conda-forge "${4:-$2}=$3"
}

# The servers for the tests of a shared cache. nginx is only unpacked, since installing it would start a service.
install_servers() {
    if [ ! -x build/nginx/usr/sbin/nginx ] && command -v apt-get >/dev/null; then
        mkdir -p build/nginx
        [ "$(id -u)" != 0 ] || apt-get update -qq
        (cd build/nginx && apt-get download -qq nginx && dpkg -x nginx_*.deb . && rm nginx_*.deb) ||
            echo "Skipping nginx: the tests that need it cannot run." >&2
    fi
    if command -v micromamba >/dev/null; then
        install_from_conda minio minio 2025.01.20.14.49.07 minio-server
    fi
}

install_for_tests() {
    install_packages 'build|demo|test'
    split_off=''
    for program in ld.gold 7zz; do
        command -v $program >/dev/null || split_off="${split_off:+$split_off|}$program"
    done
    [ -z "$split_off" ] || install_packages "$split_off"
    install_from_pypi venv tools/requirements.txt
    install_from_pypi devpi tools/devpi-requirements.txt
    install_servers
}

[ $# -gt 0 ] || set -- test
for goal; do
    case $goal in
    all | install | uninstall | clean) install_packages build ;;
    demo) install_packages 'build|demo' ;;
    dist | test-cross | bench-release)
        needs_micromamba "The release takes its compilers"
        install_packages 'build|dist'
        [ "$goal" = dist ] || install_for_tests
        ;;
    lint)
        install_packages 'build|lint'
        install_from_conda luals lua-language-server 3.17.1
        install_from_conda actionlint actionlint 1.7.12
        install_from_pypi venv tools/requirements.txt
        ;;
    *) install_for_tests ;;
    esac
done
