-- Which of the given distributions a wheel requires, directly or not, and the libraries that those hold.
local distributions = require "pkgrun.loader.distributions"
local failure = require "pkgrun.base.failure"
local image = require "pkgrun.elf.image"
local layout = require "pkgrun.loader.layout"
local path = require "pkgrun.path"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local requirement = require "pkgrun.metadata.requirement"
local specifier = require "pkgrun.metadata.specifier"
local tables = require "pkgrun.base.tables"

local M = {}

M.ADVICE = "if it is in a wheel that this one requires, give that as with (--with), or its directory as provided_by "
  .. "(--provided-by)"

---@class pkgrun.Dependencies
---@field given pkgrun.Distribution[] all that `with` names
---@field required pkgrun.Distribution[] the wheel's own requirements first
---@field libraries pkgrun.Binary[] of the required ones, for whatever platform
---@field specifiers table<string, string[]> by name, what each requirement that applies says of the version
---@field unread string[] the wheel's own requirements that were not given, apart from those of its extras
---@field is_complete boolean whether all that it requires was given, at any depth
---@field private holders? table<string, pkgrun.Holding[]>
local Dependencies = {}
Dependencies.__index = Dependencies

---@class pkgrun.Holding
---@field distribution pkgrun.Distribution
---@field member string

---@param distribution pkgrun.Distribution
---@return pkgrun.Binary[]
local function libraries_of(distribution)
  local names, found = distribution.libraries(), {}
  for index, bytes in ipairs(distribution.contents(names)) do
    local is_readable, facts = failure.try(image.read, bytes or { size = 0, pieces = {} })
    if is_readable and facts and facts.type == "shared" then
      local place = layout.place(names[index])
      found[#found + 1] = {
        label = names[index],
        member = names[index],
        place = place,
        origin = path.dirname(place),
        role = "library",
        facts = facts,
        size = bytes.size,
        libc = process.libc_of(facts),
        distribution = distribution,
        content = bytes,
      }
    end
  end
  return found
end

---@param ours string[]
---@param theirs string[]
---@param universal string a pattern for the tags that go with any other
---@return boolean
local function overlap(ours, theirs, universal)
  local function key(tag)
    return tag:gsub("^(m%l+linux)[%d_]*_", "%1_")
  end
  local keys = tables.set(tables.map(ours, key))
  return #tables.filter(theirs, function(tag) return keys[key(tag)] or tag:find(universal) end) > 0
end

---Whether an installer could choose another wheel to go with this one.
---@param tags pkgrun.Tags
---@param wanted pkgrun.Requirement
---@param other pkgrun.Distribution
---@return boolean
local function suits(tags, wanted, other)
  local theirs = other.tags or tags
  return specifier.admits(wanted.specifiers, specifier.release(other.version))
    and overlap(tags.platform, theirs.platform, "^any$") and overlap(tags.abi, theirs.abi, "^[na]")
end

---@param w pkgrun.Wheel
---@param with? pkgrun.With
---@param peers? string[] wheels that count only if they are required and suit this one
---@return pkgrun.Dependencies
function M.read(w, with, peers)
  local own = distributions.of_value(w)
  local given = tables.filter(distributions.named_by(with), function(other) return other.name ~= own.name end)
  local candidates = tables.copy(given)
  for _, peer in ipairs(peers or {}) do
    local is_wheel, other = failure.try(distributions.of_file, peer) -- or else its own check says so
    if is_wheel then
      candidates[#candidates + 1] = other
    end
  end
  local self = { given = given, required = {}, libraries = {}, specifiers = {}, unread = {}, is_complete = true }
  local function choose(wanted)
    local namesakes = tables.filter(candidates, function(other) return other.name == wanted.name end)
    local suitable = tables.filter(namesakes, function(other) return suits(w:tags(), wanted, other) end)
    return suitable[1] or tables.contains(given, namesakes[1]) and namesakes[1]
  end
  local queue, chosen, followed = tables.map(own.requirements(), requirement.parse), { [own.name] = own }, {}
  local own_count = #queue
  for position, wanted in ipairs(queue) do
    if chosen[wanted.name] == nil then
      chosen[wanted.name] = choose(wanted)
      self.required[#self.required + 1] = chosen[wanted.name] or nil
    end
    self.specifiers[wanted.name] = tables.append(self.specifiers[wanted.name] or {}, { wanted.specifiers })
    local other = chosen[wanted.name]
    if not other and position <= own_count and not wanted.only_for then
      table.insert(self.unread, wanted.name)
    end
    self.is_complete = self.is_complete and other ~= false
    local key = wanted.name .. "[" .. table.concat(wanted.extras, ",")
    if other and other ~= own and not followed[key] then
      followed[key] = true
      tables.append(queue, tables.filter(tables.map(other.requirements(), requirement.parse), function(further)
        return not further.only_for or #tables.without(further.only_for, wanted.extras) < #further.only_for
      end))
    end
  end
  for _, distribution in ipairs(self.required) do
    tables.append(self.libraries, libraries_of(distribution))
  end
  return setmetatable(self, Dependencies)
end

---The files of this name in all that `with` names, required or not.
---@param name string
---@return pkgrun.Holding[]
function Dependencies:holding(name)
  if not self.holders then
    self.holders = {}
    for _, distribution in ipairs(self.given) do
      for _, member in ipairs(distribution.libraries()) do
        local holding, file = { distribution = distribution, member = member }, path.basename(member)
        self.holders[file] = tables.append(self.holders[file] or {}, { holding })
      end
    end
  end
  return self.holders[path.basename(name)] or {}
end

---The first of those in a distribution that the wheel does not require.
---@param name string
---@return pkgrun.Holding?
function Dependencies:unrequired(name)
  return tables.filter(self:holding(name), function(holding)
    return not self.specifiers[holding.distribution.name]
  end)[1]
end

---@param need pkgrun.Need
---@param holding pkgrun.Holding
---@return pkgrun.Problem
function M.missing_requirement(need, holding)
  local name = holding.distribution.name
  return problems.of_need(need, "requirement", ("which is in %s, but the wheel does not require that"):format(name),
    ("add %s to the wheel's dependencies, or add what requires it to with (--with)"):format(name))
end

return M
