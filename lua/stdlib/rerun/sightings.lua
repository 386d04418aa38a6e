-- The files that a step has read, as they were then.
local progress = require "pkgrun.output.progress"
local tables = require "pkgrun.base.tables"

local M = {}

---A step may read very many files, so a number stands for what the digest cache holds anyway.
---@alias pkgrun.Sighting integer|{ state?: string, stamp?: string|false }

---@class pkgrun.Sightings
---@field files table<string, pkgrun.Sighting>
---@field private cache pkgrun.DigestCache
local Sightings = {}
Sightings.__index = Sightings

local UNKNOWN = {}

---Enters a file without looking at it.
---@param name string
---@return boolean is_new
function Sightings:note(name)
  local is_new = not self.files[name]
  self.files[name] = self.files[name] or UNKNOWN
  return is_new
end

---@param names string[]
function Sightings:look_at(names)
  for batch in tables.batches(names) do
    for i, sighting in ipairs(self.cache:sight(batch, progress.start "hashing")) do
      self.files[batch[i]] = sighting
    end
  end
end

---@param name string
---@return string? state nil if the file was not looked at
---@return string|false? stamp false if nothing was there
function Sightings:get(name)
  local sighting = self.files[name] or UNKNOWN
  if type(sighting) == "table" then
    return sighting.state, sighting.stamp
  end
  return self.cache:recall(sighting)
end

---Does nothing for a file that has not been entered.
---@param name string
---@param state string
function Sightings:set_state(name, state)
  if self.files[name] then
    local _, stamp = self:get(name)
    self.files[name] = { state = state, stamp = stamp }
  end
end

---@param cache pkgrun.DigestCache
---@return pkgrun.Sightings
function M.new(cache)
  return setmetatable({ files = {}, cache = cache }, Sightings)
end

return M
