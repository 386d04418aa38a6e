-- Reads what observer.py has noted of a backend.
local file = require "pkgrun.native.file"
local names = require "pkgrun.frontend.names"

local M = {}

---Files are keys, each with the time of its last change when the backend first came to it, or false if it was absent.
---@class pkgrun.Observations
---@field read table<string, integer|false>
---@field wrote table<string, integer|false> or removed
---@field passed table<string, integer|false> to a program; these may be directories
---@field module table<string, integer|false> imported
---@field unsteady table<string, integer|false> changed while a compiler read it
---@field program string[]
---@field variable string[]
---@field warning string[]
---@field requires string[]

---@param path string
---@return pkgrun.Observations
function M.read(path)
  local files = { read = {}, wrote = {}, passed = {}, module = {}, unsteady = {} }
  local seen = { program = {}, variable = {}, warning = {}, requires = {} }
  for kind, subject, detail in (file.stat(path) and file.read(path) or ""):gmatch "(%l+)\0([^\0]*)\0(%d*)\0" do
    local name = files[kind] and names.of(subject)
    if not name then
      table.insert(seen[kind], subject)
    elseif files[kind][name] == nil then
      files[kind][name] = tonumber(detail) or false
    end
  end
  for kind, times in pairs(files) do
    seen[kind] = times
  end
  return seen
end

return M
