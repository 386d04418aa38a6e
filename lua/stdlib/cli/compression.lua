-- The compression level, as pack and repair take it.
local failure = require "pkgrun.base.failure"
local writer = require "pkgrun.zip.writer"

local M = {}

---@param given string? -1 stands for the default, as in zlib
---@return integer?
function M.level(given)
  if not given or given == "-1" then
    return nil
  end
  local level = given:find "^%d%d?$" and math.tointeger(tonumber(given))
  return level and level <= writer.MAX_LEVEL and level
    or failure.usage('the compression level must be a number from 0 to %d, not "%s"', writer.MAX_LEVEL, given)
end

return M
