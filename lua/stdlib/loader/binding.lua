-- Looks up every strong undefined symbol of a load graph's binaries, as the loader would in each process.
--
-- C matches all imports against all files in one batch, and hands back only those that no direct need in the wheel
-- defines. Most of these are settled by the binary's other direct needs, and only the rest call for whole processes.
local load_graph = require "pkgrun.loader.graph"
local native = require "pkgrun.native.symbols"
local policy = require "pkgrun.platform.policy"
local symbols = require "pkgrun.platform.symbols"
local tables = require "pkgrun.base.tables"

local M = {}

---@alias pkgrun.BindingOutcome
---| "wheel" # a binary of the wheel that is loaded with it defines it
---| "dependency" # one of another distribution does
---| "platform"
---| "interpreter"
---| "unread" # a library that is loaded with it may
---| "elsewhere" # only something that it does not load does
---| "newer" # only a newer release of the platform does
---| "nowhere"

---@class pkgrun.Import : pkgrun.ElfSymbol
---@field link pkgrun.Link the binary that has it, in the process where it fares worst
---@field outcome pkgrun.BindingOutcome
---@field lazy boolean whether it is missed only when it is called, as in a program under glibc
---@field definer? pkgrun.Binary
---@field platform? pkgrun.PlatformNames the platform's library that defines it, loaded or not
---@field unread? pkgrun.Need[]

---@class pkgrun.Binding
---@field graph pkgrun.LoadGraph
---@field files pkgrun.Binary[] the wheel's, then its dependencies'
---@field positions table<pkgrun.Binary, integer> in that list
---@field imports pkgrun.Import[] apart from those of a direct need in the wheel, and the platform's with a version
---@field failure? { binary: pkgrun.Binary, message: string } a file that could not be read, after which nothing was

---An import as C hands it back.
---@class pkgrun.MatchedImport : pkgrun.ElfSymbol
---@field file integer the position of the binary that has it
---@field lazy boolean whether the binary lets the loader wait for the first call
---@field definers table<integer, true> those of the files that would serve it

---What is loaded together.
---@class pkgrun.Scope
---@field binaries pkgrun.Binary[]
---@field platform table<string, true>
---@field unread pkgrun.Need[]
---@field has_interpreter boolean

local GRAVITY = {
  wheel = 1, dependency = 2, platform = 2, interpreter = 2, unread = 3, elsewhere = 4, newer = 5, nowhere = 6,
}
local LOADED_BY_PYTHON = tables.set { "libc.so.6", "libm.so.6", "libc.so" }

---@param graph pkgrun.LoadGraph
---@param need pkgrun.Need
---@return boolean
local function is_platform(graph, need)
  local libc = load_graph.libc(graph, need.link)
  return not (need.target or need.provider) and policy.in_any_platform(need.name, libc)
end

---That a member is out of reach is a finding of its own, which its symbols need not repeat. So it counts as loaded.
---@param graph pkgrun.LoadGraph
---@param needs pkgrun.Need[]
---@return pkgrun.Need[] # these, and those of such members and of all that they load
local function with_needs_of_unreached(graph, needs)
  local all, seen = tables.copy(needs), {}
  for position, need in ipairs(all) do
    local members = need.kind == "missing" and graph.site.by_name[need.name] or {}
    if position > #needs and (need.target or need.provider) then
      members = { need.target or need.provider }
    end
    for _, member in ipairs(members) do
      if not seen[member] then
        seen[member] = true
        tables.append(all, graph.needs[member])
      end
    end
  end
  return all
end

