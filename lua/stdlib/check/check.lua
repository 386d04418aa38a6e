-- Judges a wheel by its final contents alone: nothing on this machine can make it pass.
local binding = require "pkgrun.loader.binding"
local contracts = require "pkgrun.repair.contract"
local dependencies = require "pkgrun.loader.dependencies"
local expect = require "pkgrun.check.expect"
local failure = require "pkgrun.base.failure"
local hazards = require "pkgrun.repair.hazards"
local inventory = require "pkgrun.loader.inventory"
local kinds = require "pkgrun.loader.kinds"
local load_graph = require "pkgrun.loader.graph"
local plain_data = require "pkgrun.loader.plain_data"
local platforms = require "pkgrun.check.platforms"
local problems = require "pkgrun.loader.problems"
local process = require "pkgrun.loader.process"
local pypi = require "pkgrun.check.pypi"
local rules = require "pkgrun.loader.library_rules"
local sbom = require "pkgrun.repair.sbom"
local schema = require "pkgrun.base.schema"
local sites = require "pkgrun.loader.site"
local tables = require "pkgrun.base.tables"

local M = {}

---What every family is given. None of it may be changed.
---@class pkgrun.CheckSubject
---@field wheel pkgrun.Wheel
---@field options pkgrun.CheckOptions with the rules that a repair left
---@field binaries pkgrun.Binary[] for whatever platform
---@field claims pkgrun.Claim[] what the tags promise
---@field graphs pkgrun.LoadGraph[] one for each claim, of the binaries that fit it
---@field bindings pkgrun.Binding[] one for each graph
---@field dependencies pkgrun.Dependencies
---@field links table<pkgrun.Binary, pkgrun.Link> how each binary is loaded, for `problems.at`

---A file of this folder. To add one, list it below, and list its kinds in `loader/kinds.lua`.
---@class pkgrun.CheckFamily
---@field inspect fun(subject: pkgrun.CheckSubject): pkgrun.Problem[]
---@field FIELDS? pkgrun.Schema its options
---@field validate? fun(options: pkgrun.CheckOptions) raises for a bad value of one, before a wheel is read
---@field FLAGS? pkgrun.Flag[] the flags of `pkgrun check` that set them, each with its field's name as the key

---@type pkgrun.CheckFamily[]
local FAMILIES = {
  platforms,
  (require "pkgrun.check.other_systems"),
  (require "pkgrun.check.loading"),
  (require "pkgrun.check.symbols"),
  (require "pkgrun.check.requirements"),
  (require "pkgrun.check.pythons"),
  (require "pkgrun.check.stable_abi"),
  (require "pkgrun.check.files"),
  (require "pkgrun.check.startup"),
  (require "pkgrun.check.init_functions"),
  (require "pkgrun.check.bundled"),
  (require "pkgrun.check.gpu"),
  (require "pkgrun.check.cuda"),
  (require "pkgrun.check.baseline"),
  (require "pkgrun.check.left_out"),
}

---@class pkgrun.CheckOptions : pkgrun.LibraryRules
---@field strict? boolean warnings are errors
---@field expect? string[] patterns, each of which some member must match
---@field baseline? string the last release's wheel, of which nothing may be lost
---@field pypi? boolean add PyPI's own rules
---@field max_size? integer|string of the file, in bytes or as "100MiB"
---@field needs? boolean false checks no more of the binaries than their architecture
---@field gpus? string[]|string|number the GPUs that the wheel's code must run on
---@field cuda? string|number the CUDA that it must be built for, such as 13 or "12.4", or "none"

M.FIELDS = tables.merge(rules.FIELDS, {
  strict = "boolean",
  expect = "strings",
  pypi = "boolean",
  max_size = "integer|string",
  needs = "boolean",
})

---@type pkgrun.Flag[]
M.FLAGS = {
  { "--strict", help = "make warnings errors" },
  { "--expect", value = "GLOB", many = true, help = "a member that must be there" },
  { "--pypi", help = "add the rules of PyPI" },
  { "--max-size", value = "SIZE", help = "such as 90MB (100MiB with --pypi)" },
}

for _, family in ipairs(FAMILIES) do
  M.FIELDS = tables.merge(M.FIELDS, family.FIELDS)
  tables.append(M.FLAGS, family.FLAGS)
end

local UNITS = { [""] = 1, k = 1e3, m = 1e6, g = 1e9, ki = 1 << 10, mi = 1 << 20, gi = 1 << 30 }

---@param options pkgrun.CheckOptions
function M.validate(options)
  for _, family in ipairs(FAMILIES) do
    if family.validate then
      family.validate(options)
    end
  end
end

