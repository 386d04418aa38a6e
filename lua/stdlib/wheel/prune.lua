-- w:prune: removes from a wheel's own libraries the CUDA code that the wanted GPUs would not run.

local binaries = require "pkgrun.wheel.binaries"
local coverage = require "pkgrun.gpu.coverage"
local failure = require "pkgrun.base.failure"
local gpu_members = require "pkgrun.repair.gpu_members"
local libraries = require "pkgrun.gpu.libraries"
local log = require "pkgrun.log"
local members = require "pkgrun.wheel.members"
local planner = require "pkgrun.gpu.prune"
local tables = require "pkgrun.base.tables"
local targets = require "pkgrun.gpu.targets"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.WheelPruneOptions
---@field gpus string[]|string|number Such as { "8.0", "9.0" }.

M.FIELDS = { gpus = "string|number|table!" }

---@class pkgrun.Prunable
---@field member pkgrun.Member
---@field code pkgrun.GpuCode

---@param label string
---@param given any
---@return pkgrun.Gpu[]
function M.targets(label, given)
  local gpus = targets.parse(label, given)
  for _, gpu in ipairs(gpus) do
    if gpu.platform ~= "cuda" then
      failure.usage("%s: %s is one of AMD's GPUs, and only CUDA code can be pruned", label, gpu.name)
    end
  end
  return gpus
end

---@param w pkgrun.Wheel
---@param patterns table
---@return pkgrun.Prunable[]
local function choose(w, patterns)
  local grafts = gpu_members.grafts(w)
  for _, wanted in ipairs(members.demands(patterns)) do
    local member = members.named(w, wanted)
    if member and grafts[member.name] then
      failure.raise("w:prune: %s is a graft, and those are not pruned", member.name)
    end
  end
  local chosen = {}
  for _, member in ipairs(binaries.editable(w, patterns, "w:prune")) do
    local code = not grafts[member.name] and binaries.facts(member, { gpu = true }).gpu
    if code then
      chosen[#chosen + 1] = { member = member, code = code }
    end
  end
  return chosen
end

---A slip in the list would otherwise remove all the code that there is.
---@param w pkgrun.Wheel
---@param gpus pkgrun.Gpu[]
local function refuse_unserved(w, gpus)
  local own = tables.filter(libraries.active(gpu_members.of(w)), function(library)
    return not library.is_graft
  end)
  local codes = tables.pluck(own, "code")
  for _, gpu in ipairs(gpus) do
    local found = coverage.of(codes, gpu)
    if not coverage.is_any(found) and #found.missing + #found.special > 0 then
      failure.raise("cannot prune to %s: none of the wheel's own code runs there; it was compiled for %s", gpu.name,
        targets.format(coverage.compiled_for(codes)))
    end
  end
end

---@param prunable pkgrun.Prunable
---@param gpus pkgrun.Gpu[]
---@param removed integer
local function report(prunable, gpus, removed)
  local name, code = text.printable(prunable.member.name), prunable.code
  log.info("pruned %s of %s of GPU code from %s", text.size(removed), text.size(code.size), name)
  local unknown = tables.filter(code.containers, function(container)
    return not container.understood
  end)
  if unknown[1] then
    log.info("left %s in %s whole, since pkgrun does not know all that is there", text.count(#unknown, "container"),
      name)
  end
  local lacking = tables.filter(gpus, function(gpu)
    return coverage.of({ code }, gpu).missing[1]
  end)
  if lacking[1] then
    log.warn("%s has kernels that were not compiled for %s; a check with `gpus` names them", name,
      targets.format(lacking))
  end
end

---All members are planned before any is changed.
---@param w pkgrun.Wheel
---@param patterns { [integer]: string, optional?: boolean }
---@param gpus pkgrun.Gpu[]
function M.run(w, patterns, gpus)
  local chosen, plans, has_removed = choose(w, patterns), {}, false
  refuse_unserved(w, gpus)
  for index, prunable in ipairs(chosen) do
    local plan, removed = binaries.on_content(prunable.member, planner.plan, prunable.code, gpus)
    plans[index], has_removed = plan, has_removed or removed > 0
    report(prunable, gpus, removed)
  end
  for index, prunable in ipairs(chosen) do
    binaries.replace_content(prunable.member, plans[index])
  end
  if has_removed then
    log.warn "pruning is unproved on a GPU: run the pruned wheel on one before you release it"
  elseif not chosen[1] then
    log.warn "nothing was pruned: no member that matches has GPU code, apart from grafts and frozen members"
  end
end

return M
