-- Opens a wheel whose WHEEL file was left with other tags than its name has, as when a build script only renames it.
local headers = require "pkgrun.metadata.headers"
local log = require "pkgrun.log"
local name = require "pkgrun.metadata.name"
local open = require "pkgrun.wheel.open"
local wheel = require "pkgrun.wheel"

local M = {}

---Any other contradiction is refused.
---@param file string
---@return pkgrun.Wheel
---@return boolean is_stale whether writing the wheel will mend its tags
function M.open(file)
  local w = wheel.open(file, { lenient = true })
  local listed = assert(name.parse_tags(headers.all(w.info, "Tag")))
  local is_stale, problems = name.format_tags(listed) ~= name.format_tags(w:tags()), w:inconsistencies()
  if is_stale and #problems == 1 then
    log.warn("%s: %s; going by the name, as installers do", file, problems[1])
  else
    open.refuse(file, problems)
  end
  return w, is_stale
end

return M
