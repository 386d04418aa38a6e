-- Which of the given distributions a wheel requires, directly or not, and the libraries that those hold.
local distributions = require "pkgrun.loader.distributions"
local failure = require "pkgrun.base.failure"
local image = require "pkgrun.elf.image"
local layout = require "pkgrun.loader.layout"
local path = require "pkgrun.path"
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local requirement = require "pkgrun.metadata.requirement"
local rules = require "pkgrun.loader.library_rules"
local specifier = require "pkgrun.metadata.specifier"
local tables = require "pkgrun.base.tables"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

local FOR_MANY_PYTHONS = tables.set { "none", "abi3", "abi3t" }

M.ADVICE = "if it is in a wheel that this one requires, give that as with (--with), or its directory as provided_by "
  .. "(--provided-by)"

---@class pkgrun.Dependencies
---@field given pkgrun.Distribution[] all that `with` names
---@field read pkgrun.Distribution[] those that the wheel requires, and then those that have what it excludes
---@field libraries pkgrun.Binary[] of these, for whatever platform
---@field specifiers table<string, string[]> for each required name, what its requirements say of the version
---@field extras table<string, string> for each name that only extras of the wheel bring, the first of them
---@field unread string[] the wheel's own requirements that were not given, apart from those of its extras
---@field is_complete boolean whether all that it requires was given, at any depth
---@field package chosen table<string, pkgrun.Distribution|false> by name; false if it was not given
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

---@param ours string
---@param theirs string
---@return boolean
local function share_a_platform(ours, theirs)
  local a, b = policy.parse(ours), policy.parse(theirs)
  if not (a and b) then
    return ours == "any" or theirs == "any"
  end
  return a.arch == b.arch and (a.libc == b.libc or not a.libc or not b.libc)
end

---@param ours string
---@param theirs string
---@return boolean
local function share_an_abi(ours, theirs)
  return ours == theirs or FOR_MANY_PYTHONS[ours] or FOR_MANY_PYTHONS[theirs]
end

---@param ours string[]
---@param theirs string[]
---@param go_together fun(ours: string, theirs: string): boolean
---@return boolean
local function any_pair(ours, theirs, go_together)
  for _, a in ipairs(ours) do
    for _, b in ipairs(theirs) do
      if go_together(a, b) then
        return true
      end
    end
  end
  return false
end

---Whether an installer could choose another wheel to go with this one.
---@param tags pkgrun.Tags
---@param wanted pkgrun.Requirement
---@param other pkgrun.Distribution
---@return boolean
local function suits(tags, wanted, other)
  local theirs = other.tags or tags
  return specifier.admits(wanted.specifiers, specifier.release(other.version))
    and any_pair(tags.platform, theirs.platform, share_a_platform) and any_pair(tags.abi, theirs.abi, share_an_abi)
end

---What was given counts even if it does not suit, so that the user hears of the mismatch. A peer does not.
---@param wanted pkgrun.Requirement
---@param tags pkgrun.Tags
---@param given pkgrun.Distribution[]
---@param peers string[]
---@return pkgrun.Distribution?
local function best_for(wanted, tags, given, peers)
  local namesakes = tables.filter(given, function(other) return other.name == wanted.name end)
  local candidates = tables.copy(namesakes)
  for _, peer in ipairs(peers) do
    if wheel_name.normalise(path.basename(peer):match "^[^-]*") == wanted.name then
      local is_named_well, other = failure.try(distributions.of_file, peer)
      if is_named_well and failure.try(other.requirements) then -- or else its own check says what is wrong
        table.insert(candidates, other)
      end
    end
  end
  return tables.filter(candidates, function(other) return suits(tags, wanted, other) end)[1] or namesakes[1]
end

---Adds the distributions that some requirements bring, at any depth.
---@param self pkgrun.Dependencies
---@param requirements pkgrun.Requirement[]
---@param choose fun(wanted: pkgrun.Requirement): pkgrun.Distribution?
---@param meet fun(wanted: pkgrun.Requirement) is told of each
local function follow(self, requirements, choose, meet)
  local queue, followed = tables.copy(requirements), {}
  for _, wanted in ipairs(queue) do
    if self.chosen[wanted.name] == nil then
      self.chosen[wanted.name] = choose(wanted) or false
      tables.append(self.read, { self.chosen[wanted.name] or nil })
    end
    meet(wanted)
    local other, key = self.chosen[wanted.name], wanted.name .. "[" .. table.concat(wanted.extras, ",")
    if other and not followed[key] then
      followed[key] = true
      tables.append(queue, tables.filter(tables.map(other.requirements(), requirement.parse), function(further)
        return not further.only_for or #tables.without(further.only_for, wanted.extras) < #further.only_for
      end))
    end
  end
end

---@param self pkgrun.Dependencies
---@param own pkgrun.Requirement[]
---@param choose fun(wanted: pkgrun.Requirement): pkgrun.Distribution?
local function follow_own(self, own, choose)
  local function meet(wanted)
    self.specifiers[wanted.name] = tables.append(self.specifiers[wanted.name] or {}, { wanted.specifiers })
    self.is_complete = self.is_complete and self.chosen[wanted.name] ~= false
  end
  local always = tables.filter(own, function(wanted) return not wanted.only_for end)
  follow(self, always, choose, meet)
  self.unread = tables.filter(tables.unique(tables.pluck(always, "name")), function(name)
    return not self.chosen[name]
  end)
  for _, optional in ipairs(tables.without(own, always)) do
    follow(self, { optional }, choose, function(wanted)
      if not self.specifiers[wanted.name] then
        self.extras[wanted.name] = optional.only_for[1]
      end
      -- An extra's pin does not bind those who install the wheel without it.
      if self.extras[wanted.name] then
        meet(wanted)
      end
    end)
  end
end

---@param distribution pkgrun.Distribution
---@param patterns string[] for the names of libraries
---@return boolean
local function holds_any(distribution, patterns)
  return #patterns > 0 and #tables.filter(distribution.libraries(), function(member)
    return rules.matches(patterns, path.basename(member))
  end) > 0
end

---@param w pkgrun.Wheel
---@param with? pkgrun.With
---@param peers? string[] wheels that count only if they are required and suit this one
---@param exclude? string[] a distribution that has one of these libraries is read, though it is not required
---@return pkgrun.Dependencies
function M.read(w, with, peers, exclude)
  local own = distributions.of_value(w)
  local self = { read = {}, libraries = {}, specifiers = {}, extras = {}, unread = {}, is_complete = true }
  self.given = tables.filter(distributions.named_by(with), function(other) return other.name ~= own.name end)
  setmetatable(self, Dependencies)
  if #w:elves() == 0 then
    return self
  end
  self.chosen = { [own.name] = own }
  local function choose(wanted)
    return best_for(wanted, w:tags(), self.given, peers or {})
  end
  follow_own(self, tables.map(own.requirements(), requirement.parse), choose)
  for _, other in ipairs(self.given) do
    if not self.chosen[other.name] and holds_any(other, exclude or {}) then
      follow(self, { requirement.parse(other.name) }, choose, function() end)
    end
  end
  for _, distribution in ipairs(self.read) do
    tables.append(self.libraries, libraries_of(distribution))
  end
  return self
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
---@param holding { distribution: pkgrun.Distribution }
---@return pkgrun.Problem
function M.missing_requirement(need, holding)
  local name = holding.distribution.name
  return problems.of_need(need, "requirement", ("which is in %s, but the wheel does not require that"):format(name),
    ("add %s to the wheel's dependencies; if one of those brings it, name that one in with (--with)"):format(name))
end

return M
