-- One run of a recipe: takes steps from the scheduler, skips the fresh ones and hands the rest to workers.
local clock = require("pkgrun.native.host").clock
local contents = require "pkgrun.run.contents"
local context = require "pkgrun.base.context"
local expiry = require "pkgrun.ledger.expiry"
local failure = require "pkgrun.base.failure"
local freshness = require "pkgrun.rerun.freshness"
local graphs = require "pkgrun.recipe.graph"
local heartbeat = require "pkgrun.ledger.heartbeat"
local leftovers = require "pkgrun.ledger.leftovers"
local memory = require "pkgrun.base.memory"
local moved_checkout = require "pkgrun.rerun.moved_checkout"
local native = require "pkgrun.native.workers"
local outputs = require "pkgrun.state.outputs"
local plain = require "pkgrun.base.plain"
local pool = require "pkgrun.run.pool"
local requests = require "pkgrun.ledger.requests"
local set_aside = require "pkgrun.ledger.set_aside"
local tables = require "pkgrun.base.tables"
local views = require "pkgrun.rerun.view"

local M = {}

---@class pkgrun.RunSettings
---@field jobs integer
---@field force? boolean
---@field keep_going? boolean
---@field dry_run? boolean
---@field shared? pkgrun.Cache
---@field contents? boolean
---@field named? pkgrun.Step[] the steps that the command line names

---@class pkgrun.StepOutcome: pkgrun.Ending
---@field step pkgrun.Step
---@field status "ran"|"cached"|"fresh"|"failed"|"skipped"|"stale"|"listed" the last two under -n and --contents
---@field reason? string why it ran, would run or was skipped
---@field cache_miss? string why the shared cache did not have it
---@field started? number
---@field seconds? number
---@field slot? integer
---@field interrupted? boolean
---@field tail? string[] the last lines of its output, if it failed

---@class pkgrun.Run
---@field graph pkgrun.Graph
---@field state pkgrun.State
---@field settings pkgrun.RunSettings
---@field display pkgrun.Display
---@field targets pkgrun.Step[]
---@field named table<pkgrun.Step, true>
---@field listing table<pkgrun.Step, true> the steps that list a wheel in place of writing it
---@field order pkgrun.Step[]
---@field outcomes table<string, pkgrun.StepOutcome>
---@field made_by table<string, pkgrun.Step> the outputs of the steps that have finished
---@field cache? pkgrun.Cache
---@field ledger pkgrun.Ledger
---@field view pkgrun.View the files, with the moves that a dry run has not made
---@field heartbeat pkgrun.Heartbeat once a step has started
---@field included table<string, true> the ids of the steps in `order`
---@field consumed table<string, true> those of them whose outputs another may use
---@field settled table<string, true> those that have run or are fresh
---@field lineage table<pkgrun.Step, string> see `basis.lua`
---@field visible_options table<string, string> the part of the variant that commands can read in the environment
---@field vacated table<string, true> where a step has removed a file of the user's
---@field used_variants table<string, true> those whose records have held
---@field started number
---@field interrupted? boolean
---@field package schedule pkgrun.Schedule
---@field package pool pkgrun.Pool
---@field package direct table<pkgrun.Step, table<pkgrun.Step, true>> the needs of a step, as a set
---@field package needers table<pkgrun.Step, table<pkgrun.Step, boolean>> as far as they have been looked for
local Run = {}
Run.__index = Run

---@param step pkgrun.Step
---@param known table<pkgrun.Step, boolean> which steps need, or are, the one in question
---@return boolean
local function leads_to(step, known)
  if known[step] == nil then
    known[step] = false
    for _, need in ipairs(step.prerequisites) do
      known[step] = known[step] or leads_to(need, known)
    end
  end
  return known[step]
end

---Whether a step needs the named one, directly or not.
---@param name string
---@param step pkgrun.Step
---@return boolean
function Run:is_needed(name, step)
  local other = self.graph.by_name[name]
  self.direct[step] = self.direct[step] or tables.set(step.prerequisites)
  if not other or other == step or self.direct[step][other] then
    return self.direct[step][other] == true
  end
  self.needers[other] = self.needers[other] or { [other] = true }
  return leads_to(step, self.needers[other])
end

