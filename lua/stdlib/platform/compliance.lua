-- Whether a set of binaries keeps the promise of a platform tag, and what stands in the way if not.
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

---The few imports that a policy may object to by name. Each policy asks, and a binary may have thousands.
---@type table<pkgrun.ElfFacts, string[]>
local suspects = setmetatable({}, { __mode = "k" })

---@param facts pkgrun.ElfFacts
---@return string[]
local function suspects_of(facts)
  if not suspects[facts] then
    local names = {}
    for _, symbol in ipairs(facts.imports) do
      local name = symbol.name
      if not symbol.weak and (policy.is_blacklisted(name) or name:find "^PyFPE_" or name:find "^PyUnicodeUCS2_") then
        names[#names + 1] = name
      end
    end
    table.sort(names)
    suspects[facts] = names
  end
  return suspects[facts]
end

---The symbols that a file imports under a version.
---@param facts pkgrun.ElfFacts
---@param library string
---@param version string
---@return string[]
local function symbols_of(facts, library, version)
  local names = {}
  for _, symbol in ipairs(facts.imports) do
    if symbol.version == version and symbol.library == library then
      names[#names + 1] = symbol.name
    end
  end
  table.sort(names)
  return names
end

---@param version string
---@param symbols string[]
---@return string
local function describe_version(version, symbols)
  return #symbols > 0 and ("%s (%s)"):format(version, problems.some(symbols)) or version
end

---@alias pkgrun.Objection fun(binary: pkgrun.Bundled, target: pkgrun.Policy, object: fun(problem: pkgrun.Problem))

---@type pkgrun.Objection
local function versions(binary, target, object)
  for library, needed in tables.sorted(binary.facts.version_needs) do
    local bundled = binary.needs[library] and binary.needs[library].target
    for _, version in ipairs(policy.is_loader(library) and {} or needed) do
      -- The wheel's own copy counts only where the system has none, which a process might have loaded first.
      if not (target:allows(version) or bundled and target:lacks_family(version)) then
        local symbols = symbols_of(binary.facts, library, version)
        local what = describe_version(version, symbols)
        object {
          kind = "version",
          library = library,
          version = version,
          symbols = symbols,
          message = ("needs %s from %s, which %s does not have"):format(what, library, target.name),
          advice = version:find "_PRIVATE$" and "exclude it: it is a part of one build of the C library" or REBUILD,
        }
      end
    end
  end
end

---@type pkgrun.Objection
local function platform_libraries(binary, target, object)
  for _, library in ipairs(binary.facts.needed) do
    if binary.needs[library] and binary.needs[library].kind == "platform" then
      local banned = tables.filter(suspects_of(binary.facts), function(symbol)
        return target:bans(library, symbol)
      end)
      if not target:provides(library) then
        local message = ("needs %s, which %s does not have"):format(library, target.name)
        object { kind = "library", library = library, message = message }
      elseif #banned > 0 then
        local symbols = problems.some(banned)
        local message = ("uses %s from %s, which %s does not promise"):format(symbols, library, target.name)
        local advice = "do without these symbols, or link the library statically"
        object { kind = "blacklist", library = library, symbols = banned, message = message, advice = advice }
      end
    end
  end
end

---@type pkgrun.Objection
local function python_build(binary, _, object)
  for _, build in ipairs(PYTHON_BUILDS) do
    local symbols = tables.filter(suspects_of(binary.facts), function(symbol)
      return symbol:find(build.prefix) ~= nil
    end)
    if #symbols > 0 then
      local message = ("uses %s, which only %s has"):format(problems.some(symbols), build.what)
      object { kind = build.kind, symbols = symbols, message = message, advice = "build with a standard Python" }
    end
  end
end

---@type pkgrun.Objection
local function instruction_set(binary, target, object)
  local level = binary.facts.isa_level or 1
  if level > 1 then
    object {
      kind = "isa",
      message = ("needs an x86-64-v%d processor, which %s does not promise"):format(level, target.name),
      advice = "build for the baseline, or accept it with isa_check = false (--disable-isa-ext-check)",
    }
  end
end

---Everything that keeps the binaries from a policy.
---@param binaries pkgrun.Bundled[] with their needs resolved
---@param target pkgrun.Policy
---@param rules pkgrun.LibraryRules
---@param first_only? boolean stop at the first binary that has any
---@return pkgrun.Problem[]
function M.obstacles(binaries, target, rules, first_only)
  local objections = { versions, platform_libraries, python_build, rules.isa_check ~= false and instruction_set or nil }
  local found = {}
  for _, binary in ipairs(binaries) do
    for _, objection in ipairs(objections) do
      objection(binary, target, function(problem)
        found[#found + 1] = problems.of(binary, problem)
      end)
    end
    if first_only and #found > 0 then
      break
    end
  end
  return found
end

---@param binaries pkgrun.Bundled[]
---@param target pkgrun.Policy
---@param rules pkgrun.LibraryRules
---@return boolean
function M.fits(binaries, target, rules)
  return #M.obstacles(binaries, target, rules, true) == 0
end

---The first of the candidates that fits, and its position.
---@param binaries pkgrun.Bundled[]
---@param candidates pkgrun.Policy[] oldest first
---@param rules pkgrun.LibraryRules
---@return pkgrun.Policy?
---@return integer position one past the end if none fits
function M.oldest(binaries, candidates, rules)
  for position, candidate in ipairs(candidates) do
    if M.fits(binaries, candidate, rules) then
      return candidate, position
    end
  end
  return nil, #candidates + 1
end

---The first of the candidates that has every symbol version, whatever else it lacks.
---@param binaries pkgrun.Bundled[]
---@param candidates pkgrun.Policy[] oldest first
---@return pkgrun.Policy?
function M.oldest_by_versions(binaries, candidates)
  return tables.filter(candidates, function(candidate)
    return not tables.contains(tables.pluck(M.obstacles(binaries, candidate, {}), "kind"), "version")
  end)[1]
end

---A binary's needs for symbol versions that the bundled library does not define.
---@param binary pkgrun.Bundled
---@param need pkgrun.Need
---@return pkgrun.Problem[]
function M.missing_versions(binary, need)
  local found, defined = {}, need.target.facts.version_definitions
  for _, version in ipairs(binary.facts.version_needs[need.name] or {}) do
    if not tables.contains(defined, version) then
      local symbols = symbols_of(binary.facts, need.name, version)
      local provider = need.target.member or need.target.realpath
      found[#found + 1] = problems.of(binary, {
        kind = "bundled-version",
        library = need.name,
        version = version,
        symbols = symbols,
        warning = #defined == 0 or nil, -- glibc too only warns about a library that has no versions at all
        message = ("needs %s, which %s does not define"):format(describe_version(version, symbols), provider),
        advice = "ship the build of the library that it was linked against",
      })
    end
  end
  return found
end

return M
