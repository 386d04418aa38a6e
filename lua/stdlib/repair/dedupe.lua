-- Libraries that a wheel holds more than once, as it does when a file and its symlinks were all added.
local inventory = require "pkgrun.loader.inventory"
local layout = require "pkgrun.loader.layout"
local path = require "pkgrun.path"
local rules = require "pkgrun.loader.library_rules"
local tables = require "pkgrun.base.tables"

local M = {}

---@param binaries pkgrun.Bundled[]
---@param key_of fun(binary: pkgrun.Bundled): any
---@return pkgrun.Bundled[][] groups of two or more with the same key
local function sharing(binaries, key_of)
  return tables.filter(tables.group(binaries, key_of), function(group)
    return #group > 1
  end)
end

---The groups of libraries with the same bytes. Only files of equal size are hashed.
---@param w pkgrun.Wheel
---@param binaries pkgrun.Bundled[]
---@return pkgrun.Bundled[][]
function M.find(w, binaries)
  local libraries = tables.filter(binaries, function(binary)
    return binary.role == "library"
  end)
  local suspects, digests = {}, {}
  for _, group in ipairs(sharing(libraries, function(binary) return binary.size end)) do
    tables.append(suspects, group)
  end
  for index, digest in ipairs(#suspects > 0 and w:sha256(tables.pluck(suspects, "member")) or {}) do
    digests[suspects[index]] = digest
  end
  return sharing(suspects, function(binary)
    return digests[binary]
  end)
end

---@param group pkgrun.Bundled[]
---@param must_stay fun(binary: pkgrun.Bundled): boolean
---@return pkgrun.Bundled
local function best_copy(group, must_stay)
  local named_as_needed = tables.filter(group, function(binary)
    return path.basename(binary.label) == binary.facts.soname
  end)
  return tables.filter(group, must_stay)[1] or named_as_needed[1] or group[1]
end

---Copies in two directories are not the same library if $ORIGIN leads them to different ones.
---@param by_place table<string, pkgrun.Bundled>
---@param a pkgrun.Bundled
---@param b pkgrun.Bundled
---@return boolean
local function load_alike(by_place, a, b)
  for _, name in ipairs(a.facts.needed) do
    local first = layout.find(by_place, name, { binary = a, depth = 1 }, "glibc")
    local second = layout.find(by_place, name, { binary = b, depth = 1 }, "glibc")
    if first and second and inventory.differ(first, second) then
      return false
    end
  end
  return true
end

---Chooses one copy of each library. A copy also stays if it is frozen or a frozen member asks for its name.
---@param w pkgrun.Wheel
---@param binaries pkgrun.Bundled[]
---@param which true|string[] all libraries, or patterns for their file names
---@return table<string, pkgrun.Bundled> stand_ins for each member to remove, the copy that stays
function M.choose(w, binaries, which)
  local fixed_names = {}
  for _, binary in ipairs(binaries) do
    for _, name in ipairs(binary.frozen and binary.facts.needed or {}) do
      fixed_names[name] = true
    end
  end
  local function must_stay(binary)
    return binary.frozen or fixed_names[path.basename(binary.label)] or false
  end
  local stand_ins, by_place = {}, inventory.by_place(binaries)
  for _, group in ipairs(M.find(w, binaries)) do
    local kept = best_copy(group, must_stay)
    for _, binary in ipairs(group) do
      local wanted = which == true or rules.matches(which --[=[@as string[]]=], path.basename(binary.label))
      if wanted and binary ~= kept and not must_stay(binary) and load_alike(by_place, binary, kept) then
        stand_ins[binary.member] = kept
      end
    end
  end
  return stand_ins
end

return M
