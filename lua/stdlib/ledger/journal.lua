-- Maps that outlive a kill at any point: each change is appended to a file before it takes effect.
--
-- A line is a checksum and a patch, which sets or deletes keys of the maps. A line that is torn or damaged is passed
-- over. The first line that `rewrite` leaves holds everything.
local content = require "pkgrun.native.content"
local file = require "pkgrun.native.file"
local plain = require "pkgrun.base.plain"
local split = require("pkgrun.base.text").split
local tables = require "pkgrun.base.tables"

local M = {}

local CHECKSUM_LENGTH = 16
local MOST_COMPARED = 8
local SLACK_BYTES = 16 << 10

---For each map, the new values. `false` deletes a key.
---@alias pkgrun.Patch table<string, table<string, any>>

---@class pkgrun.Journal
---@field maps table<string, table>
---@field package path? string nil if changes stay in memory
---@field package size integer
---@field package first_size integer
local Journal = {}
Journal.__index = Journal

---@param text string
---@return string
local function checksum(text)
  return content.sha256_text(text):sub(1, CHECKSUM_LENGTH)
end

---Entries that differ only in their `state`, as those of one step's files do. A line is a third as long for that.
---@class pkgrun.EntryGroup
---@field shared table|boolean
---@field keys string[]
---@field states (string|false)[]

---@param shared table|boolean
---@param value table|boolean
---@return boolean
local function is_alike(shared, value)
  if type(shared) ~= "table" or type(value) ~= "table" then
    return shared == value
  end
  for key, item in next, value do
    if shared[key] ~= item and key ~= "state" then
      return false
    end
  end
  for key in next, shared do
    if value[key] == nil then
      return false
    end
  end
  return true
end

---@param map table
---@return pkgrun.EntryGroup[]
local function to_groups(map)
  local groups = {}
  for key, value in pairs(map) do
    local group
    for i = #groups, math.max(#groups - MOST_COMPARED, 1), -1 do
      group = group or is_alike(groups[i].shared, value) and groups[i]
    end
    if not group then
      group = { shared = value, keys = {}, states = {} }
      if type(value) == "table" then
        group.shared = tables.copy(value)
        group.shared.state = nil
      end
      groups[#groups + 1] = group
    end
    group.keys[#group.keys + 1] = key
    group.states[#group.keys] = type(value) == "table" and value.state or false
  end
  return groups
end

---@param map table
---@param groups pkgrun.EntryGroup[]
local function apply_groups(map, groups)
  for _, group in ipairs(groups) do
    local shared = group.shared
    for i, key in ipairs(group.keys) do
      if type(shared) == "table" then
        map[key] = tables.copy(shared)
        map[key].state = group.states[i] or nil
      else
        map[key] = shared or nil
      end
    end
  end
end

---The line starts with the line break, so that it does not run on from a torn one.
---@param patch pkgrun.Patch
---@return string
local function to_line(patch)
  local grouped = {}
  for name, changes in pairs(patch) do
    grouped[name] = to_groups(changes)
  end
  local text = plain.encode(grouped):gsub("\n", "n") -- each already follows a backslash
  return "\n" .. checksum(text) .. text
end

---@param patch pkgrun.Patch
function Journal:append(patch)
  if self.path then
    local line = to_line(patch)
    file.append(self.path, line)
    self.size = self.size + #line
  end
  for name, changes in pairs(patch) do
    for key, value in pairs(changes) do
      self.maps[name][key] = value or nil
    end
  end
end

---@return boolean # whether most of the file may be changes that later ones have replaced
function Journal:is_bloated()
  return self.size > 2 * self.first_size + SLACK_BYTES
end

---Replaces the file by one that holds the maps as they are.
function Journal:rewrite()
  if self.path then
    local line = to_line(self.maps)
    file.write(self.path, line)
    self.size, self.first_size = #line, #line
  end
end

---@param map_names string[]
---@param source? string the file to read
---@param target? string the file to write
---@return pkgrun.Journal
function M.open(map_names, source, target)
  local saved = source and file.read(source) or ""
  local journal = setmetatable({ maps = {}, path = target, size = #saved, first_size = 0 }, Journal)
  for _, name in ipairs(map_names) do
    journal.maps[name] = {}
  end
  for _, line in ipairs(split(saved, "\n")) do
    local text = line:sub(CHECKSUM_LENGTH + 1)
    if checksum(text) == line:sub(1, CHECKSUM_LENGTH) then
      for name, groups in pairs(plain.decode(text)) do
        apply_groups(journal.maps[name], groups)
      end
      journal.first_size = journal.first_size > 0 and journal.first_size or #text
    end
  end
  if source and source ~= target then
    journal:rewrite()
  end
  return journal
end

return M