---@return pkgrun.StepOutcome[] # each after those of its needs
function Run:results()
  return tables.map(self.order, function(step)
    return self.outcomes[step.name]
  end)
end

---The wheels of several Pythons may share a part of their split, if they agree on its bytes.
---@param name string
---@param state string
---@param other pkgrun.StepOutcome
---@return string?
local function objection_to_sharing(name, state, other)
  local message = ('%s is an output of step "%s" too'):format(name, other.step.name)
  local is_read, manifest = failure.try(require("pkgrun.zip.split_manifest").read, name)
  if not (is_read and manifest.part_of) then
    return message
  end
  for other_name, other_state in outputs.each(other.outputs) do
    if other_name == name and other_state ~= state then
      return message .. ", with other contents; if each Python has libraries of its own, split with shared = false"
    end
  end
end

---Steps that ran side by side could not know of each other's files.
---@param outcome pkgrun.StepOutcome
function Run:claim_outputs(outcome)
  for name, state, origin in outputs.each(outcome.outputs or outputs.NONE) do
    local other = self.made_by[name]
    local is_contested = other and origin == outputs.WRITTEN
    local objection = is_contested and objection_to_sharing(name, state, self.outcomes[other.name])
    if objection then
      outcome.status, outcome.failure = "failed", { message = objection }
    elseif origin ~= outputs.FOUND then
      self.made_by[name] = other or outcome.step
    end
  end
end

---@param outcome pkgrun.StepOutcome of a step that has run or is fresh
function Run:settle(outcome)
  self.settled[outcome.step.id] = true
  local ok, problem = failure.try(requests.settle, self, outcome.step, outcome.outputs or outputs.NONE)
  if not ok then
    outcome.status, outcome.failure = "failed", problem
  end
end

---The second half of a run. A dry run leaves it out, and so judges on with the moves in view.
---@param plan pkgrun.Plan
---@param id? string
function Run:carry_out(plan, id)
  if self.state.writable then
    set_aside.apply(self, plan, id)
  else
    self.view = self.view:after(plan.moves)
  end
end

---@param outcome pkgrun.StepOutcome
---@param status "ran"|"cached"|"fresh"|"failed"|"stale"|"listed"
---@param ending? pkgrun.Ending|pkgrun.Record
function Run:finish(outcome, status, ending)
  outcome.status = status
  for _, key in ipairs { "result", "digest", "outputs", "failure", "contents" } do
    outcome[key] = (ending or {})[key]
  end
  self:claim_outputs(outcome)
  if outcome.status == "ran" or outcome.status == "cached" or outcome.status == "fresh" then
    self:settle(outcome)
  end
  local goes_on = outcome.status ~= "failed" and outcome.status ~= "listed"
  outcome.seconds = self.schedule:finish(outcome.step.index, goes_on, clock())
  self.display:finished(outcome)
end

---@param step pkgrun.Step
---@param status string
---@return pkgrun.Step?
function Run:first_need(step, status)
  for _, need in ipairs(step.prerequisites) do
    if self.outcomes[need.name].status == status then
      return need
    end
  end
end

---A step without `run` stands for its needs.
---@param outcome pkgrun.StepOutcome
function Run:finish_group(outcome)
  local step, digests = outcome.step, {}
  for _, need in ipairs(step.prerequisites) do
    digests[need.name] = self.outcomes[need.name].digest
  end
  local status = self.settings.dry_run and "stale" or "ran"
  local cause = self:first_need(step, status) or self:first_need(step, "cached")
  outcome.reason = cause and ('it needs "%s"'):format(cause.name)
  self:finish(outcome, cause and status or "fresh", { digest = plain.digest(digests) })
end

---@param step pkgrun.Step
---@return pkgrun.Verdict
function Run:judge(step)
  local stale = self:first_need(step, "stale")
  if stale then
    return { reason = ('it needs "%s", which may make something new'):format(stale.name) }
  elseif self.settings.force then
    return { reason = "-B was given" }
  elseif self.listing[step] and contents.makes_wheel(self.state, step) then
    return { reason = "--contents was given" }
  end
  return freshness.judge(self, step)
end

