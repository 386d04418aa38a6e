#!/bin/sh
# Runs every linter; any warning fails. Usage: lint.sh "FILE..." COMPILER-FLAG...   No files means all.
set -u
chosen=${1:-$(git ls-files --cached --others --exclude-standard)}
shift
status=0

# Runs a command on the chosen files that match a regular expression.
on() {
    expression=$1
    shift
    # shellcheck disable=SC2086 # a list of names
    printf '%s\n' $chosen | grep -E "$expression" | xargs -r "$@" || status=1
}

on '\.(c|h|cpp|cu)$' clang-format --dry-run -Werror
on '^(src|tests)/.*\.c$' -P "$(nproc)" -I {} sh -c \
    'report=$(clang-tidy --quiet {} -- "$@" 2>&1) || { echo "$report"; exit 1; }' sh "$@"
tools/check_imports.sh || status=1
on '\.lua$' luacheck --quiet --no-color
on '\.sh$|^\.ci/run$' shellcheck --exclude=SC2016
on '\.github/workflows/.*\.yml$' build/actionlint/bin/actionlint -no-color
on '\.py$' build/venv/bin/ruff check --quiet --no-cache --line-length 120
on '^(src|lua)/.*\.py$' build/venv/bin/mypy --strict --cache-dir build/mypy

# The type checker follows `require "pkgrun.x"` only into a directory of that name.
if echo "$chosen" | grep -q 'lua/stdlib/'; then
    rm -rf build/types
    mkdir -p build/types/source
    cp -r lua/stdlib build/types/source/pkgrun
    if ! build/luals/bin/lua-language-server --check build/types/source --configpath "$PWD/.luarc.json" \
        --checklevel Warning --logpath build/types/log --metapath build/types/meta >build/types/report 2>&1 ||
        ! grep -q 'no problems found' build/types/report; then
        tr '\r' '\n' <build/types/report | sed 's/\x1b\[[0-9;]*m//g; s|^[^ ]*pkgrun/|lua/stdlib/|' |
            grep -Ev '^[>= ]*([0-9]+/[0-9]+.*)?$'
        status=1
    fi
fi
exit $status