---The most bytes that the file may have.
---@param options pkgrun.CheckOptions
---@return integer?
function M.size_limit(options)
  if kinds.allowed(options.allow).size == true then
    return nil
  elseif not options.max_size then
    return options.pypi and pypi.MAX_SIZE or nil
  end
  local number, unit = tostring(options.max_size):lower():match "^%s*(%d+%.?%d*)%s*([kmg]?i?)b?%s*$"
  if not UNITS[unit] then
    failure.usage('"%s" is not a size; write one such as 90MB or 1.5GiB', options.max_size)
  end
  return math.tointeger(math.min(tonumber(number) * UNITS[unit], 2 ^ 62) // 1)
end

---Many processes may meet one problem. It keeps the gravest level that it has for any of them.
---@param found pkgrun.Problem[]
---@return pkgrun.Problem[]
local function without_repeats(found)
  local seen = {}
  return tables.filter(tables.append(problems.by_severity(found)), function(problem)
    local is_new = not seen[problem.message]
    seen[problem.message] = true
    return is_new
  end)
end

---@param w pkgrun.Wheel
---@param options pkgrun.CheckOptions
---@param binaries pkgrun.Binary[]
---@param peers? string[]
---@return pkgrun.CheckSubject
local function subject_of(w, options, binaries, peers)
  local subject = { wheel = w, options = options, binaries = binaries, graphs = {}, bindings = {}, links = {} }
  subject.claims = platforms.claims(w:tags().platform)
  subject.dependencies = dependencies.read(w, options.with, peers, options.exclude)
  local impostors = tables.without(w:files "**/*.so*", w:elves())
  for index, claim in ipairs(subject.claims) do
    local provided = inventory.split(subject.dependencies.libraries, claim.arch, claim.libc)
    local native = inventory.split(binaries, claim.arch, claim.libc)
    local site = sites.new(native, { impostors = impostors, provided = provided })
    local graph = load_graph.build(site, claim.policy, options)
    subject.graphs[index], subject.bindings[index] = graph, binding.run(graph, w)
    subject.links = tables.merge(graph.links, subject.links)
  end
  for _, binary in ipairs(binaries) do
    subject.links[binary] = subject.links[binary] or process.first_link(binary)
  end
  return subject
end

---@param w pkgrun.Wheel
---@param options pkgrun.CheckOptions
---@param peers? string[]
---@return pkgrun.Problem[]
---@return pkgrun.Contract? contract nil if the binaries' needs were not looked at
local function inspect_contents(w, options, peers)
  local binaries, found = inventory.read(w, options.plain_data)
  if options.needs == false and (options.gpus or options.cuda or options.baseline) then
    failure.usage "check: `gpus`, `cuda` and `baseline` cannot be checked with needs = false"
  elseif options.needs == false then
    return platforms.other_architectures(w:tags().platform, binaries)
  end
  local subject = subject_of(w, options, binaries, peers)
  for _, family in ipairs(FAMILIES) do
    tables.append(found, family.inspect(subject))
  end
  tables.append(found, plain_data.offers(binaries, function()
    local errors, warnings = problems.by_severity(kinds.without_allowed(found, options.allow))
    return tables.append(errors, warnings)
  end))
  return found, contracts.of(subject.graphs)
end

---An error that was waived when the wheel was written is a warning from then on.
---@param found pkgrun.Problem[]
---@param recorded string[] the wheel's own waivers
---@param options pkgrun.CheckOptions
---@return string[] waivers all that the wheel needs to have no error
local function soften_waived(found, recorded, options)
  local errors = problems.by_severity(found)
  local waivers = kinds.used(errors, tables.append({}, options.allow, recorded))
  for _, problem in ipairs(tables.without(errors, kinds.without_allowed(errors, waivers))) do
    problem.warning = true
  end
  return waivers
end

---Every finding about a wheel that is not waived.
---@param w pkgrun.Wheel
---@param options pkgrun.CheckOptions already checked
---@param peers? string[] the wheels that are checked with it, which count as `with` if it requires them
---@return pkgrun.Problem[]
---@return pkgrun.Contract? contract what the wheel counted on to pass
function M.inspect(w, options, peers)
  local recorded = sbom.contract(w)
  options = tables.merge(options, contracts.extend(recorded, rules.combine(w.policies, options)))
  if options.isa_check == false then
    options.isa_check, options.allow = nil, tables.append({ "isa" }, options.allow)
  end
  local found, contract = inspect_contents(w, options, peers)
  local waivers = soften_waived(found, recorded.waived, options)
  if contract then
    contract.waived, contract.plain_data = waivers, plain_data.members(w, options.plain_data)
  end
  tables.append(found, expect.inspect(w, options.expect or {}), hazards.standing(w))
  if options.pypi then
    tables.append(found, pypi.inspect(w))
  end
  if options.strict then
    for _, problem in ipairs(found) do
      problem.warning = nil
    end
  end
  return without_repeats(kinds.without_allowed(found, options.allow)), contract
end

---Raises unless the wheel may be written, and records in it what the check took for granted.
---@param w pkgrun.Wheel
---@param options? pkgrun.CheckOptions
---@return integer? max_size for the writer to enforce
function M.enforce(w, options)
  options = schema.check("check", options or {}, M.FIELDS) --[[@as pkgrun.CheckOptions]]
  local limit = M.size_limit(options)
  local found, contract = M.inspect(w, options)
  problems.enforce(found, w:file_name() .. " was not written")
  if contract then
    sbom.set_contract(w, contract)
  end
  return limit
end

return M
