-- The input is a pattern and names, one on each line. An escaped name matches itself, and the walk of a directory
-- finds what matching its names does.
local file = require "pkgrun.native.file"
local glob = require "pkgrun.sys.glob"
local harness = require "fuzz.harness"
local pattern = require "pkgrun.sys.pattern"
local text = require "pkgrun.base.text"
local zip_rules = require "pkgrun.zip.rules"

local TREE = { ".so", "[a]", "a.py", "a/b/c.py", "a/x/y/b", "b2.h", "lib中.so", "pkg/sub/a", "{a,b}" }
for _, name in ipairs(TREE) do
  file.write(name, "")
end

local function stays_in_tree(given)
  for _, expanded in ipairs(pattern.expand(given)) do
    local literal = pattern.unescape(expanded)
    if literal:find "^/" or literal:find "%.%." or expanded:find "\\[./]" then
      return false
    end
  end
  return true
end

return function(input)
  local names = text.split(input, "\n")
  local given = table.remove(names, 1)
  for _, name in ipairs(names) do
    if not zip_rules.fault_of(name) then
      assert(harness.attempt(pattern.matches, pattern.escape(name), name) ~= false, "no match for " .. name)
    end
  end
  harness.attempt(pattern.filter, given, names)
  local matched = harness.attempt(pattern.filter, given, TREE)
  local found = matched and stays_in_tree(given) and harness.attempt(glob.paths, { given })
  if found then
    assert(harness.same(matched, found), "the walk finds: " .. table.concat(found, " "))
  end
end
