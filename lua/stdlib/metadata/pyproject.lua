-- Reads the `[project]` table of a pyproject.toml, and joins it with the fields that a recipe gives.

local failure = require "pkgrun.base.failure"
local path = require "pkgrun.path"
local project = require "pkgrun.metadata.project"
local schema = require "pkgrun.base.schema"
local selection = require "pkgrun.sys.selection"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local toml = require "pkgrun.toml"

local M = {}

-- What other back ends ship when `license-files` is absent, so that a project that moves keeps its licence.
local USUAL_LICENSE_FILES = { "LICEN[CS]E*", "COPYING*", "NOTICE*", "AUTHORS*", "!*~" }

-- A field that is both given in the file and dynamic can only be added to (PEP 808).
local EXTENSIBLE = tables.set {
  "authors", "classifiers", "dependencies", "entry_points", "gui_scripts", "import_names", "import_namespaces",
  "keywords", "license_files", "maintainers", "optional_dependencies", "scripts", "urls",
}

---@param key string
---@return string
local function hyphenated(key)
  return (key:gsub("_", "-"))
end

---@param key string
---@return string
local function underscored(key)
  return (key:gsub("%-", "_"))
end

---@param source table
---@param rename fun(key: string): string
---@return table
local function with_keys(source, rename)
  local result = {}
  for key, value in next, source do
    result[type(key) == "string" and rename(key) or key] = value
  end
  return result
end

local KEYS = tables.merge(with_keys(project.FIELDS, hyphenated), { name = "string!", dynamic = "strings" })

---@param file string
---@return table static The checked fields, with underscores in their names.
---@return string[] dynamic
local function read_table(file)
  local section = toml.read(file).project
  if type(section) ~= "table" then
    failure.raise("%s has no [project] table: add one, or give wheel.new the name and version", file)
  end
  local static = with_keys(schema.check(file .. ": [project]", section, KEYS), underscored)
  if type(static.readme) == "table" then
    static.readme = with_keys(static.readme, underscored)
  end
  if type(static.license) == "table" and static.license_files then
    failure.raise('%s: beside license-files, license must be an SPDX expression, such as "MIT"', file)
  end
  for _, key in ipairs(static.dynamic or {}) do
    if not KEYS[key] or key == "name" or key == "dynamic" then
      failure.raise('%s: "%s" cannot be dynamic%s', file, key, KEYS[key] and "" or suggest.hint(key, tables.keys(KEYS)))
    elseif static[underscored(key)] and not EXTENSIBLE[underscored(key)] then
      failure.raise('%s: "%s" has a value, and is listed as dynamic too: keep one', file, key)
    end
  end
  return static, tables.map(static.dynamic or {}, underscored)
end

---Adds the items of a list, or the entries of a map, to those that are there.
---@param existing table
---@param added table
---@param label string
---@return table
local function extended(existing, added, label)
  if existing[1] or added[1] then
    return tables.append({}, existing, added)
  end
  local result = tables.copy(existing)
  for key, value in tables.sorted(added) do
    if type(result[key]) == "string" and result[key] ~= value then
      failure.raise('%s: "%s" has a value in the file, and a dynamic field can only be added to', label, key)
    end
    result[key] = type(result[key]) == "table" and extended(result[key], value, label) or value
  end
  return result
end

---The normalised fields of the file, with the recipe's own in their place or added to them.
---@param file string
---@param given table The recipe's normalised fields.
---@return table
function M.read(file, given)
  local function label(key)
    return ("%s: project.%s"):format(file, hyphenated(key))
  end
  local static, dynamic = read_table(file)
  local base = path.dirname(file)
  -- What the recipe replaces is not looked at, so a recipe can stand in for a readme that the checkout lacks.
  for key in next, given do
    static[key] = tables.contains(dynamic, key) and static[key] or nil
  end
  local from_file = project.normalise(static, label, base)
  local fields = tables.merge(from_file, given)
  for _, key in ipairs(dynamic) do
    if not fields[key] then
      failure.raise("%s is dynamic: give it beside `pyproject`, as `%s = ...`", label(key), key)
    elseif from_file[key] and given[key] then
      fields[key] = extended(from_file[key], given[key], label(key))
    end
  end
  if not fields.version then
    failure.raise("%s is missing: add it there, or give it beside `pyproject`, as `version = ...`", label "version")
  end
  fields.license_files = fields.license_files
    or selection.files(tables.merge(USUAL_LICENSE_FILES, { from = base, optional = true }))
  return fields
end

return M
