#!/bin/sh
# Prints the share of lines that ran, for each directory of src/, and leaves each file's counts in BUILD/report.
# Usage: coverage.sh BUILD
set -eu
rm -rf "$1/report"
mkdir "$1/report"
for source in src/*.c src/*/*.c; do
    gcov --stdout --object-directory "$1/${source%/*}" "$source" 2>/dev/null >"$1/report/$(echo "$source" | tr / -).txt"
done
awk -F: '
    $3 == "Source" && $2 == 0 { is_c = $4 ~ /\.c$/; part = $4; sub(/\/[^\/]*$/, "/", part) }
    is_c && $1 !~ /-$/ && $2 > 0 { hit = $1 ~ /[0-9]/; lines[part]++; ran[part] += hit; all++; all_ran += hit }
    END {
        row = "%-12s %5d of %5d lines  %5.1f%%\n"
        for (part in lines) printf row, part, ran[part], lines[part], 100 * ran[part] / lines[part] | "sort"
        close("sort")
        printf row, "total", all_ran, all, 100 * all_ran / all
    }' "$1"/report/*.txt
