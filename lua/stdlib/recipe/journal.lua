-- Maps that outlive a kill at any point: each change is appended to a file before it takes effect.
--
-- A line is a checksum and a patch, which sets or deletes keys of the maps. A line that is torn or damaged is passed
-- over. The first line that `rewrite` leaves holds everything.
local content = require "pkgrun.native.content"
local file = require "pkgrun.native.file"
local plain = require "pkgrun.plain"

local M = {}

local CHECKSUM_LENGTH = 16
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

---The line starts with the line break, so that it does not run on from a torn one.
---@param patch pkgrun.Patch
---@return string
local function to_line(patch)
  local text = plain.encode(patch):gsub("\n", "n") -- each already follows a backslash
  return "\n" .. checksum(text) .. text
end

---@param maps table<string, table>
---@param patch pkgrun.Patch
local function apply(maps, patch)
  for name, changes in pairs(patch) do
    local map = maps[name]
    for key, value in pairs(changes) do
      map[key] = value or nil
    end
  end
end

---@param patch pkgrun.Patch
function Journal:append(patch)
  if self.path then
    local line = to_line(patch)
    file.append(self.path, line)
    self.size = self.size + #line
  end
  apply(self.maps, patch)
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
  for sum, text in saved:gmatch("\n(" .. ("%x"):rep(CHECKSUM_LENGTH) .. ")([^\n]*)") do
    if checksum(text) == sum then
      apply(journal.maps, plain.decode(text))
      journal.first_size = journal.first_size > 0 and journal.first_size or #text
    end
  end
  if source and source ~= target then
    journal:rewrite()
  end
  return journal
end

return M
