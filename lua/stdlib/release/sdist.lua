-- Decides what a source distribution holds: the files that git tracks, and PKG-INFO.
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local git = require "pkgrun.git"
local headers = require "pkgrun.metadata.headers"
local name = require "pkgrun.metadata.name"
local tables = require "pkgrun.base.tables"
local toml = require "pkgrun.toml"
local wheel = require "pkgrun.wheel"

local M = {}

---@class pkgrun.SdistPlan
---@field root string the top directory, NAME-VERSION
---@field pkg_info string
---@field files string[]
---@field time integer of every member

---@param required string[] the files without which no wheel could be built from it
---@return string[]
function M.files(required)
  local tracked = git.files()
    or failure.raise "an sdist holds the files that git tracks, and here is no commit; make one, or build with --wheel"
  ---@cast tracked string[]
  for _, file in ipairs(required) do
    if not tables.contains(tracked, file) then
      failure.raise("an sdist holds the files that git tracks, and %s is not one; run `git add %s`", file, file)
    end
  end
  return tables.filter(tracked, function(file)
    return file ~= "PKG-INFO" and fs.exists(file)
  end)
end

---@param w pkgrun.Wheel
---@return pkgrun.Headers
local function core_of(w)
  return headers.parse(w:read ".dist-info/METADATA", "METADATA")
end

---The metadata of a project that states all of it, so that nothing need be built.
---@param pyproject string
---@return pkgrun.Headers?
function M.static_metadata(pyproject)
  local project = toml.read(pyproject).project
  local is_static = type(project) == "table" and not (type(project.dynamic) == "table" and project.dynamic[1])
  return is_static and core_of(wheel.new { pyproject = pyproject }) or nil
end

---The metadata that a recipe gave. Options may change the dependencies, so installers must not trust these.
---@param file string a wheel
---@return pkgrun.Headers
function M.metadata_of(file)
  return headers.with(core_of(wheel.open(file)), "Dynamic", { "Provides-Extra", "Requires-Dist" })
end

---@param files string[]
---@param core pkgrun.Headers
---@return pkgrun.SdistPlan
function M.plan(files, core)
  return {
    root = ("%s-%s"):format(name.escape(headers.get(core, "Name") --[[@as string]]), headers.get(core, "Version")),
    pkg_info = headers.format(core),
    files = files,
    time = env.source_date_epoch() or git.timestamp() --[[@as integer]],
  }
end

return M
