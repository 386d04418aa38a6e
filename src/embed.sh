#!/bin/sh
# Prints the C file that puts the Lua library into the executable. The arguments are all source files.
# A Python file in the library becomes a module that gives its text.
set -eu

natives=$(printf '%s\n' "$@" | sed -n 's|^src/bind/\(.*\)_module\.c$|\1|p')
scripts=$(printf '%s\n' "$@" | sed -n 's|^lua/stdlib/||p')

echo '#include "bind/embedded.h"'
echo "const char embedded_build_id[] = \"$(cat "$@" | sha256sum | cut -c1-16)\";"

for name in $natives; do
    echo "int bind_module_$name(lua_State *L);"
done
echo 'const luaL_Reg native_modules[] = {'
for name in $natives; do
    echo "    {\"pkgrun.native.$name\", bind_module_$name},"
done
echo '    {NULL, NULL}};'

# Compiling the modules that it uses is much of a short command's time. Any Lua 5.4 can do that beforehand, also in a
# cross build, since the program takes the source where the bytecode does not suit the machine.
compiler=
for name in lua5.4 lua54 lua; do
    if "$name" -E -e 'assert(_VERSION == "Lua 5.4")' 2>/dev/null; then
        compiler=$name
        break
    fi
done
[ -z "$compiler" ] || echo "$scripts" | "$compiler" -E tools/precompile.lua

echo "$scripts" | awk -v compiler="$compiler" '
    {
        printf "__asm__(\".pushsection .rodata\\n.globl lua_source_%d\\n.hidden lua_source_%d\\n\"\n", NR, NR
        bytes = sprintf(".incbin \\\"lua/stdlib/%s\\\"", $0)
        if (/\.py$/) bytes = ".ascii \\\"return [=====[\\\"\\n" bytes "\\n.ascii \\\"]=====]\\\""
        printf "        \"lua_source_%d: %s\\n.byte 0\\n.popsection\");\n", NR, bytes
        printf "extern const char lua_source_%d[];\n", NR
        bytecode = "NULL, 0"
        if (compiler && /\.lua$/) bytecode = sprintf("lua_bytecode_%d, sizeof lua_bytecode_%d - 1", NR, NR)
        sub(/\.[a-z]*$/, "")
        gsub("/", ".")
        rows = rows sprintf("    {\"pkgrun.%s\", lua_source_%d, %s},\n", $0, NR, bytecode)
    }
    END { printf "const EmbeddedModule embedded_modules[] = {\n%s    {0}};\n", rows }'
