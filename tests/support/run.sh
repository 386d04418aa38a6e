#!/bin/sh
# Runs test files side by side, prints what failed, and ends with the totals. Usage: run.sh BUILD FILE...
set -eu

if [ "$1" = --one ]; then
    file=$2
    report=$PKGRUN_BUILD/reports/$(echo "$file" | tr / -).tap
    started=$(date +%s)
    case $file in
    *.c) CMOCKA_MESSAGE_OUTPUT=TAP "$PKGRUN_BUILD/${file%.c}" ;;
    *) "$PKGRUN_BUILD/test-lua" "$(command -v busted)" -o TAP --lpath "$PKGRUN_ROOT/tests/?.lua" "$file" ;;
    esac >"$report" 2>&1 </dev/null || grep -q '^not ok' "$report" || echo "not ok - $file died" >>"$report"
    grep -Eq '^(not )?ok' "$report" || echo "not ok - $file ran no test" >>"$report"
    if grep -q '^not ok' "$report"; then
        printf 'FAIL %s\n%s\n' "$file" "$(grep -av '^ok ' "$report")"
    else
        echo "ok   $file ($(($(date +%s) - started)) s)"
        grep -i '^ok .*# skip' "$report" || true
    fi
    exit 0
fi

PKGRUN_ROOT=$PWD
PKGRUN_BUILD=$(cd "$1" && pwd)
# A sanitizer's report must not pass for one of pkgrun's own exit statuses.
ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1
UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
export PKGRUN_ROOT PKGRUN_BUILD ASAN_OPTIONS UBSAN_OPTIONS
case $PKGRUN_BUILD in */sanitize-*) export PKGRUN_PLAIN_MALLOC=1 ;; esac
unset MAKEFLAGS MAKELEVEL MFLAGS BUILD CFLAGS SANITIZE SANITIZERS GITHUB_ACTIONS SOURCE_DATE_EPOCH
shift
rm -rf "$PKGRUN_BUILD/reports"
mkdir "$PKGRUN_BUILD/reports"
printf '%s\n' "$@" | xargs -n 1 -P "$(nproc)" "$0" --one

awk '/^ok .*# (SKIP|skip)/ { skipped++; next } /^ok / { passed++ } /^not ok/ { failed++ }
    END {
        printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
        exit failed > 0
    }' "$PKGRUN_BUILD"/reports/*.tap
