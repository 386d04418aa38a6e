-- Whether something defines every symbol that the wheel's binaries use, and what to do where nothing does.
local inventory = require "pkgrun.loader.inventory"
local near_matches = require "pkgrun.check.near_matches"
local preloading = require "pkgrun.check.preloading"
local problems = require "pkgrun.loader.problems"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

-- Debian's Python, for one, has the modules that use these built in.
local IN_SOME_PYTHONS = tables.set { "libz.so.1", "libexpat.so.1" }
-- The last is ctypes with a mode, which may be the number of RTLD_GLOBAL.
local SHARING_SYMBOLS = { "RTLD_", "setdlopenflags", "LD_PRELOAD", "CDLL%([^\n]*mode%s*=" }
local HOW_TO_VERIFY = "if a dependency has it, name that in with (--with); or import the wheel where the library is"

---@param binary pkgrun.Binary
---@return string
local function described(binary)
  local distribution = binary.distribution
  return distribution and ("%s of %s %s"):format(binary.label, distribution.name, distribution.version) or binary.label
end

---@param symbol pkgrun.ElfSymbol
---@return string
local function spelt(symbol)
  return near_matches.demangle(symbol.name) .. (symbol.version and "@" .. symbol.version or "")
end

---One finding about several symbols of a binary.
---@param imports pkgrun.Import[]
---@param problem table with a message that goes on from "uses SYMBOLS, "
---@return pkgrun.Problem
local function about(imports, problem)
  problem.kind, problem.symbols = "symbol", tables.pluck(imports, "name")
  problem.message = ("uses %s, %s"):format(problems.some(imports, spelt), problem.message)
  return problems.at(imports[1].link, problem)
end

---@param imports pkgrun.Import[]
---@param key_of fun(import: pkgrun.Import): string
---@return pkgrun.Import[][]
local function by_binary_and(imports, key_of)
  return tables.group(imports, function(import)
    return import.link.binary.label .. "\0" .. key_of(import)
  end)
end

---@param imports pkgrun.Import[] that only something which is not loaded with them defines
---@return pkgrun.Problem[]
local function defined_elsewhere(imports)
  local function definer(import)
    return import.definer and described(import.definer) or import.platform.library
  end
  return tables.map(by_binary_and(imports, definer), function(group)
    local library = definer(group[1])
    local message = group[1].definer and ("and counts on something to have loaded %s with RTLD_GLOBAL"):format(library)
      or ("and counts on the interpreter to have loaded %s"):format(library)
    return about(group, { note = true, message = message, advice = "link it with that library" })
  end)
end

---@param imports pkgrun.Import[] that only a newer platform defines, and that have no version to say so
---@param target pkgrun.Policy?
---@return pkgrun.Problem[]
local function too_new(imports, target)
  return tables.map(by_binary_and(imports, function(import) return import.platform.since end), function(group)
    local row = group[1].platform --[[@as pkgrun.PlatformNames]]
    return about(group, {
      warning = true,
      library = row.library,
      version = row.since,
      message = ("which %s has only from %s on, and so not in %s"):format(row.library, row.since, assert(target).name),
      advice = "link it with a static library that has the symbol, or choose a newer platform",
    })
  end)
end

