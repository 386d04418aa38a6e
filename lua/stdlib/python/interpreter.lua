-- Asks a Python interpreter for its tags and paths, untraced.
local exec = require "pkgrun.exec"
local file = require "pkgrun.native.file"
local json = require "pkgrun.json"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Python
---@field executable string
---@field implementation string "cpython", "pypy", ...
---@field version string "3.12.1"
---@field short_version string "3.12"
---@field python_tag string "cp312"
---@field abi_tag string "cp312", "cp37m", "cp313t"
---@field ext_suffix string ".cpython-312-x86_64-linux-gnu.so"
---@field include string the directory of Python.h
---@field prefix string
---@field site_packages string
---@field library? string libpython, if it is installed
---@field is_venv boolean

-- Runs on Python 3.5 and later.
local QUESTION = [[
import json, os, sys, sysconfig

config = sysconfig.get_config_var
name = sys.implementation.name
digits = "%d%d" % sys.version_info[:2]
foreign_abi = "_".join((config("SOABI") or "none").split("-")[: 2 if name == "pypy" else 3])
facts = {
    "executable": sys.executable,
    "implementation": name,
    "version": "%d.%d.%d" % sys.version_info[:3],
    "short_version": "%d.%d" % sys.version_info[:2],
    "python_tag": {"cpython": "cp", "pypy": "pp"}.get(name, name) + digits,
    "abi_tag": "cp" + digits + sys.abiflags if name == "cpython" else foreign_abi,
    "ext_suffix": config("EXT_SUFFIX"),
    "include": sysconfig.get_path("include"),
    "prefix": sys.prefix,
    "site_packages": sysconfig.get_path("platlib"),
    "is_venv": sys.prefix != sys.base_prefix,
}
for directory in filter(None, [config("LIBPL"), config("LIBDIR")]):
    library = os.path.join(directory, config("LDLIBRARY") or "")
    if os.path.isfile(library):
        facts["library"] = library
print("\n" + json.dumps(facts))
]]

local LOCATE = [[
import importlib.util, sys

sys.path = [entry for entry in sys.path if entry]
spec = importlib.util.find_spec(sys.argv[1])
print("\n" + (next(iter(spec.submodule_search_locations or [spec.origin])) if spec else ""))
]]

---@type table<string, pkgrun.Python>
local known = {}

---@param executable string
---@return pkgrun.Python? facts
---@return string? problem
function M.ask(executable)
  local info = file.stat(executable)
  if not info or info.kind ~= "file" or not info.executable then
    return nil, "there is no such program"
  end
  local key = executable .. "\0" .. info.stamp
  if not known[key] then
    local outcome = exec.query { executable, "-I", "-c", QUESTION, check = false, timeout = 60 }
    -- A sitecustomize module may print before the answer.
    local answer = outcome.status == 0 and outcome.stdout:match '\n({"[^\n]*})\n'
    if not answer then
      local said = text.trim(outcome.stderr):match "^[^\n]+"
      return nil, "it does not answer as Python 3.5 or later" .. (said and " (" .. text.printable(said) .. ")" or "")
    end
    known[key] = json.decode(answer, executable)
  end
  return known[key]
end

---@param executable string
---@param module string
---@return string? # the package's directory, or the module's file
function M.locate(executable, module)
  return exec.query({ executable, "-B", "-c", LOCATE, module, check = false }).stdout:match "\n(/[^\n]*)\n$"
end

return M
