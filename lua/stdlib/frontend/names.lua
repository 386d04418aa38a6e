-- How this folder spells a file: from the base directory if it lies below that, and otherwise from the root.
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local text = require "pkgrun.base.text"

local M = {}

---Before an absolute path, this gives another spelling of it.
M.DETOUR = "/proc/self/root"

---@param absolute string
---@return string
function M.of(absolute)
  if text.starts(absolute, M.DETOUR .. "/") then
    absolute = absolute:sub(#M.DETOUR + 1)
  end
  local is_tidy = not (absolute:find "/[./]" or absolute:find "/$")
  local tidy, base = is_tidy and absolute or path.tidy(absolute), file.cwd():gsub("/?$", "/", 1)
  if text.starts(tidy .. "/", base) then
    return #tidy > #base and tidy:sub(#base + 1) or "."
  end
  return tidy
end

---@param name string
---@param directory string
---@return boolean # whether the name is that of the directory, or of something below it
function M.is_in(name, directory)
  if directory == "." then
    return not text.starts(name, "/")
  elseif text.starts(name .. "/", directory .. "/") then
    return true
  end
  return not text.starts(name, "/") and text.starts(file.cwd() .. "/", directory .. "/")
end

return M
