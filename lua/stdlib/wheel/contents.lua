-- What a wheel would hold, and where each member comes from.
local failure = require "pkgrun.base.failure"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.ListedMember
---@field name string
---@field size integer
---@field from string a file, the wheel that was opened, "the build backend" or "generated"
---@field edited boolean whether it was patched or stripped since

---@class pkgrun.WheelContents
---@field path string
---@field members pkgrun.ListedMember[]

---Ends the step with the list. That unwinds as an error does, since what follows a write would need the file.
---@param w pkgrun.Wheel
---@param file string
---@param list pkgrun.Member[]
function M.give_instead(w, file, list)
  local members = tables.map(list, function(member)
    local bytes = assert(member.content or member.entry)
    local is_opened = member.entry or bytes.path
    return {
      name = member.name,
      size = bytes.size,
      from = member.path or is_opened and w.origin or "generated",
      edited = bytes.path ~= nil and bytes.pieces ~= nil,
    }
  end)
  local _, ending = failure.try(failure.raise, "--contents ends the step before it writes %s", file)
  ending.contents = { path = file, members = members }
  error(ending)
end

return M
