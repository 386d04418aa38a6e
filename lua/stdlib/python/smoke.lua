-- Tries a wheel as a user would: installed in a clean environment, away from the build tree.
local content = require "pkgrun.sys.content"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local installer = require "pkgrun.python.installer"
local path = require "pkgrun.path"
local schema = require "pkgrun.base.schema"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

---@class pkgrun.SmokeOptions: pkgrun.InstallerOptions
---@field wheel string|string[] the wheel, and after it any others that it needs
---@field import? string|string[] modules, each imported in a process of its own
---@field code? string Python source to run
---@field command? string[] a command, with the environment's programs first on PATH
---@field deps? boolean false leaves out the wheel's dependencies
---@field packages? string[] more to install

---@type pkgrun.Schema
M.FIELDS = tables.merge(installer.FIELDS, {
  wheel = "strings!",
  import = "strings",
  code = "string",
  command = "strings",
  deps = "boolean",
  packages = "strings",
})

-- What would let the wheel find files that its users do not have.
local UNSET = { PYTHONPATH = false, PYTHONHOME = false, LD_LIBRARY_PATH = false }

local IMPORT = "import importlib, sys; importlib.import_module(sys.argv[1])"

-- Appends the module and the package that it lacks to a file, unless that is a part of a package which is there.
local IMPORT_IF_POSSIBLE = [[
import importlib, sys
try:
    importlib.import_module(sys.argv[1])
except ModuleNotFoundError as error:
    if not error.name or "." in error.name or error.name == sys.argv[1].partition(".")[0]:
        raise
    with open(sys.argv[2], "a", encoding="utf-8") as lacking:
        print(sys.argv[1], error.name, file=lacking)
]]

---The Python that a wheel is built for, or nil if it suits many.
---@param wheel string
---@return string?
local function python_for(wheel)
  local tags = wheel_name.parse(path.basename(wheel)).tags
  return tags.abi[1]:match "^cp%d+[mt]?$" or tags.python[1]:match "^pp%d+$"
end

---@param options pkgrun.SmokeOptions
---@param python string
---@return string[][]
local function commands(options, python)
  local list = tables.map(options.import --[[@as string[]?]] or {}, function(module)
    return { python, "-I", "-c", IMPORT, module }
  end)
  list[#list + 1] = options.code and { python, "-I", "-c", options.code }
  list[#list + 1] = options.command
  return list
end

---An installer refuses a variant that is not for this machine, and pip refuses any.
---@param wheel string
---@return string
local function without_label(wheel)
  local is_wheel, parts = failure.try(wheel_name.parse, path.basename(wheel))
  if not (is_wheel and parts.label) then
    return wheel
  end
  parts.label = nil
  local copy = path.join(scratch.directory "plain", wheel_name.format(parts))
  content.save(content.of_file(wheel), copy, content.mode())
  return copy
end

---@param wheels string[]
---@param options pkgrun.SmokeOptions
---@return pkgrun.Installer
local function install(wheels, options)
  local base = installer.choose {
    python = options.python or python_for(wheels[1]),
    installer = options.installer,
    env = tables.merge({ PYTHONPATH = false }, options.env),
  }
  local venv = base:venv(scratch.directory "venv")
  if options.packages and options.packages[1] then
    venv:install(options.packages)
  end
  venv:install(tables.merge(tables.map(wheels, without_label), { deps = options.deps, reinstall = true }))
  return venv
end

---@param options pkgrun.SmokeOptions
---@param optional string[] more modules to import, which may need packages that are not installed
---@return table<string, string> lacking for each of those that does, the package
function M.try(options, optional)
  options = schema.check("the smoke test", options, M.FIELDS)
  local wheels = options.wheel --[[@as string[] ]]
  if not wheels[1] or not commands(options, "python")[1] then
    failure.raise 'a smoke test needs a wheel and something to try: import = "module", code or command'
  end
  for _, wheel in ipairs(wheels) do
    if not fs.exists(wheel) then
      failure.raise("cannot try %s: there is no such file", wheel)
    end
  end
  trace.read(wheels)
  local venv = install(wheels, options)
  local prefix = venv.python.prefix
  local search_path = path.join(prefix, "bin") .. ":" .. (os.getenv "PATH" or "")
  local environment = tables.merge(UNSET, { VIRTUAL_ENV = prefix, PATH = search_path }, options.env)
  local empty = scratch.directory "cwd"
  for _, command in ipairs(commands(options, venv.python.executable)) do
    exec(tables.merge(command, { cwd = empty, env = environment }))
  end
  local record, lacking = path.join(prefix, "lacking.txt"), {}
  for _, module in ipairs(optional) do
    exec { venv.python.executable, "-I", "-c", IMPORT_IF_POSSIBLE, module, record, cwd = empty, env = environment }
  end
  for module, package in (optional[1] and fs.exists(record) and fs.read(record) or ""):gmatch "(%S+) (%S+)" do
    lacking[module] = package
  end
  return lacking
end

---@param options pkgrun.SmokeOptions
function M.run(options)
  M.try(options, {})
end

return M