---@param outcome pkgrun.StepOutcome
function Run:begin(outcome)
  local step = outcome.step
  if not step.run then
    return self:finish_group(outcome)
  end
  local verdict = self:judge(step)
  outcome.reason = verdict.reason
  if verdict.record then
    memory.expect_no_forks()
    self:carry_out(verdict.plan, step.id)
    moved_checkout.follow(self.state, step.id, verdict.record)
    expiry.note_use(self, verdict.record)
    return self:finish(outcome, "fresh", verdict.record)
  elseif self.settings.dry_run then
    return self:finish(outcome, "stale")
  end
  self.heartbeat = self.heartbeat or heartbeat.start(self.state)
  self.state.cache:sync()
  self.display:started(outcome)
  memory.expect_forks(#self.order)
  self.pool:start(outcome)
end

function Run:start_ready()
  while not native.is_interrupted() do
    local now = clock()
    local index, slot = self.schedule:start(now)
    if not index then
      return
    end
    local outcome = self.outcomes[self.graph.steps[index].name]
    outcome.slot, outcome.started = slot, now
    local ok, problem = failure.try(self.begin, self, outcome)
    if not ok then
      self:finish(outcome, "failed", { failure = problem })
    end
  end
end

function Run:explain_skipped()
  for _, outcome in ipairs(self:results()) do
    if outcome.status == "skipped" then
      local cause = self:first_need(outcome.step, "failed") or self:first_need(outcome.step, "skipped")
      outcome.reason = self.interrupted and "the run was interrupted"
        or cause and ('it needs "%s", which did not succeed'):format(cause.name)
        or self:first_need(outcome.step, "listed") and "it needs a wheel that was only listed"
        or "another step failed"
    end
  end
end

function Run:await_steps()
  local drawn = -math.huge
  while next(self.pool.slots) do
    if clock() - drawn >= pool.REDRAW_SECONDS / 2 then
      drawn = clock()
      self.display:redraw()
    end
    self.pool:listen()
    self:start_ready()
  end
end

---@param recipe pkgrun.Recipe with its state open
---@param targets pkgrun.Step[]
---@param settings pkgrun.RunSettings
---@param display pkgrun.Display
---@return pkgrun.Run
local function new(recipe, targets, settings, display)
  local graph, state = recipe.graph, recipe.state
  local run = setmetatable({ graph = graph, state = state, settings = settings, display = display }, Run)
  run.targets, run.order, run.started = targets, graph:order(targets), clock()
  run.named, run.visible_options = tables.set(settings.named or {}), recipe.options:variant "environment"
  run.included = tables.set(tables.pluck(run.order, "id"))
  run.listing = settings.contents and contents.listing_steps(run) or {}
  run.ledger, run.cache = requests.open(state), settings.shared
  run.view = views.new(state, run.ledger.directories)
  run.outcomes, run.made_by, run.direct, run.needers, run.lineage = {}, {}, {}, {}, {}
  run.consumed, run.settled, run.vacated, run.used_variants = {}, {}, {}, {}
  for step in pairs(graphs.consumed(run.order)) do
    run.consumed[step.id] = true
  end
  for _, step in ipairs(run.order) do
    run.outcomes[step.name] = { step = step, status = "skipped" }
  end
  run.schedule = graph:schedule(targets, settings.jobs, settings.keep_going)
  run.pool = pool.new(run, math.min(settings.jobs, #run.order))
  return run
end

---@param recipe pkgrun.Recipe with its state open
---@param targets pkgrun.Step[]
---@param settings pkgrun.RunSettings
---@param display pkgrun.Display
---@return pkgrun.Run # finished
function M.run(recipe, targets, settings, display)
  local _ <close> = context.enter {
    answers_dir = recipe.state.writable and recipe.state.dir .. "/answers" or nil,
    show_meter = function(meter)
      display:show_meter(meter)
    end,
  }
  local run = new(recipe, targets, settings, display)
  local retired = leftovers.retired_steps(run)
  run:carry_out(leftovers.plan_retirement(run, retired))
  for id in tables.sorted(retired) do
    set_aside.warn_of_kept(run, id, outputs.NONE)
  end
  requests.note_needs(run)
  run:start_ready()
  run:await_steps()
  if run.state.writable then
    expiry.run(run)
  end
  run.state.cache:sync()
  run.interrupted = native.is_interrupted()
  run:explain_skipped()
  return run
end

return M
