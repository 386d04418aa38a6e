-- The compatibility tags of a wheel value: those that were declared, and for the rest, what its members imply.

local binaries = require "pkgrun.wheel.binaries"
local env = require "pkgrun.env"
local extension = require "pkgrun.loader.extension"
local failure = require "pkgrun.base.failure"
local name = require "pkgrun.metadata.name"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local INIT_FUNCTIONS = { symbols = { export_prefixes = extension.INIT_PREFIXES } }
local STABLE_ABIS = { abi3 = { "abi3" }, abi3t = { "abi3", "abi3t" } }

---@param abi string
---@return string? python The only Python that has this ABI.
local function python_of_abi(abi)
  local pypy = abi:match "^pypy(%d+)_"
  return pypy and "pp" .. pypy or abi:match "^cp%d+"
end

---@param by_tag table<string, string>
---@return string
local function examples(by_tag)
  return table.concat(tables.map(tables.keys(by_tag), function(tag)
    return ("%s (%s)"):format(tag, by_tag[tag])
  end), " and ")
end

---The narrowest ABI that the extension modules' names state.
---@param linked pkgrun.Member[]
---@return string[]? abis
local function abi_of_names(linked)
  local exact, stable = {}, {}
  for _, member in ipairs(linked) do
    local abi = extension.abi(member.name, member.path)
    if abi then
      local found = STABLE_ABIS[abi] and stable or exact
      found[abi] = found[abi] or member.name
    end
  end
  local abis = tables.keys(exact)
  if abis[2] then
    failure.raise("the extension modules are for several Pythons, %s: add those of one Python only", examples(exact))
  end
  return abis[1] and abis or STABLE_ABIS[tables.keys(stable)[1]]
end

---@param linked pkgrun.Member[]
---@return string? name A member that is an extension module, whatever its suffix.
local function find_extension(linked)
  for _, member in ipairs(linked) do
    if extension.is_module(member.name, assert(binaries.facts(member, INIT_FUNCTIONS))) then
      return member.name
    end
  end
end

---Under pip or another front end, the interpreter that called answers what the members leave open.
---@return pkgrun.Python?
local function calling_python()
  return env.get "PKGRUN_PYTHON" and require("pkgrun.python").find() or nil
end

---@param linked pkgrun.Member[]
---@param python? string[]
---@return string[] abis
local function infer_abi(linked, python)
  local abis = abi_of_names(linked)
  local module = not abis and find_extension(linked)
  if not module then
    return abis or { "none" }
  elseif python and not python[2] and python[1]:find "^cp3%d+$" then
    return python
  end
  local caller = calling_python()
    or failure.raise("%s is an extension module, but its name does not say for which Python: give the wheel "
      .. 'python = "3.12" (or the path of the interpreter), or python_tag and abi_tag', module)
  return { caller.abi_tag }
end

---@param abis string[]
---@return string[]
local function infer_python(abis)
  if #abis == 1 and abis[1] == "none" then
    return { "py3" }
  end
  return tables.unique(tables.map(abis, function(abi)
    return python_of_abi(abi)
      or (calling_python() or {}).python_tag
      or failure.raise('the ABI %s does not say which Python the wheel needs at least: give it python_tag = "%s" '
        .. "or the like, or python", abi, abis[#abis] == "abi3t" and "cp315" or "cp39")
  end))
end

---@param linked pkgrun.Member[]
---@return string?
local function infer_arch(linked)
  local by_arch = {}
  for _, member in ipairs(linked) do
    local arch = binaries.facts(member).arch --[[@as string]]
    by_arch[arch] = by_arch[arch] or member.name
  end
  local arches = tables.keys(by_arch)
  if arches[2] then
    failure.raise("the wheel has binaries for %s: leave some out, or give it a platform", examples(by_arch))
  end
  return arches[1]
end

---A family such as "manylinux_2_28" gets the architecture of the binaries.
---@param platform string
---@param linked fun(): pkgrun.Member[]
---@return string
local function with_arch(platform, linked)
  if not (platform == "linux" or platform:find "^m%l+linux_%d+_%d+$" or platform:find "^manylinux%d+$") then
    return platform
  end
  return platform .. "_" .. (infer_arch(linked())
    or failure.raise('the wheel has no binary to take an architecture from: write "%s_x86_64" or the like', platform))
end

---The tags as they would be written now.
---@param w pkgrun.Wheel
---@return pkgrun.Tags
function M.resolve(w)
  local declared, interpreter, found = w.declared, w.interpreter, nil
  local function linked()
    found = found or tables.filter(binaries.all(w), binaries.is_linked)
    return found
  end
  local platform = tables.map(declared.platform or { linked()[1] and "linux" or "any" }, function(tag)
    return with_arch(tag, linked)
  end)
  local python, abi = declared.python, declared.abi
  if interpreter then
    -- No installer takes an ABI together with the platform "any".
    abi = abi or { platform[1] == "any" and "none" or interpreter.abi_tag }
    python = python or { interpreter.python_tag }
  end
  abi = abi or infer_abi(linked(), python)
  python = python or infer_python(abi)
  return { python = name.tag_set(python), abi = name.tag_set(abi), platform = name.tag_set(platform) }
end

---Refuses Python and ABI tags that no installer would take together, unless the wheel was opened with them.
---@param resolved pkgrun.Tags
---@param opened? pkgrun.Tags
function M.check_installable(resolved, opened)
  local function joined(tags)
    return table.concat(tags.python, ".") .. "-" .. table.concat(tags.abi, ".")
  end
  if opened and joined(opened) == joined(resolved) then
    return
  end
  for _, python in ipairs(resolved.python) do
    if not python:find "^%l" then
      failure.raise('"%s" is not a Python tag: write one such as "py3" or "cp312"', python)
    end
  end
  for _, abi in ipairs(resolved.abi) do
    local python = python_of_abi(abi)
    if python and not tables.contains(resolved.python, python) then
      failure.raise("no installer takes a wheel tagged %s: the ABI %s goes with the Python tag %s", joined(resolved),
        abi, python)
    end
  end
end

---Checks tags that a user gives, as a list or joined by dots.
---@param given string[]
---@param label string
---@return string[]
function M.checked(given, label)
  return name.tag_set(given)
    or failure.raise('%s: "%s" is invalid: give one or more tags of letters, digits and underscores', label,
      text.printable(table.concat(given, ".")))
end

return M
