-- Whether the binaries of a load graph keep the promise of a platform tag, and what stands in the way if not.
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local tables = require "pkgrun.base.tables"

local M = {}

local REBUILD = "build on an older system, such as a manylinux image, or choose a newer platform"

-- Imports that only Pythons configured in an unusual way can satisfy.
local PYTHON_BUILDS = {
  { kind = "pyfpe", prefix = "^PyFPE_", what = "a Python configured --with-fpectl" },
  { kind = "ucs2", prefix = "^PyUnicodeUCS2_", what = "a Python with narrow Unicode" },
}

---@param facts pkgrun.ElfFacts
---@param is_wanted fun(symbol: pkgrun.ElfSymbol): any
---@return string[] names sorted
local function imports(facts, is_wanted)
  local names = tables.pluck(tables.filter(facts.imports, is_wanted), "name")
  table.sort(names)
  return names
end

---The few imports that a policy may object to by name. Each policy asks, and a binary may have thousands.
---@type table<pkgrun.ElfFacts, string[]>
local suspects = setmetatable({}, { __mode = "k" })

---@param facts pkgrun.ElfFacts
---@param is_wanted fun(name: string): any
---@return string[]
local function suspects_of(facts, is_wanted)
  suspects[facts] = suspects[facts] or imports(facts, function(symbol)
    local name = symbol.name
    return not symbol.weak and (policy.is_blacklisted(name) or name:find "^PyFPE_" or name:find "^PyUnicodeUCS2_")
  end)
  return tables.filter(suspects[facts], is_wanted)
end

---@type table<pkgrun.ElfFacts, table<string, string[]>>
local versioned = setmetatable({}, { __mode = "k" })

---Each policy that is too old asks for each version that it lacks, so the imports are sorted into groups once.
---@param facts pkgrun.ElfFacts
---@param library string
---@param version string
---@return string[] names sorted, and shared: do not change the list
local function imports_of_version(facts, library, version)
  if not versioned[facts] then
    local groups = {}
    for _, symbol in ipairs(facts.imports) do
      if symbol.library then
        local key = symbol.library .. "\0" .. symbol.version
        groups[key] = groups[key] or {}
        table.insert(groups[key], symbol.name)
      end
    end
    for _, names in pairs(groups) do
      table.sort(names)
    end
    versioned[facts] = groups
  end
  return versioned[facts][library .. "\0" .. version] or {}
end

---A problem with a symbol version, whose message goes on from "needs VERSION (SYMBOLS)".
---@param link pkgrun.Link
---@param problem pkgrun.Problem
---@return pkgrun.Problem
local function version_problem(link, problem)
  problem.symbols = imports_of_version(link.binary.facts, assert(problem.library), assert(problem.version))
  local named = problem.symbols[1] and (" (%s)"):format(problems.some(problem.symbols)) or ""
  problem.message = "needs " .. problem.version .. named .. problem.message
  return problems.at(link, problem)
end

---@alias pkgrun.Objection fun(link: pkgrun.Link, needs: pkgrun.Need[], target: pkgrun.Policy, found: pkgrun.Problem[])

---@type pkgrun.Objection
local function versions(link, needs, target, found)
  local bundled = {}
  for _, need in ipairs(needs) do
    bundled[need.name] = need.target or need.provider
  end
  for library, needed in tables.sorted(link.binary.facts.version_needs) do
    for _, version in ipairs(needed) do
      -- The wheel's own copy counts only where the system has none, which a process might have loaded first.
      local is_own = bundled[library] and target:lacks_family(version)
      -- A wheel may hold parts of a C library as a compiler's cargo, and those use the loader's private symbols.
      if not (target:allows(version) or is_own or policy.is_loader(library) and version == "GLIBC_PRIVATE") then
        found[#found + 1] = version_problem(link, {
          kind = "version",
          library = library,
          version = version,
          message = (" from %s, which %s does not have"):format(library, target.name),
          advice = version:find "_PRIVATE$" and "exclude it: it is a part of one build of the C library" or REBUILD,
        })
      end
    end
  end
end

---@type pkgrun.Objection
local function platform_libraries(link, needs, target, found)
  for _, need in ipairs(needs) do
    local banned = suspects_of(link.binary.facts, function(symbol)
      return need.kind == "platform" and target:bans(need.name, symbol)
    end)
    if need.kind == "platform" and not target:provides(need.name) then
      local message = ("needs %s, which %s does not have"):format(need.name, target.name)
      found[#found + 1] = problems.at(link, { kind = "library", library = need.name, message = message })
    elseif #banned > 0 then
      found[#found + 1] = problems.at(link, {
        kind = "blacklist",
        library = need.name,
        symbols = banned,
        message = ("uses %s from %s, which %s does not promise"):format(problems.some(banned), need.name, target.name),
        advice = "do without these symbols, or link the library statically",
      })
    end
  end
end

---@type pkgrun.Objection
local function python_build(link, _, _, found)
  for _, build in ipairs(PYTHON_BUILDS) do
    local symbols = suspects_of(link.binary.facts, function(symbol)
      return symbol:find(build.prefix)
    end)
    if #symbols > 0 then
      found[#found + 1] = problems.at(link, {
        kind = build.kind,
        symbols = symbols,
        message = ("uses %s, which only %s has"):format(problems.some(symbols), build.what),
        advice = "build with a standard Python",
      })
    end
  end
