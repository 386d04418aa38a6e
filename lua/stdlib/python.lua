-- Python interpreters, their virtual environments, and installing into those.
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local find = require "pkgrun.python.find"
local installer = require "pkgrun.python.installer"
local interpreter = require "pkgrun.python.interpreter"
local path = require "pkgrun.path"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"

local M = {}

local VENV_FIELDS = tables.merge(installer.FIELDS, { packages = "strings" })
local INSTALL_FIELDS = tables.merge(installer.FIELDS, {
  ["..."] = "strings!",
  deps = "boolean",
  isolated = "boolean",
  reinstall = "boolean",
  flags = "strings",
})

---@class pkgrun.VenvOptions: pkgrun.InstallerOptions
---@field packages? string[] requirements to install into it

---Finds an interpreter on PATH, in /opt/python, in pyenv or in uv.
---
---    local include = python.find("3.12").include
---@param spec? pkgrun.PythonSpec by default PKGRUN_PYTHON, the active virtual environment, or `python3`
---@param options? { optional?: boolean } `optional` gives nil for a Python that is not there
---@return pkgrun.Python
function M.find(spec, options)
  return find.one(spec, options)
end

---Every installed interpreter, one for each ABI, the oldest first.
---@return pkgrun.Python[]
function M.list()
  return find.all()
end

local locate = trace.probe("python module", function(_, module)
  return "the place of the Python module " .. module
end, interpreter.locate)

---Where a package is installed, without importing it.
---
---    local headers = python.locate "torch" .. "/include"
---@param module string
---@param options? { python?: pkgrun.PythonSpec, optional?: boolean } `optional` gives nil if it is not installed
---@return string # a package's directory, or a module's file
function M.locate(module, options)
  schema.value("python.locate: the module", module, "string")
  options = schema.check("python.locate", options, { python = "string|table", optional = "boolean" })
  local executable = find.one(options.python).executable
  local place = locate(executable, module)
  if not place and not options.optional then
    failure.raise("%s has no module %s; install it there", executable, module)
  end
  return place --[[@as string]]
end

---@param environment string
local function note_side_effect(environment)
  local tmp_dir = context.get().tmp_dir
  if not (tmp_dir and path.is_within(environment, tmp_dir)) then
    trace.did_locally "it changes a Python environment"
  end
end

---Makes a virtual environment, or reuses the one that is there.
---@param directory string
---@param options? pkgrun.VenvOptions
---@return pkgrun.Python # the environment's interpreter
function M.venv(directory, options)
  schema.value("python.venv: the directory", directory, "string")
  options = schema.check("python.venv", options, VENV_FIELDS)
  trace.will_write {}
  note_side_effect(directory)
  local venv = installer.choose(options):venv(directory)
  if options.packages and options.packages[1] then
    venv:install(options.packages)
  end
  return find.one(venv.python)
end

---Installs into an interpreter's environment, through uv or pip.
---
---    python.install { "cmake", "ninja", python = venv }
---@param options pkgrun.InstallOptions
function M.install(options)
  options = schema.check("python.install", options, INSTALL_FIELDS)
  trace.will_write {}
  local chosen = installer.choose(options)
  note_side_effect(chosen.python.prefix)
  chosen:install(options)
end

---Installs a wheel into a clean environment, and imports or runs something there.
---
---    python.smoke { wheel = path, import = "hello" }
---@param options pkgrun.SmokeOptions
function M.smoke(options)
  require("pkgrun.python.smoke").run(options)
end

return failure.public(M)
