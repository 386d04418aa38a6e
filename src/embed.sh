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

echo "$scripts" | awk '
    {
        printf "__asm__(\".pushsection .rodata\\n.globl lua_source_%d\\n.hidden lua_source_%d\\n\"\n", NR, NR
        bytes = sprintf(".incbin \\\"lua/stdlib/%s\\\"", $0)
        if (/\.py$/) bytes = ".ascii \\\"return [=====[\\\"\\n" bytes "\\n.ascii \\\"]=====]\\\""
        printf "        \"lua_source_%d: %s\\n.byte 0\\n.popsection\");\n", NR, bytes
        printf "extern const char lua_source_%d[];\n", NR
        sub(/\.[a-z]*$/, "")
        gsub("/", ".")
        rows = rows sprintf("    {\"pkgrun.%s\", lua_source_%d},\n", $0, NR)
    }
    END { printf "const EmbeddedModule embedded_modules[] = {\n%s    {NULL, NULL}};\n", rows }'
