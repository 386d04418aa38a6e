-- Judges a wheel by its final contents alone: nothing on this machine can make it pass.
local compliance = require "pkgrun.loader.compliance"
local failure = require "pkgrun.base.failure"
local files = require "pkgrun.check.files"
local inventory = require "pkgrun.loader.inventory"
local load_graph = require "pkgrun.loader.graph"
local loading = require "pkgrun.check.loading"
local platforms = require "pkgrun.check.platforms"
local problems = require "pkgrun.loader.problems"
local pypi = require "pkgrun.check.pypi"
local pythons = require "pkgrun.check.pythons"
local rules = require "pkgrun.loader.library_rules"
local schema = require "pkgrun.base.schema"
local sites = require "pkgrun.loader.site"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.CheckOptions : pkgrun.LibraryRules
---@field strict? boolean warnings are errors
---@field pypi? boolean add PyPI's own rules
---@field max_size? integer|string of the file, in bytes or as "100MiB"
---@field needs? boolean false checks no more of the binaries than their architecture

M.FIELDS = tables.merge(rules.FIELDS, {
  strict = "boolean",
  pypi = "boolean",
  max_size = "integer|string",
  needs = "boolean",
})

local UNITS = { [""] = 1, k = 1e3, m = 1e6, g = 1e9, ki = 1 << 10, mi = 1 << 20, gi = 1 << 30 }

---The most bytes that the file may have.
---@param options pkgrun.CheckOptions
---@return integer?
function M.size_limit(options)
  if not options.max_size then
    return options.pypi and pypi.MAX_SIZE or nil
  end
  local number, unit = tostring(options.max_size):lower():match "^%s*(%d+%.?%d*)%s*([kmg]?i?)b?%s*$"
  if not UNITS[unit] then
    failure.usage('"%s" is not a size; write one such as 90MB or 1.5GiB', options.max_size)
  end
  return math.tointeger(math.min(tonumber(number) * UNITS[unit], 2 ^ 62) // 1)
end

---Many processes may meet one problem. It is an error if it is one for any of them.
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
---@return pkgrun.Problem[]
local function inspect_binaries(w, options)
  local binaries, unreadable = inventory.read(w)
  local found, claims = {}, platforms.claims(w:tags().platform)
  if options.needs == false then
    for _, claim in ipairs(claims) do
      tables.append(found, platforms.contradictions(claim, binaries, nil))
    end
    return found
  end
  local impostors, links = tables.without(w:files "**/*.so*", w:elves()), {}
  for _, claim in ipairs(claims) do
    local site = sites.new(inventory.split(binaries, claim.arch, claim.libc), impostors)
    local graph = load_graph.build(site, claim.policy, rules.combine(w.policies, options))
    tables.append(found, platforms.contradictions(claim, binaries, claim.libc), loading.inspect(graph),
      claim.policy and compliance.obstacles(graph, claim.policy))
    links = tables.merge(links, graph.links)
  end
  return tables.append(unreadable, found, pythons.inspect(w:tags(), binaries), files.inspect(w, binaries, links))
end

---Every problem of a wheel, as errors and warnings.
---@param w pkgrun.Wheel
---@param options pkgrun.CheckOptions already checked
---@return pkgrun.Problem[]
function M.inspect(w, options)
  local found = inspect_binaries(w, options)
  if options.pypi then
    tables.append(found, pypi.inspect(w))
  end
  if options.strict then
    for _, problem in ipairs(found) do
      problem.warning = nil
    end
  end
  return without_repeats(found)
end

---Raises unless the wheel may be written.
---@param w pkgrun.Wheel
---@param options? pkgrun.CheckOptions
---@return integer? max_size for the writer to enforce
function M.enforce(w, options)
  options = schema.check("check", options or {}, M.FIELDS) --[[@as pkgrun.CheckOptions]]
  local limit = M.size_limit(options)
  problems.enforce(M.inspect(w, options), w:file_name() .. " was not written")
  return limit
end

return M
