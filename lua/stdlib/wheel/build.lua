-- Runs a project's own PEP 517 backend.
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local installer = require "pkgrun.python.installer"
local log = require "pkgrun.log"
local packages = require "pkgrun.python.packages"
local path = require "pkgrun.path"
local schema = require "pkgrun.base.schema"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local toml = require "pkgrun.toml"

local M = {}

---@class pkgrun.WheelBuildOptions: pkgrun.InstallerOptions
---@field [1]? string the project's directory, by default the base directory
---@field isolated? boolean false builds with what `python` already has installed
---@field config? table<string, string|string[]> the backend's config settings

local FIELDS = tables.merge(installer.FIELDS, { ["..."] = "strings", isolated = "boolean", config = "table" })

---setuptools and cargo build inside the checkout unless told otherwise, and setuptools then ships whatever an
---earlier build left there. The other backends use temporary space by themselves.
---@param room string
---@return table<string, string>
local function out_of_tree(room)
  local settings, value = path.join(room, "setuptools.cfg"), room:gsub("%%", "%%%%")
  file.write(settings, ("[build]\nbuild_base = %s/build\n[egg_info]\negg_base = %s\n"):format(value, value))
  return {
    DIST_EXTRA_CONFIG = env.get("DIST_EXTRA_CONFIG", settings),
    CARGO_TARGET_DIR = env.get("CARGO_TARGET_DIR", path.join(room, "target")),
    PYTHONDONTWRITEBYTECODE = "1",
  }
end

---@param project string
local function check_project(project)
  local pyproject = path.join(project, "pyproject.toml")
  if not fs.exists(pyproject) then
    if not fs.exists(path.join(project, "setup.py")) then
      failure.raise("wheel.build: %s has neither a pyproject.toml nor a setup.py", project)
    end
  elseif file.realpath(project) == file.realpath "." then
    local system = toml.read(pyproject)["build-system"]
    if type(system) == "table" and system["build-backend"] == "pkgrun" then
      failure.raise("wheel.build: this project's backend is pkgrun, which would run the recipe again; build it in the "
        .. "recipe instead, as with rule.cmake")
    end
  end
end

---@param options pkgrun.WheelBuildOptions
---@return string # the wheel
function M.run(options)
  options = schema.check("wheel.build", options, FIELDS)
  local project = options[1] or "."
  if #options > 1 then
    failure.raise("wheel.build takes one directory, not %d", #options)
  end
  check_project(project)
  local room = scratch.directory "build"
  local into = path.join(room, "dist")
  options.env = tables.merge(out_of_tree(room), options.env)
  local builder = installer.choose(options)
  if options.isolated == false then
    packages.depend_on(builder.python)
  end
  log.info("running the build backend; -v shows its output")
  builder:build(project, into, options)
  local wheels = file.find(into, "*.whl")
  if #wheels ~= 1 then
    failure.raise("wheel.build: the backend of %s made %d wheels, not one", project, #wheels)
  end
  return wheels[1].path
end

return M
