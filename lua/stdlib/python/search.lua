-- Finds Python interpreters by version or by name, untraced.
local file = require "pkgrun.native.file"
local interpreter = require "pkgrun.python.interpreter"
local path = require "pkgrun.path"
local program = require "pkgrun.sys.program"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local getenv = os.getenv

---@class pkgrun.PythonRequest
---@field implementation string
---@field minor string
---@field patch string with its dot, or empty
---@field threaded boolean asks for a free-threaded build

local IMPLEMENTATIONS = { [""] = "cpython", cp = "cpython", python = "cpython", pp = "pypy", pypy = "pypy" }

---@param name string
---@return string?
local function variable(name)
  return getenv(name) ~= "" and getenv(name) or nil
end

---Reads "3.12", "312", "cp37m", "3.13t", "pypy3.10", "3.12.1" or "cp312-cp312".
---@param spec string
---@return pkgrun.PythonRequest?
local function parse(spec)
  local prefix, minor, patch, flags = (spec:match "^cp%d+%-(cp.*)$" or spec):match "^(%l*)3%.?(%d+)(%.?%d*)([mt]?)$"
  return IMPLEMENTATIONS[prefix]
    and { implementation = IMPLEMENTATIONS[prefix], minor = minor, patch = patch, threaded = flags == "t" }
end

---@param request pkgrun.PythonRequest
---@param python pkgrun.Python
---@return boolean
local function satisfies(request, python)
  return python.implementation == request.implementation
    and text.starts(python.version .. ".", "3." .. request.minor .. request.patch .. ".")
    and text.ends(python.abi_tag, "t") == request.threaded
end

---A key that sorts "3.9" before "3.10".
---@param name string
---@return string
local function numeric_order(name)
  return (name:gsub("%d+", function(digits)
    return ("0"):rep(8 - #digits) .. digits
  end))
end

---The directories in which manylinux images, pyenv and uv keep one installation each.
---@return string[]
local function homes()
  local home = variable "HOME" or "/"
  local data = variable "XDG_DATA_HOME" or path.join(home, ".local/share")
  return {
    "/opt/python",
    path.join(variable "PYENV_ROOT" or path.join(home, ".pyenv"), "versions"),
    variable "UV_PYTHON_INSTALL_DIR" or path.join(data, "uv/python"),
  }
end

---Programs that go by a name such as "python3.12": those on PATH, then other installations, the latest first.
---@param minor string empty for any
---@return string[]
local function candidates(minor)
  local found = {}
  local function add(directory, pattern)
    local programs = tables.pluck(file.can_list(directory) and file.find(directory, pattern) or {}, "path")
    table.sort(programs, function(a, b)
      return numeric_order(a) > numeric_order(b)
    end)
    tables.append(found, tables.filter(programs, function(name)
      -- A pyenv shim fails unless its version is selected, and the real program is found anyway.
      return name:find "3%.%d+t?$" and not name:find "/shims/[^/]*$"
    end))
  end
  for _, name in ipairs { "python3." .. minor .. "*", "pypy3." .. minor .. "*" } do
    for directory in (variable "PATH" or ""):gmatch "[^:]+" do
      add(directory, name)
    end
    for _, directory in ipairs(homes()) do
      add(directory, "*/bin/" .. name)
    end
  end
  return found
end

---@param name string a program, or the directory of an installation or a virtual environment
---@return pkgrun.Python?
---@return string? problem
local function by_name(name)
  local executable = program.find(path.join(name, "bin/python")) or program.find(path.join(name, "bin/python3"))
    or program.find(name)
  if not executable then
    return nil, "there is no such program"
  end
  return interpreter.ask(executable)
end

---@return string
function M.default()
  return variable "PKGRUN_PYTHON" or variable "VIRTUAL_ENV" or "python3"
end

---@param spec string
---@return pkgrun.Python?
---@return string? problem
function M.find(spec)
  local request = parse(spec)
  if not request then
    return by_name(spec)
  end
  local default = by_name(M.default())
  if default and satisfies(request, default) then
    return default
  end
  for _, executable in ipairs(candidates(request.minor)) do
    local python = interpreter.ask(executable)
    if python and satisfies(request, python) then
      return python
    end
  end
  local versions = tables.unique(tables.pluck(M.all(), "version"))
  return nil, ("it is not on PATH, in /opt/python, in pyenv or in uv; installed: %s"):format(
    versions[1] and table.concat(versions, ", ") or "none")
end

---One interpreter for each ABI, the oldest first.
---@return pkgrun.Python[]
function M.all()
  local by_abi = {}
  for _, name in ipairs(tables.append({ M.default() }, candidates "")) do
    local python = by_name(name)
    if python then
      local key = numeric_order(python.abi_tag:gsub("^(%a+3)", "%1.", 1))
      by_abi[key] = by_abi[key] or python
    end
  end
  return tables.map(tables.keys(by_abi), function(key)
    return by_abi[key]
  end)
end

return M
