#!/bin/sh
# Fails if a file imports from its own layer or one above. The layers are the rows of the tables in spec/architecture.md.
set -eu

find src lua/stdlib -name '*.[ch]' -o -name '*.lua' | sort | xargs awk '
    function unit(path) { sub(/\/.*/, "/", path); return path }
    function refuse(why) { print FILENAME ":" FNR ": " why "; see spec/architecture.md"; failed = 1 }
    function check(imported) {
        checked[tree]++
        if (unit(imported) != part && row[tree, unit(imported)] <= row[tree, part]) {
            refuse(part " must not import " imported)
        }
    }

    FNR == NR {
        split($0, cells, "|")
        count = split(cells[2], quoted, "`")
        if (!/^\|/) tree = ""
        else if (cells[2] ~ /^ In /) tree = quoted[2]
        else for (i = 2; i < count; i += 2) row[tree, quoted[i]] = FNR
        next
    }
    FNR == 1 {
        tree = FILENAME ~ /^src/ ? "src/" : "lua/stdlib/"
        part = unit(substr(FILENAME, length(tree) + 1))
        if (!row[tree, part]) refuse(part " is in no layer")
    }
    /^#include "/ { split($0, quoted, "\""); check(quoted[2]) }
    /^#include <(lua|lauxlib|lualib)\.h>/ && part != "bind/" { refuse("only the bindings may see Lua") }
    !/^ *--/ && match($0, /require[ (]+"pkgrun\.[a-z_.]*[a-z_]"/) && !/"pkgrun\.native\./ {
        split(substr($0, RSTART, RLENGTH), quoted, "\"")
        module = substr(quoted[2], length("pkgrun.") + 1)
        gsub(/\./, "/", module)
        check(module ".lua")
    }
    END { exit failed || !checked["src/"] || !checked["lua/stdlib/"] }
' spec/architecture.md
