-- Whether the oldest Python that the tags admit has the interpreter's symbols that the wheel uses, and under abi3,
-- whether every later one is sure to.
local extension = require "pkgrun.loader.extension"
local headers = require "pkgrun.metadata.headers"
local problems = require "pkgrun.loader.problems"
local specifier = require "pkgrun.metadata.specifier"
local symbols = require "pkgrun.platform.symbols"
local tables = require "pkgrun.base.tables"

local M = {}

---@param tags pkgrun.Tags
---@return integer? minor of the oldest CPython 3, if the tags name no other Python
local function oldest_python(tags)
  local oldest
  for _, tag in ipairs(tags.python) do
    local minor = math.tointeger(tonumber(tag:match "^cp3(%d+)$" or ""))
    if not minor then
      return nil
    end
    oldest = math.min(oldest or minor, minor)
  end
  return oldest
end

---@param w pkgrun.Wheel
---@param oldest integer by its tags
---@return integer minor of the oldest Python 3 into which an installer would put it
local function oldest_installable(w, oldest)
  local specifiers = headers.get(w.core, "Requires-Python") or ""
  for minor = oldest, oldest + 20 do
    if specifier.admits(specifiers, { 3, minor }) or specifier.admits(specifiers, { 3, minor, math.huge }) then
      return minor
    end
  end
  return oldest
end

---What is wrong with using a name, as a finding whose message goes on from "uses SYMBOLS, ".
---@param name string
---@param oldest integer
---@param installable integer
---@param is_abi3 boolean
---@return pkgrun.Problem?
local function objection(name, oldest, installable, is_abi3)
  local row = symbols.stable_abi(name)
  local retag = row and ("compile with Py_LIMITED_API=0x03%02x0000 and that Python's headers, or tag the wheel cp3%d")
    :format(oldest, row.stable)
  if row and (row.exported or 0) > installable then
    local message = ("which Python has only from 3.%d on, but the wheel is tagged cp3%d"):format(row.exported, oldest)
    local advice = is_abi3 and retag or "build it with the headers of the wheel's Python"
    return { kind = is_abi3 and "abi3" or "symbol", message = message, advice = advice }
  elseif is_abi3 and row and row.stable > oldest then
    local message = ("which the stable ABI has only from 3.%d on, but the wheel is tagged cp3%d"):format(row.stable,
      oldest)
    return { kind = "abi3", warning = true, message = message, advice = retag }
  elseif is_abi3 and not row then
    local newest = require("pkgrun.platform.stable_abi_data").NEWEST
    if oldest > newest then
      return { kind = "abi3", note = true, message = ("which the stable ABI of 3.%d did not have"):format(newest) }
    end
    local advice = "compile with Py_LIMITED_API, or tag the wheel for one Python"
    return { kind = "abi3", warning = true, message = "which the stable ABI does not have", advice = advice }
  end
end

---@param imports pkgrun.Import[] of one binary, which only the interpreter can define
---@param oldest integer
---@param installable integer
---@param is_abi3 boolean
---@return pkgrun.Problem[]
local function inspect_binary(imports, oldest, installable, is_abi3)
  -- A wheel may also hold builds of a module for single Pythons, which the others never load.
  local link = imports[1].link
  local only_for = (extension.abi(link.root.label) or ""):match "^cp3(%d+)"
  if only_for and tonumber(only_for) ~= oldest then
    return {}
  end
  local objections = {}
  for name in tables.sorted(tables.set(tables.pluck(imports, "name"))) do
    local problem = objection(name, oldest, installable, is_abi3 and not only_for)
    if problem then
      objections[#objections + 1] = { name = name, problem = problem }
    end
  end
  return tables.map(tables.group(objections, function(each) return each.problem.message end), function(alike)
    local problem, names = alike[1].problem, tables.pluck(alike, "name")
    problem.symbols, problem.message = names, ("uses %s, %s"):format(problems.some(names), problem.message)
    return problems.at(link, problem)
  end)
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local tags, found = subject.wheel:tags(), {}
  local oldest, is_abi3 = oldest_python(tags), tables.contains(tags.abi, "abi3") or tables.contains(tags.abi, "abi3t")
  if not oldest then
    return found
  end
  for _, binding in ipairs(subject.bindings) do
    local imports = tables.filter(binding.imports, function(import)
      return import.outcome == "interpreter" and not import.definer
    end)
    for _, group in ipairs(tables.group(imports, function(import) return import.link.binary end)) do
      tables.append(found, inspect_binary(group, oldest, oldest_installable(subject.wheel, oldest), is_abi3))
    end
  end
  return found
end

return M
