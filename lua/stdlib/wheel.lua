-- Makes wheel values: empty ones, those of existing files, and those that a project's own back end builds.

local failure = require "pkgrun.base.failure"
local fields = require "pkgrun.wheel.fields"
local open = require "pkgrun.wheel.open"
local project = require "pkgrun.metadata.project"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local value = require "pkgrun.wheel.value"

local M = {}

---@class pkgrun.WheelNewOptions : pkgrun.WheelFields
---@field pyproject? string A file whose `[project]` table gives the fields that are not given here.

---@class pkgrun.WheelOpenOptions
---@field lenient? boolean Accept a file name, METADATA, WHEEL and RECORD that disagree; see `w:inconsistencies`.

---@param key string
---@return string
local function label(key)
  return "wheel.new: " .. key
end

---A wheel with metadata and no files yet.
---
---    local w = wheel.new { pyproject = "pyproject.toml", version = "1.2.0" }
---@param options pkgrun.WheelNewOptions
---@return pkgrun.Wheel
function M.new(options)
  local given = schema.check("wheel.new", options, tables.merge(fields.FIELDS, { pyproject = "string" }))
  local normal = project.normalise(given, label, ".")
  if given.pyproject then
    normal = require("pkgrun.metadata.pyproject").read(given.pyproject, normal)
  elseif not (normal.name and normal.version) then
    failure.raise 'a new wheel needs a name and a version, or pyproject = "pyproject.toml"'
  end
  local w = value.empty()
  fields.apply(w, normal, given, label)
  return w
end

---A wheel that any tool made, with every member verified. Those that stay unchanged are not compressed again.
---@param file string
---@param options? pkgrun.WheelOpenOptions
---@return pkgrun.Wheel
function M.open(file, options)
  local checked = schema.check("wheel.open", options, { lenient = "boolean" })
  local w = value.empty()
  open.file(w, schema.value("wheel.open: the path", file, "string"))
  w.origin = file
  if not checked.lenient then
    open.refuse(file, w:inconsistencies())
  end
  return w
end

---Runs a project's own PEP 517 back end, and opens the wheel that it makes.
---@param options pkgrun.WheelBuildOptions
---@return pkgrun.Wheel
function M.build(options)
  local w = M.open(require("pkgrun.frontend.build").run(options))
  w.origin = "the build backend"
  return w
end

return failure.public(M)
