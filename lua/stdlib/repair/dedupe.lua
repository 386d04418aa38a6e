-- Libraries that a wheel holds more than once, as it does when a file and its symlinks were all added.
local content = require "pkgrun.sys.content"
local inventory = require "pkgrun.loader.inventory"
local path = require "pkgrun.path"
local rules = require "pkgrun.loader.library_rules"
local sites = require "pkgrun.loader.site"
local tables = require "pkgrun.base.tables"

local M = {}

local BLOCK, LONGEST_NAME = 4 << 20, 255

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

---The words in a file that look like the names of libraries.
---@param bytes pkgrun.Content
---@return table<string, true>
local function library_names_in(bytes)
  local names = {}
  for offset = 0, bytes.size, BLOCK do
    local block = content.read(bytes, offset, BLOCK + LONGEST_NAME)
    local at = block:find(".so", 1, true)
    while at do
      local stem = block:sub(math.max(1, at - LONGEST_NAME), at - 1):reverse():match "^[%w_.+-]*":reverse()
      names[stem .. block:match("^[%w_.]*", at)] = true
      at = block:find(".so", at + 3, true)
    end
  end
  return names
end

---For each library name that the wheel's Python code, or a binary that calls dlopen, spells out, the first that does.
---@param w pkgrun.Wheel
---@param binaries pkgrun.Binary[]
---@return table<string, string>
local function mentions(w, binaries)
  local found = {}
  local function search(member, linked_names)
    for _, name in ipairs(tables.without(tables.keys(library_names_in(w:content(member))), linked_names)) do
      found[name] = found[name] or member
    end
  end
  for _, member in ipairs(w:files "**/*.py") do
    search(member, {})
  end
  for _, binary in ipairs(tables.filter(binaries, inventory.calls_dlopen)) do
    search(binary.member, tables.append({ binary.facts.soname }, binary.facts.needed))
  end
  return found
end

---The names that are about to go and may be opened: those that some code spells out, and those of a library that
---nothing links to, which can only be there for dlopen.
---@param w pkgrun.Wheel
---@param graph pkgrun.Analysis
---@return pkgrun.Problem[]
function M.lost_names(w, graph)
  if not next(graph.stand_ins) then
    return {}
  end
  local found, roots, mentioned = {}, tables.set(graph.roots), mentions(w, graph.site.binaries)
  for member, kept in tables.sorted(graph.stand_ins) do
    local name = path.basename(member)
    local why = mentioned[name] and mentioned[name] .. " names it" or roots[kept] and "nothing links to that library"
    if why then
      found[#found + 1] = {
        kind = "lost-name",
        warning = true,
        member = member,
        message = ("dedupe removed %s for %s, but dlopen may ask for it: %s"):format(member, kept.label, why),
        advice = "open the name that stays, or keep this one by freezing it (--frozen) or by giving dedupe patterns",
      }
    end
  end
  return found
end

return M
