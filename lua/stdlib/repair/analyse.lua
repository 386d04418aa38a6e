-- The first half of a repair or an audit: from a wheel and the user's options to its resolved libraries.
local compliance = require "pkgrun.loader.compliance"
local dedupe = require "pkgrun.repair.dedupe"
local dependencies = require "pkgrun.loader.dependencies"
local failure = require "pkgrun.base.failure"
local finder = require "pkgrun.loader.finder"
local host = require "pkgrun.host"
local inventory = require "pkgrun.loader.inventory"
local other_systems = require "pkgrun.loader.other_systems"
local policy = require "pkgrun.platform.policy"
local problems = require "pkgrun.loader.problems"
local resolve = require "pkgrun.repair.resolve"
local rules = require "pkgrun.loader.library_rules"
local sites = require "pkgrun.loader.site"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.AuditOptions : pkgrun.LibraryRules, pkgrun.SearchOptions
---@field platform? string such as "manylinux_2_28", with or without the architecture; or "auto", or "linux"
---@field include? string[] names, patterns or paths of libraries that are loaded with dlopen
---@field dedupe? boolean|string[] keep one copy of identical libraries

M.FIELDS = tables.merge(rules.FIELDS, finder.FIELDS, {
  platform = "string",
  include = "strings",
  dedupe = "boolean|strings",
})

---@class pkgrun.Analysis : pkgrun.Resolution
---@field asked? pkgrun.Policy
---@field candidates pkgrun.Policy[] the tags to choose among, oldest first
---@field foreign pkgrun.Binary[] members for another platform, which are left alone
---@field stand_ins table<string, pkgrun.Binary>

---@param platform? string
---@return pkgrun.PlatformTag
function M.parse_platform(platform)
  local parts = (platform == nil or platform == "auto") and {} or policy.parse(platform --[[@as string]])
  if not parts then
    failure.usage('"%s" is not a platform; use one such as manylinux_2_28, musllinux_1_2 or auto', platform)
  end
  return parts --[[@as pkgrun.PlatformTag]]
end

---A binary does not say which musl it needs, so the choice is the musl of this machine, or else the newest.
---@param libc pkgrun.LibcName
---@param arch string
---@return pkgrun.Policy[]
local function candidates_for(libc, arch)
  local all = policy.all(libc, arch)
  if libc == "glibc" then
    return all
  end
  local minor = host.libc.name == "musl" and tonumber((host.libc.version or ""):match "^1%.(%d+)")
  return { minor and policy.get(libc, minor --[[@as integer]], arch) or all[#all] }
end

---@param binaries pkgrun.Binary[]
---@param arch string
---@param libc pkgrun.LibcName
local function refuse_other_platform(binaries, arch, libc)
  local first = inventory.load_order(binaries)[1]
  local is = first.facts.arch .. (first.libc and " with " .. first.libc or "")
  failure.raise("the wheel has no binary for %s with %s: %s is for %s; give that as the platform (--plat), as in %s_%s",
    arch, libc, first.label, is, first.libc == "musl" and "musllinux_1_2" or "manylinux_2_28", first.facts.arch)
end

---@param w pkgrun.Wheel
---@param binaries pkgrun.Binary[] at least one
local function refuse_other_system(w, binaries)
  local system = other_systems.of_wheel(w)
  if system then
    other_systems.refuse(w, "it is tagged", system)
  elseif not tables.filter(binaries, function(binary) return binary.libc ~= "Android" end)[1] then
    other_systems.refuse(w, binaries[1].label .. " is built", "Android")
  end
end

---@param w pkgrun.Wheel
---@param options pkgrun.AuditOptions already checked
---@return pkgrun.Analysis? analysis nil if the wheel has no binaries
function M.run(w, options)
  local wanted = M.parse_platform(options.platform)
  local library_rules = rules.combine(w.policies, options)
  local binaries, unreadable = inventory.read(w, library_rules.plain_data)
  if #binaries == 0 then
    problems.enforce(unreadable, "cannot read the wheel's binaries")
    return nil
  end
  refuse_other_system(w, binaries)
  local arch, libc = inventory.platform(w, binaries, wanted)
  local native, foreign = inventory.split(binaries, arch, libc)
  if #native == 0 then
    refuse_other_platform(binaries, arch, libc)
  end
  local candidates = candidates_for(libc, arch)
  local asked = wanted.minor and policy.get(libc, wanted.minor, arch)
  if #candidates == 0 or wanted.minor and not asked then
    local oldest = policy.all(libc, arch)[1]
    local advice = oldest and "; the oldest is " .. oldest.name or ""
    failure.raise("there is no %s platform for %s%s", options.platform or libc, arch, advice)
  end
  local stand_ins = options.dedupe and dedupe.choose(w, native, options.dedupe) or {}
  local staying = tables.filter(native, function(binary)
    return not stand_ins[binary.member]
  end)
  local known = dependencies.read(w, library_rules.with)
  local resolution = resolve.run {
    site = sites.new(staying, { stand_ins = stand_ins, provided = (inventory.split(known.libraries, arch, libc)) }),
    dependencies = known,
    -- The newest policy has the most libraries, and a newer tag is better than one more graft.
    policy = asked or candidates[#candidates],
    rules = library_rules,
    finder = finder.new(options),
    include = options.include or {},
  }
  tables.append(resolution.problems, unreadable)
  candidates = compliance.with_newer_glibc(resolution, candidates)
  resolution.policy = asked or candidates[#candidates]
  return tables.merge(resolution, { asked = asked, candidates = candidates, foreign = foreign, stand_ins = stand_ins })
end

return M
