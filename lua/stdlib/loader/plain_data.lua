-- ELF files that nothing runs or loads, such as a compiler's test fixtures, and that the user may call plain data.
local tables = require "pkgrun.base.tables"

local M = {}

-- The names of directories in which such files usually lie, without "-", "_" and a final "s".
local USUAL_HOMES = tables.set { "testdata", "testfile", "testcase", "fixture", "test", "sample", "example" }

---The ELF members that are plain data.
---@param w pkgrun.Wheel
---@param patterns? string[]
---@return string[]
function M.members(w, patterns)
  if not (patterns and patterns[1]) then
    return {}
  end
  local chosen = tables.set(w:files(patterns))
  return tables.filter(w:elves(), function(name)
    return chosen[name]
  end)
end

---@param member string
---@return string? directory the innermost one that is named as such
local function home_of(member)
  local home
  for directory in member:gmatch "([^/]+)/" do
    if USUAL_HOMES[directory:lower():gsub("[-_]", ""):gsub("s$", "")] then
      home = directory
    end
  end
  return home
end

---Notes that offer `plain_data` for the members that cause trouble and may be fixtures.
---@param binaries pkgrun.Binary[]
---@param find_trouble fun(): { member?: string }[] asked only if there are such members
---@return pkgrun.Problem[]
function M.offers(binaries, find_trouble)
  local likely, troublesome = {}, {}
  for _, binary in ipairs(binaries) do
    if binary.member and binary.role ~= "extension" and home_of(binary.member) then
      likely[binary.member] = true
    end
  end
  for _, trouble in ipairs(next(likely) and find_trouble() or {}) do
    if likely[trouble.member] then
      troublesome[trouble.member] = true
    end
  end
  return tables.map(tables.group(tables.keys(troublesome), home_of), function(names)
    local glob = ("**/%s/**"):format(home_of(names[1]))
    local others = names[2] and (" and %d more"):format(#names - 1) or ""
    return {
      kind = "plain-data",
      note = true,
      member = names[1],
      message = ("%s%s may be test data that nothing runs or loads"):format(names[1], others),
      advice = ("if so, give plain_data = { \"%s\" } (--plain-data '%s')"):format(glob, glob),
    }
  end)
end

return M
