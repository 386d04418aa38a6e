-- The files that a step has read, as they were then. A step may read very many, so most are kept in native batches.
local M = {}

local BATCH_SHIFT = 32

---What is at each of some paths: see `pkgrun.DigestCache`.
---@class pkgrun.SightingBatch
---@field get fun(self, position: integer): string, string|false the state and the stamp

---@class pkgrun.Sightings
---@field files table<string, integer|{ state?: string, stamp?: string|false }> a number is a batch and a place in it
---@field private batches pkgrun.SightingBatch[]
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
---@param batch pkgrun.SightingBatch of those names
function Sightings:add(names, batch)
  table.insert(self.batches, batch)
  for position, name in ipairs(names) do
    self.files[name] = #self.batches << BATCH_SHIFT | position
  end
end

---@param name string
---@return string? state nil if the file was not looked at
---@return string|false? stamp false if nothing was there
function Sightings:get(name)
  local entry = self.files[name] or UNKNOWN
  if type(entry) == "table" then
    return entry.state, entry.stamp
  end
  return self.batches[entry >> BATCH_SHIFT]:get(entry % (1 << BATCH_SHIFT))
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

---@return pkgrun.Sightings
function M.new()
  return setmetatable({ files = {}, batches = {} }, Sightings)
end

return M