---@param graph pkgrun.LoadGraph
---@param links pkgrun.Link[]
---@param needs pkgrun.Need[] theirs
---@param has_interpreter boolean
---@return pkgrun.Scope
local function scope_of(graph, links, needs, has_interpreter)
  local scope = { binaries = {}, platform = {}, unread = {}, has_interpreter = has_interpreter }
  for _, link in ipairs(links) do
    table.insert(scope.binaries, link.binary)
    for _, name in ipairs(link.binary.removed_needs or {}) do
      table.insert(scope.unread, { name = name, link = link, kind = "removed" })
    end
  end
  for _, need in ipairs(with_needs_of_unreached(graph, needs)) do
    local held = graph.site.by_name[need.name]
    if need.target or need.provider then
      table.insert(scope.binaries, need.target or need.provider)
    elseif is_platform(graph, need) then
      scope.platform[need.name] = true
    else
      tables.append(scope.binaries, held)
      if not (held and graph.policy and need.kind == "missing") then
        table.insert(scope.unread, need)
      end
    end
  end
  return scope
end

---@param scope pkgrun.Scope
---@param library string
---@return boolean
local function loads(scope, library)
  for needed in pairs(scope.platform) do
    if tables.contains(symbols.loaded_with(needed), library) then
      return true
    end
  end
  return false
end

---The platform's libraries that define an import. One that a bundled part of glibc lacks may have moved into libc.
---@param import pkgrun.MatchedImport
---@param libc pkgrun.LibcName
---@return pkgrun.PlatformNames[]
local function platform_definers(import, libc)
  if import.version and not import.version:find "^GLIBC_" then
    return {}
  end
  return symbols.definers(import.name, libc)
end

---A version names the library that the linker took a symbol from, and a library with versions gives most symbols one.
---@param import pkgrun.MatchedImport
---@param unread pkgrun.Need[]
---@return pkgrun.Need[]
local function likely_definers(import, unread)
  local likely = tables.filter(unread, function(need)
    if import.library then
      return need.name == import.library
    end
    return not need.link.binary.facts.version_needs[need.name]
  end)
  return likely[1] and likely or unread
end

---For an import that no binary of the scope defines.
---@param binding pkgrun.Binding
---@param import pkgrun.MatchedImport
---@param scope pkgrun.Scope
---@param libc pkgrun.LibcName
---@return table # the outcome, and the fields of pkgrun.Import that go with it
local function search_outside(binding, import, scope, libc)
  local stranger, target = binding.files[tables.keys(import.definers)[1]], binding.graph.policy
  if not import.version and scope.has_interpreter and symbols.is_pythons(import.name) then
    return { outcome = "interpreter", definer = stranger }
  end
  local rows = platform_definers(import, libc)
  local loaded = tables.filter(rows, function(row) return loads(scope, row.library) end)[1]
  if loaded and not (target and loaded.since and not target:allows(loaded.since)) then
    return { outcome = "platform", platform = loaded }
  elseif not loaded and rows[1] and scope.has_interpreter and LOADED_BY_PYTHON[rows[1].library] then
    return { outcome = "elsewhere", platform = rows[1] }
  elseif scope.unread[1] then
    return { outcome = "unread", unread = likely_definers(import, scope.unread), platform = rows[1] }
  elseif loaded then
    return { outcome = "newer", platform = loaded }
  elseif stranger then
    return { outcome = "elsewhere", definer = stranger }
  end
  return { outcome = "nowhere", platform = rows[1] }
end

---@param binding pkgrun.Binding
---@param import pkgrun.MatchedImport
---@param scope pkgrun.Scope
---@param link pkgrun.Link
---@return pkgrun.Import
local function look_up(binding, import, scope, link)
  local libc, result = load_graph.libc(binding.graph, link), nil
  for _, binary in ipairs(scope.binaries) do
    if import.definers[binding.positions[binary]] then
      result = { outcome = binary.distribution and "dependency" or "wheel", definer = binary }
      break
    end
  end
  result = result or search_outside(binding, import, scope, libc)
  result.name, result.version, result.library, result.link = import.name, import.version, import.library, link
  -- Python and ctypes open libraries with RTLD_NOW.
  result.lazy = import.lazy and libc == "glibc" and not scope.has_interpreter
  return result
end

---@param graph pkgrun.LoadGraph
---@param binary pkgrun.Binary
---@return pkgrun.Need[] needs those that are the same in every process
local function fixed_needs(graph, binary)
  return tables.filter(graph.needs[binary], function(need) return not need.varies end)
