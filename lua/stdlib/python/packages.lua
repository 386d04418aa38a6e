-- Makes a step depend on the packages that a Python has installed, since a build without isolation uses them.
local context = require "pkgrun.base.context"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"
local url = require "pkgrun.net.url"

local M = {}

---What the recipe installed from its own steps' directories is left out, or installing would undo each build.
---@param site_packages string
---@param state_dir string
---@return string[] # each holds a name and a version
local function installed(site_packages, state_dir)
  return tables.pluck(tables.filter(file.find(site_packages, "*.*-info", true), function(match)
    local origin = path.join(match.path, "direct_url.json")
    return not (file.stat(origin) and url.decode(file.read(origin)):find(state_dir .. "/", 1, true))
  end), "name")
end

local traced = trace.probe("python packages", function(site_packages)
  return "the list of packages in " .. site_packages
end, installed)

---@param python pkgrun.Python
---@return string[] # their names and versions
function M.depend_on(python)
  return traced(python.site_packages, path.absolute(context.get().state_dir --[[@as string]]))
end

return M