---@param imports pkgrun.Import[] that only a library which was not read can define
---@param graph pkgrun.LoadGraph
---@return pkgrun.Problem[]
local function not_verified(imports, graph)
  local by_library, found, listed = {}, {}, {}
  for _, import in ipairs(imports) do
    for _, need in ipairs(import.unread) do
      -- Under a policy, one that the wheel itself lacks is an error already.
      if not (graph.policy and need.kind == "missing" and not need.link.binary.distribution) then
        by_library[need.name] = tables.append(by_library[need.name] or {}, { import })
      end
    end
  end
  for library, group in tables.sorted(by_library) do
    local names = tables.unique(tables.pluck(group, "name"))
    local list = table.concat(names, " ")
    local message = ("%s was not read, so %s not verified: %s"):format(library,
      text.count(#names, "symbol that it may define is", "symbols that it may define are"),
      problems.some(names, near_matches.demangle))
    if listed[list] then
      message = ("%s was not read, and may define the same symbols as %s"):format(library, listed[list])
    end
    listed[list] = listed[list] or library
    found[#found + 1] = {
      kind = "symbol",
      note = true,
      library = library,
      member = group[1].link.binary.member,
      symbols = names,
      message = message,
      advice = HOW_TO_VERIFY,
    }
  end
  return found
end

---Something that the check cannot see, and that may define any symbol.
---@param subject pkgrun.CheckSubject
---@return string?
local function possible_rescue(subject)
  if subject.dependencies.unread[1] then
    return ("unless a requirement that was not read (%s) does"):format(problems.some(subject.dependencies.unread))
  end
  local member = preloading.mentioned_in(subject.wheel, SHARING_SYMBOLS)
  return member and ("unless %s loads something that does"):format(member)
end

---A module that is imported earlier may open a library with RTLD_GLOBAL, as those for MPI do.
---@param openers pkgrun.Binary[] the modules that call dlopen
---@param root pkgrun.Binary
---@return string?
local function rescue_by_module(openers, root)
  for _, module in ipairs(openers) do
    if root.role == "extension" and inventory.module_of(module) ~= inventory.module_of(root) then
      return ("unless %s opens something that does"):format(module.label)
    end
  end
end

---The same for one import.
---@param import pkgrun.Import
---@return string?
local function own_rescue(import)
  local root = import.link.root
  if import.outcome == "unread" then
    return ("unless %s does"):format(problems.some(tables.unique(tables.pluck(import.unread, "name"))))
  elseif root.role == "library" then
    return ("unless whatever opens %s does"):format(root == import.link.binary and "it" or root.label)
  elseif import.name:find "^__%l+san_" or text.starts(import.name, "__sanitizer_") then
    return "unless the sanitizer's runtime is preloaded"
  elseif import.lazy then
    return "so the program stops when it calls that"
  elseif root.role == "extension" and import.platform and IN_SOME_PYTHONS[import.platform.library] then
    return "unless the interpreter was linked with that library"
  end
end

---@param import pkgrun.Import
---@param near pkgrun.NearMatch?
---@param owner pkgrun.Distribution? the dependency that defines the rest of its namespace
---@return string explanation
---@return string advice
local function explain(import, near, owner)
  local rebuild = owner and ("build against %s %s, or require the version that it was built against"):format(owner.name,
    owner.version)
  if import.platform and not near then
    return ("; %s has it, but is not loaded"):format(import.platform.library), "link it with that library"
  elseif not near then
    return "", rebuild or "link it with the library or the object file that defines the symbol"
  end
  local explanation = ("; the nearest is %s in %s"):format(spelt(near.symbol), described(near.binary))
  if near.difference == "abi" then
    return explanation, ("the two use different C++ ABIs: compile the first with -D_GLIBCXX_USE_CXX11_ABI=%d"):format(
      near_matches.has_new_abi(near.symbol.name) and 1 or 0)
  elseif near.difference == "linkage" then
    return explanation, 'one is compiled as C and the other as C++: declare the function extern "C" for both'
  end
  return explanation, rebuild or "build against the headers and the version of the library that it is loaded with"
end

---@param imports pkgrun.Import[] that nothing which was read defines
---@param binding pkgrun.Binding
---@param subject pkgrun.CheckSubject
---@param owner_of fun(import: pkgrun.Import): pkgrun.Distribution?
---@return pkgrun.Problem[]
local function undefined(imports, binding, subject, owner_of)
  if #imports == 0 then
    return {}
  end
  local nearest = near_matches.find(tables.unique(tables.pluck(imports, "name")), binding.files, subject.wheel)
  local rescue = possible_rescue(subject)
  local openers = tables.filter(binding.graph.roots, function(root)
    return root.role == "extension" and inventory.calls_dlopen(root)
  end)
  return tables.map(imports, function(import)
    local unless = own_rescue(import) or rescue or rescue_by_module(openers, import.link.root)
    local explanation, advice = explain(import, nearest[import.name], owner_of(import))
    return about({ import }, {
      warning = unless and true,
      library = import.library,
      version = import.version,
      message = "which nothing that it loads defines" .. (unless and ", " .. unless or "") .. explanation,
      advice = advice,
    })
  end)
end

---A library that was not read is unlikely to add to a dependency's C++ namespace, or to a prefix of its C names.
---@param imports pkgrun.Import[]
---@return fun(import: pkgrun.Import): pkgrun.Distribution?
local function namespace_owners(imports)
  local function namespace(import)
    local parts = near_matches.parts(import.name)
    return parts[2] and parts[1] or import.name:match "^%l+_" or import.name
  end
  local owners = {}
  for _, import in ipairs(imports) do
    if import.outcome == "dependency" then
      owners[namespace(import)] = import.definer.distribution
    end
  end
  return function(import)
    return owners[namespace(import)]
  end
end

---A version that a bundled library lacks altogether is a finding of its own.
---@param import pkgrun.Import
---@param graph pkgrun.LoadGraph
---@return boolean
local function lacks_whole_version(import, graph)
  for _, need in ipairs(graph.needs[import.link.binary]) do
    local library = need.name == import.library and (need.target or need.provider)
    local defined = library and library.facts.version_definitions
    if defined and defined[1] and not tables.contains(defined, import.version) then
      return true
    end
  end
  return false
end

---@param binding pkgrun.Binding
---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
local function inspect_binding(binding, subject)
  if binding.failure then
    local binary = binding.failure.binary
    local message = "cannot be read: " .. binding.failure.message
    return { problems.of(binary, { kind = "layout", message = message, note = binary.distribution and true }) }
  end
  local owner_of = namespace_owners(binding.imports)
  local groups = { nowhere = {}, elsewhere = {}, unread = {}, newer = {} }
  for _, import in ipairs(binding.imports) do
    local group = groups[import.outcome]
    if import.outcome == "unread" and not import.library and not import.platform and owner_of(import) then
      group = groups.nowhere
    end
    if group and not lacks_whole_version(import, binding.graph) then
      table.insert(group, import)
    end
  end
  return tables.append(undefined(groups.nowhere, binding, subject, owner_of),
    too_new(groups.newer, binding.graph.policy), defined_elsewhere(groups.elsewhere),
    not_verified(groups.unread, binding.graph))
end

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local found = {}
  for _, binding in ipairs(subject.bindings) do
    tables.append(found, inspect_binding(binding, subject))
  end
  return found
end

return M