end

---What C needs to leave an import out: the wheel's libraries that the binary needs, and the names of the platform's.
---A version is enough for one of those, since the linker took it from such a library and the policy limits it.
---@param graph pkgrun.LoadGraph
---@param binary pkgrun.Binary
---@param positions table<pkgrun.Binary, integer>
---@return table
local function providers_of(graph, binary, positions)
  local providers, libc = {}, load_graph.libc(graph, graph.links[binary])
  for library in pairs(binary.facts.version_needs) do
    providers[library] = policy.in_any_platform(library, libc) or nil
  end
  for _, need in ipairs(fixed_needs(graph, binary)) do
    if need.target then
      providers[#providers + 1], providers[need.name] = positions[need.target], nil
    end
  end
  return providers
end

---Settles the imports that a binary's direct needs account for.
---@param binding pkgrun.Binding
---@param imports pkgrun.MatchedImport[]
---@return table<pkgrun.MatchedImport, pkgrun.Import> results
---@return table<pkgrun.Binary, pkgrun.MatchedImport[]> open the rest
local function look_in_direct_needs(binding, imports)
  local graph, results, open = binding.graph, {}, {}
  local in_programs = load_graph.loaded_by(graph, function(binary) return binary.role == "executable" end)
  for _, group in ipairs(tables.group(imports, function(import) return import.file end)) do
    local link = graph.links[binding.files[group[1].file]]
    local scope = scope_of(graph, { link }, fixed_needs(graph, link.binary), not in_programs[link.binary])
    for _, import in ipairs(group) do
      local result = look_up(binding, import, scope, link)
      local has_no_other_hope = result.outcome == "unread" and not result.platform and not next(import.definers)
      if GRAVITY[result.outcome] < GRAVITY.unread or has_no_other_hope then
        results[import] = result
      else
        open[link.binary] = tables.append(open[link.binary] or {}, { import })
      end
    end
  end
  return results, open
end

---@param import pkgrun.Import
---@return number
local function gravity(import)
  local is_certain = not import.lazy and import.link.root.role ~= "library"
  return GRAVITY[import.outcome] + (is_certain and 0.5 or 0)
end

---@param binding pkgrun.Binding
---@param open table<pkgrun.Binary, pkgrun.MatchedImport[]>
---@param results table<pkgrun.MatchedImport, pkgrun.Import> gets the worst that any process gives
local function look_in_processes(binding, open, results)
  for links, needs in load_graph.processes(binding.graph) do
    local scope = scope_of(binding.graph, links, needs, links[1].binary.role ~= "executable")
    for _, link in ipairs(links) do
      for _, import in ipairs(open[link.binary] or {}) do
        local result = look_up(binding, import, scope, link)
        if not results[import] or gravity(result) > gravity(results[import]) then
          results[import] = result
        end
      end
    end
  end
end

---@param graph pkgrun.LoadGraph
---@param w pkgrun.Wheel
---@return pkgrun.Binding
function M.run(graph, w)
  local files = tables.append({}, graph.binaries, graph.site.provided)
  local binding = { graph = graph, files = files, positions = {}, imports = {} }
  if #graph.binaries == 0 then
    return binding
  end
  for position, binary in ipairs(files) do
    binding.positions[binary] = position
  end
  local contents = tables.map(files, function(binary) return binary.content or w:content(binary.member) end)
  local providers = tables.map(graph.binaries, function(binary)
    return providers_of(graph, binary, binding.positions)
  end)
  local is_musl = load_graph.libc(graph, graph.links[graph.roots[1]]) == "musl"
  local imports, failed, message = native.look_up(contents, providers, is_musl)
  if not imports then
    binding.failure = { binary = files[failed], message = message }
    return binding
  end
  local results, open = look_in_direct_needs(binding, imports)
  if next(open) then
    look_in_processes(binding, open, results)
  end
  binding.imports = tables.map(imports, function(import) return results[import] end)
  return binding
end

return M
