-- Turns what a recipe says of a Python into an interpreter, traced.
local failure = require "pkgrun.base.failure"
local schema = require "pkgrun.base.schema"
local search = require "pkgrun.python.search"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"

local M = {}

---A version such as "3.12" or "cp312", a program, the directory of an environment, or a Python found before.
---@alias pkgrun.PythonSpec string|pkgrun.Python

---@param spec string empty for the default
---@return pkgrun.Python?
---@return string? problem
local function lookup(spec)
  return search.find(spec ~= "" and spec or search.default())
end

local _, note = trace.probe("python", function(spec)
  return spec ~= "" and "the Python " .. spec or "the default Python"
end, function(spec)
  return (lookup(spec))
end)

local list = trace.probe("pythons", function()
  return "the installed Pythons"
end, search.all)

---@param spec? pkgrun.PythonSpec by default PKGRUN_PYTHON, the active virtual environment, or `python3`
---@param options? { optional?: boolean } `optional` gives nil for a Python that is not there
---@return pkgrun.Python
function M.one(spec, options)
  local optional = schema.check("python.find", options, { optional = "boolean" }).optional
  spec = type(spec) == "table" and spec.executable or spec
  local name = schema.value('a Python, such as "3.10",', spec or "", "string")
  local python, problem = lookup(name)
  note(python, name)
  if not python and not optional then
    failure.raise('cannot use the Python "%s": %s', name ~= "" and name or search.default(), problem)
  end
  return python and tables.copy(python) --[[@as pkgrun.Python]]
end

---Every installed interpreter, one for each ABI, the oldest first.
---@return pkgrun.Python[]
function M.all()
  return tables.map(list(), tables.copy)
end

return M
