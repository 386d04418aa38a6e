-- Libraries that a wheel holds more than once, as it does when a file and its symlinks were all added.
local inventory = require "pkgrun.loader.inventory"
local path = require "pkgrun.path"
local rules = require "pkgrun.loader.library_rules"
local sites = require "pkgrun.loader.site"
local tables = require "pkgrun.base.tables"

local M = {}

---@param binaries pkgrun.Binary[]
---@param key_of fun(binary: pkgrun.Binary): any
---@return pkgrun.Binary[][] groups of two or more with the same key
local function sharing(binaries, key_of)
  return tables.filter(tables.group(binaries, key_of), function(group)
    return #group > 1
  end)
end

---The groups of libraries with the same bytes. Only files of equal size are hashed.
---@param w pkgrun.Wheel
---@param binaries pkgrun.Binary[]
---@return pkgrun.Binary[][]
function M.find(w, binaries)
  local libraries = tables.filter(binaries, function(binary)
    return binary.role == "library"
  end)
  local suspects, digests = {}, {}
  for _, group in ipairs(sharing(libraries, function(binary) return binary.size end)) do
    tables.append(suspects, group)
  end
  for index, digest in ipairs(w:sha256(tables.pluck(suspects, "member"))) do
    digests[suspects[index]] = digest
  end
  return sharing(suspects, function(binary)
    return digests[binary]
  end)
end

---Copies in two directories are not the same library if $ORIGIN leads them to different ones.
---@param site pkgrun.Site
---@param a pkgrun.Binary
---@param b pkgrun.Binary
---@return boolean
local function load_alike(site, a, b)
  for _, name in ipairs(a.facts.needed) do
    local first, second = site:find_alone(name, a), site:find_alone(name, b)
    if first and second and inventory.differ(first, second) then
      return false
    end
  end
  return true
end

---Chooses one copy of each library. A copy also stays if it is frozen or a frozen member asks for its name.
---@param w pkgrun.Wheel
---@param binaries pkgrun.Binary[]
---@param which true|string[] all libraries, or patterns for their file names
---@return table<string, pkgrun.Binary> stand_ins for each member to remove, the copy that stays
function M.choose(w, binaries, which)
  local fixed_names = {}
  for _, binary in ipairs(binaries) do
    for _, name in ipairs(binary.facts.needed) do
      fixed_names[name] = fixed_names[name] or binary.frozen
    end
  end
  local function must_stay(binary)
    return binary.frozen or fixed_names[path.basename(binary.label)]
  end
  local function has_its_soname(binary)
    return path.basename(binary.label) == binary.facts.soname
  end
  local stand_ins, site = {}, sites.new(binaries, {})
  for _, group in ipairs(M.find(w, binaries)) do
    local kept = tables.filter(group, must_stay)[1] or tables.filter(group, has_its_soname)[1] or group[1]
    for _, binary in ipairs(group) do
      local wanted = which == true or rules.matches(which --[=[@as string[]]=], path.basename(binary.label))
      if wanted and binary ~= kept and not must_stay(binary) and load_alike(site, binary, kept) then
        stand_ins[binary.member] = kept
      end
    end
  end
  return stand_ins
end

return M
