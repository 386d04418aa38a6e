-- A project's `[build-system]`, and how its backend is told where to build.
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local name = require "pkgrun.metadata.name"
local path = require "pkgrun.path"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local toml = require "pkgrun.toml"

local M = {}

---@class pkgrun.BuildSystem
---@field backend string
---@field requires string[]
---@field backend_path string[]
---@field needs_uv boolean whether `[tool.uv]` has a say in the build, which only `uv build` gives it

local LEGACY = { backend = "setuptools.build_meta:__legacy__", requires = { "setuptools>=40.8.0" } }
local DISTRIBUTIONS = { ["scikit_build_core.build"] = "scikit-build-core", mesonpy = "meson-python" }
local UV_BUILD_SETTINGS = {
  "build-constraint-dependencies", "config-settings", "config-settings-package", "extra-build-dependencies",
  "extra-build-variables", "no-build-isolation", "no-build-isolation-package",
}

---@param requires string[]
---@return table<string, true>
local function distributions(requires)
  return tables.set(tables.map(requires, function(requirement)
    return name.normalise(requirement:match "^%s*([%w._-]*)")
  end))
end

---@param parent any
---@param key string
---@return table
local function section(parent, key)
  return type(parent[key]) == "table" and parent[key] or {}
end

---@param settings table
---@param requires string[]
---@return boolean
local function needs_uv(settings, requires)
  local is_required = distributions(requires)
  for source in pairs(section(settings, "sources")) do
    if is_required[name.normalise(source)] then
      return true
    end
  end
  return tables.filter(UV_BUILD_SETTINGS, function(key)
    return settings[key]
  end)[1] ~= nil
end

---@param project string
---@return pkgrun.BuildSystem
function M.read(project)
  local pyproject = path.join(project, "pyproject.toml")
  if not (fs.exists(pyproject) or fs.exists(path.join(project, "setup.py"))) then
    failure.raise("wheel.build: %s has neither a pyproject.toml nor a setup.py", project)
  end
  local document = fs.exists(pyproject) and toml.read(pyproject) or {}
  local function field(key, default, expected)
    return schema.value(pyproject .. ": " .. key, section(document, "build-system")[key] or default, expected)
  end
  local system = {
    backend = field("build-backend", LEGACY.backend, "string"),
    requires = field("requires", LEGACY.requires, "strings"),
    backend_path = field("backend-path", {}, "strings"),
  }
  if system.backend == "pkgrun" and file.realpath(project) == file.realpath "." then
    failure.raise("wheel.build: this project's backend is pkgrun, which would run the recipe again; build it in the "
      .. "recipe instead, as with rule.cmake")
  end
  system.needs_uv = needs_uv(section(section(document, "tool"), "uv"), system.requires)
  return system
end

---A backend in the project's own tree mostly wraps one that it requires.
---@param system pkgrun.BuildSystem
---@param distribution "scikit-build-core"|"meson-python"
---@return boolean
function M.uses(system, distribution)
  return DISTRIBUTIONS[system.backend] == distribution
    or system.backend_path[1] ~= nil and distributions(system.requires)[distribution] == true
end

---setuptools and cargo build inside the checkout unless told otherwise, and setuptools then ships whatever an
---earlier build left there.
---@param tree string
---@param temporary string
---@return table<string, string>
function M.variables(tree, temporary)
  local settings = path.join(temporary, "setuptools.cfg")
  local places = tables.map({ tree .. "/setuptools", temporary }, function(place)
    return (place:gsub("%%", "%%%%"))
  end)
  file.write(settings, ("[build]\nbuild_base = %s\n[egg_info]\negg_base = %s\n"):format(table.unpack(places)))
  return {
    DIST_EXTRA_CONFIG = env.get("DIST_EXTRA_CONFIG", settings),
    CARGO_TARGET_DIR = env.get("CARGO_TARGET_DIR", tree .. "/cargo"),
    PYTHONDONTWRITEBYTECODE = "1",
  }
end

---@param system pkgrun.BuildSystem
---@param tree string
---@param given table<string, string[]>
---@return table<string, string|string[]> # the config settings, as a hook takes them
function M.config(system, tree, given)
  local config = {}
  if M.uses(system, "scikit-build-core") and not given["skbuild.build-dir"] then
    config["build-dir"] = tree:gsub("[{}]", "%0%0") .. "/cmake" -- it is a format string there
  elseif M.uses(system, "meson-python") and not given.builddir then
    config["build-dir"] = tree .. "/meson"
  end
  for key, values in pairs(given) do
    config[key] = values[2] and values or values[1]
  end
  return config
end

return M