end

---A linker that packs relocations should also ask for GLIBC_ABI_DT_RELR, which `versions` then judges.
---@type pkgrun.Objection
local function packed_relocations(link, _, target, found)
  local facts = link.binary.facts
  local from_libc = facts.version_needs["libc.so.6"] or {}
  local relocates_itself = facts.type ~= "shared" and not facts.interpreter
  if not facts.relr or relocates_itself or tables.contains(from_libc, "GLIBC_ABI_DT_RELR") then
    return
  end
  local problem = { kind = "relr", advice = "link it without --pack-dyn-relocs=relr or -z pack-relative-relocs" }
  if target.libc == "glibc" and next(facts.version_needs) and tables.contains(facts.needed, "libc.so.6") then
    problem.message = "has packed relocations (DT_RELR) but does not ask for GLIBC_ABI_DT_RELR, so no glibc loads it"
    problem.advice = "link it with -z pack-relative-relocs for manylinux_2_36, or without --pack-dyn-relocs=relr"
  elseif target.minor < (target.libc == "glibc" and 36 or 2) then
    problem.warning = true
    problem.message = ("has packed relocations (DT_RELR), on which it crashes before %s"):format(
      target.libc == "glibc" and "glibc 2.36" or "musl 1.2.4")
  end
  found[#found + 1] = problem.message and problems.at(link, problem)
end

---Everything that keeps the binaries from a policy.
---@param graph pkgrun.LoadGraph
---@param target pkgrun.Policy
---@param first_only? boolean stop at the first binary that has any
---@return pkgrun.Problem[]
function M.obstacles(graph, target, first_only)
  local found = {}
  for _, binary in ipairs(graph.binaries) do
    for _, objection in ipairs { versions, platform_libraries, python_build, packed_relocations } do
      objection(graph.links[binary], graph.needs[binary], target, found)
    end
    if binary.facts.isa_level > 1 and graph.rules.isa_check ~= false then
      found[#found + 1] = problems.at(graph.links[binary], {
        kind = "isa",
        message = ("needs an x86-64-v%d processor, which %s does not promise"):format(binary.facts.isa_level,
          target.name),
        advice = "build for the baseline, or accept it with isa_check = false (--disable-isa-ext-check)",
      })
    end
    if first_only and #found > 0 then
      break
    end
  end
  return found
end

---The first of the candidates that fits, and its position.
---@param graph pkgrun.LoadGraph
---@param candidates pkgrun.Policy[] oldest first
---@return pkgrun.Policy?
---@return integer position one past the end if none fits
function M.oldest(graph, candidates)
  for position, candidate in ipairs(candidates) do
    if #M.obstacles(graph, candidate, true) == 0 then
      return candidate, position
    end
  end
  return nil, #candidates + 1
end

---Adds policies after the usual ones, if the binaries need a version that those lack. For a glibc that is newer than
---our whole table, the last of them promises just that number.
---@param graph pkgrun.LoadGraph
---@param usual pkgrun.Policy[] oldest first
---@return pkgrun.Policy[]
function M.with_newer_glibc(graph, usual)
  local last, newest = usual[#usual], nil
  for _, binary in ipairs(graph.binaries) do
    for _, needed in pairs(binary.facts.version_needs) do
      for _, version in ipairs(needed) do
        if not last:allows(version) then
          newest = math.max(newest or 0, tonumber(version:match "^GLIBC_2%.(%d%d?%d?)%f[^%d]") or 0)
        end
      end
    end
  end
  return tables.append({}, usual, newest and policy.after(last, newest --[[@as integer]]))
end

---Other versions do not say which glibc they come with. So where one is past even the newest policy, the only tag
---that is sure to be true is `linux`. This makes those obstacles warnings, and prints them.
---@param obstacles pkgrun.Problem[] to the newest policy
---@return boolean any
function M.excuse_unknown_versions(obstacles)
  local unknown = tables.filter(obstacles, function(obstacle)
    return obstacle.kind == "version" and not obstacle.version:find "_PRIVATE$"
  end)
  for _, obstacle in ipairs(unknown) do
    obstacle.warning = true
    obstacle.advice = "that version is newer than this pkgrun knows, so the wheel is tagged linux, which PyPI \z
      refuses: upgrade pkgrun or build with an older compiler; or, if you know which systems have it, give their \z
      platform (--plat) and allow the kind version (--allow)"
  end
  problems.enforce(unknown, "")
  return #unknown > 0
end

---The symbol versions that are needed from a bundled library and that it does not define.
---@param need pkgrun.Need
---@return pkgrun.Problem[]
function M.missing_versions(need)
  local library = assert(need.target or need.provider)
  local defined = library.facts.version_definitions
  return tables.map(tables.without(need.link.binary.facts.version_needs[need.name] or {}, defined), function(version)
    return version_problem(need.link, {
      kind = "bundled-version",
      library = need.name,
      version = version,
      warning = #defined == 0 or nil, -- glibc too only warns about a library that has no versions at all
      message = (", which %s does not define"):format(library.member or library.realpath),
      advice = "ship the build of the library that it was linked against",
    })
  end)
end

---@param need pkgrun.Need
---@return pkgrun.Problem
function M.forbidden(need)
  return problems.of_need(need, "forbidden", "which is forbidden",
    "build without that library, or take it out of forbid (--forbid)")
end

return M
