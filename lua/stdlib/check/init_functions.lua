-- Libraries that were meant to be extension modules, and lack the init function that Python would call.
local extension = require "pkgrun.loader.extension"
local path = require "pkgrun.path"
local problems = require "pkgrun.loader.problems"
local tables = require "pkgrun.base.tables"

local M = {}

---@param library pkgrun.Binary
---@return boolean
local function makes_module(library)
  local calls = tables.set(tables.pluck(library.facts.imports, "name"))
  return calls["PyModule_Create2"] or calls["PyModuleDef_Init"] or false
end

---The name by which Python would look for a file's init function, if it would import the file at all.
---@param member string
---@return string?
local function module_name(member)
  local file = path.basename(member)
  local name = file:match "^([%w_-]+)%.so$" or extension.abi(file) and file:match "^([%w_-]+)%."
  if name == "__init__" then
    name = path.basename(path.dirname(member))
  end
  return name and (name:gsub("%-", "_"))
end

---@param w pkgrun.Wheel
---@param library pkgrun.Binary
---@param wanted string
---@return boolean
local function exports_as_cpp(w, library, wanted)
  local mangled = ("_Z%d%sv"):format(#wanted, wanted)
  return assert(w:elf(library.member, { symbols = { export_prefixes = { mangled } } })).exports[1] ~= nil
end

---These are warnings, since importlib can load a file under another name, and a library may hold built-in modules.
---@param w pkgrun.Wheel
---@param library pkgrun.Binary
---@return pkgrun.Problem?
local function inspect_library(w, library)
  local name, has_suffix = module_name(library.label), extension.abi(library.label) ~= nil
  local functions = tables.filter(tables.pluck(library.facts.exports, "name"), function(symbol)
    return symbol:find "^PyInit_" or symbol:find "^PyModExport_"
  end)
  if not name or tables.contains(functions, "PyInit_" .. name) or name:find "^lib" and not has_suffix then
    return nil
  end
  local problem = { kind = "init", warning = true, symbols = functions }
  if functions[1] then
    problem.message = ("cannot be imported: Python calls PyInit_%s, and it has %s"):format(name,
      problems.some(functions))
    problem.advice = "give the file the module's name, or the module the file's"
  elseif makes_module(library) and exports_as_cpp(w, library, "PyInit_" .. name) then
    problem.message = ("cannot be imported: its PyInit_%s is a C++ function"):format(name)
    problem.advice = 'declare the function with PyMODINIT_FUNC, which makes it extern "C"'
  elseif has_suffix and makes_module(library) then
    problem.message = ("cannot be imported: it makes a module, but does not export PyInit_%s"):format(name)
    problem.advice = "declare the function with PyMODINIT_FUNC, and see that no version script hides it"
  end
  return problem.message and problems.of(library, problem)
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local found = {}
  for _, graph in ipairs(subject.graphs) do
    for _, root in ipairs(graph.roots) do
      if root.role == "library" then
        found[#found + 1] = inspect_library(subject.wheel, root)
      end
    end
  end
  return found
end

return M
