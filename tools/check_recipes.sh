#!/bin/sh
# Type-checks every recipe against the definitions from `pkgrun init`, as a user's editor would. Usage: ... PKGRUN
set -eu
work=build/recipes
rm -rf $work
mkdir -p $work
git ls-files --cached --others --exclude-standard wheel.lua 'tools/release/*.lua' 'examples/*.lua' | xargs cp --parents -t $work
"$1" init $work >/dev/null 2>&1

# The one mistake that must be found shows that the definitions were used.
echo 'wheel.new({ name = "a", version = "1" }):strip("**", { level = "most" })' >$work/mistake.lua
build/luals/bin/lua-language-server --check $work --checklevel Warning --logpath $work/.log --metapath build/types-meta |
    tr '\r' '\n' | sed 's/\x1b\[[0-9;]*m//g' >$work/report
grep -q 'mistake\.lua:1' $work/report && grep -q ' 1 problems\? found' $work/report && exit
grep -Ev '^[>= ]*([0-9]+/[0-9]+.*)?$' $work/report
exit 1
