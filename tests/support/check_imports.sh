#!/bin/sh
# Fails if a file imports from a layer above its own. The layers are the rows of the tables in spec/architecture.md.
set -eu

find src lua/stdlib -name '*.[ch]' -o -name '*.lua' | sort | xargs awk '
    function top(path) { sub(/[.\/].*/, "", path); return path }
    function row_of(tree, name) { return (tree, name) in row ? row[tree, name] : rest[tree] }
    function refuse(why) { print FILENAME ":" FNR ": " why "; see spec/architecture.md"; failed = 1 }
    function check(imported) {
        checked[tree]++
        if (row_of(tree, top(imported)) < row_of(tree, part)) refuse(part " must not import " imported)
    }

    FNR == NR {
        split($0, cells, "|")
        count = split(cells[2], quoted, "`")
        if (!/^\|/) tree = ""
        else if (cells[2] ~ /^ In /) tree = quoted[2]
        else if (cells[2] ~ /The rest/) rest[tree] = FNR
        else for (i = 2; i < count; i += 2) row[tree, top(quoted[i])] = FNR
        next
    }
    FNR == 1 {
        tree = FILENAME ~ /^src/ ? "src/" : "lua/stdlib/"
        part = top(substr(FILENAME, length(tree) + 1))
        if (!row_of(tree, part)) refuse(part " is in no layer")
    }
    /^#include "/ { split($0, quoted, "\""); check(quoted[2]) }
    /^#include <(lua|lauxlib|lualib)\.h>/ && part != "bind" { refuse("only the bindings may see Lua") }
    !/^ *--/ && match($0, /require[ (]+"pkgrun\.[a-z_.]*[a-z_]"/) {
        split(substr($0, RSTART, RLENGTH), quoted, "\"")
        check(substr(quoted[2], length("pkgrun.") + 1))
    }
    END { exit failed || !checked["src/"] || !checked["lua/stdlib/"] }
' spec/architecture.md
