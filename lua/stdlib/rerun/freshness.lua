-- The facts that a record holds. One list of them both decides whether a step is fresh and says why it is not.
local build = require "pkgrun.native.build"
local failure = require "pkgrun.base.failure"
local leftovers = require "pkgrun.ledger.leftovers"
local moved_checkout = require "pkgrun.rerun.moved_checkout"
local out_dir = require "pkgrun.ledger.out_dir"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local toolchain = require "pkgrun.sys.toolchain"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.Fact
---@field kind string a key of CHECKS, which says what the other fields are
---@field [string] any

---One record of a step under trial, with the files as they would be if it held.
---@class pkgrun.Trial
---@field run pkgrun.Run
---@field step pkgrun.Step
---@field record pkgrun.Record
---@field view pkgrun.View

---What a record holds, in place of its state, for a file that changed under the step.
M.UNSTEADY = "!"
---The same for one that the step's own commands seem to write.
M.REWRITTEN = "!!"

---@param reasons string[]
---@return string?
local function first_of(reasons)
  return #reasons > 1 and ("%s, and %d more"):format(reasons[1], #reasons - 1) or reasons[1]
end

---@param old string[]
---@param new string[]
---@return string?
local function compare_names(old, new)
  if #old == #new and table.concat(old, "\0") == table.concat(new, "\0") then
    return nil
  end
  local reasons = {}
  for _, name in ipairs(tables.without(new, old)) do
    reasons[#reasons + 1] = name .. " appeared"
  end
  for _, name in ipairs(tables.without(old, new)) do
    reasons[#reasons + 1] = name .. " is gone"
  end
  return first_of(reasons)
end

---@param old table<string, any>
---@param new table<string, any>
---@return string? # the first key whose value differs
local function changed_key(old, new)
  for key in tables.sorted(tables.merge(old, new)) do
    if old[key] ~= new[key] then
      return key
    end
  end
end

---@param name string
---@param old string
---@param new string
---@return string
local function describe_change(name, old, new)
  if old == M.UNSTEADY then
    return name .. " changed while it last ran"
  elseif old == M.REWRITTEN then
    return ('%s changed while it last ran (if the step writes it, add "!%s" to its inputs)'):format(name,
      path.escape(name))
  elseif old == "-" or new == "-" then
    return name .. (old == "-" and " appeared" or " is gone")
  elseif #old > 1 and old:sub(2) == new:sub(2) and (old .. new):find "^[fx].*[fx]" then
    return name .. (new:find "^x" and " became executable" or " is no longer executable")
  end
  return name .. " changed"
end

---@param view pkgrun.View
---@param files { paths: string[], states: string[] }
---@return string?
local function compare_files(view, files)
  local reasons, old = {}, files.states
  for i, new in ipairs(view:states(files.paths)) do
    if new ~= old[i] then
      reasons[#reasons + 1] = describe_change(files.paths[i], old[i], new)
    end
  end
  return first_of(reasons)
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param paths string[]
---@return string[] # without the files that pkgrun has made, but for the outputs of the step's needs
function M.sources(run, step, paths)
  local sources = {}
  for i, key in ipairs(run.ledger:keys(paths)) do
    local entry, maker = run.ledger.files[key], run.made_by[run.state:name(paths[i])]
    if not (entry and entry.owned) or maker and run:is_needed(maker.name, step) then
      sources[#sources + 1] = paths[i]
    end
  end
  return sources
end

---Asks a recorded question again.
---@param fact pkgrun.Fact
---@return boolean answered
---@return any answer
function M.ask(fact)
  require(fact.module)
  return failure.try(trace.probes[fact.probe].ask, table.unpack(fact.arguments, 1, fact.arguments.n))
end

---Each gives nil if the fact holds, and otherwise the reason to run.
---@type table<string, fun(fact: pkgrun.Fact, trial: pkgrun.Trial): string?>
local CHECKS = {}

function CHECKS.never(fact)
  return fact.reason
end

function CHECKS.pkgrun(fact)
  return fact.id ~= build.id and "pkgrun changed" or nil
end

function CHECKS.place(fact, trial)
  return moved_checkout.check(fact, trial.run.state, trial.record.outputs, trial.view)
end

---@param old table<string, string>
---@param new table<string, string>
---@return string? # one that is set now, rather than one that no longer is
local function changed_option(old, new)
  return changed_key(old, tables.merge(old, new)) or changed_key(old, new)
end

function CHECKS.recipe(fact, trial)
  local fingerprint, state = trial.step.fingerprint, trial.run.state
  local part = changed_key(fact.parts, fingerprint.parts)
  if not part then
    return nil
  elseif fact.parts["its code"] ~= fingerprint.parts["its code"] then
    return "its code changed"
  elseif fingerprint.placed[part] and moved_checkout.has_moved(trial.record, state) then
    return "it last ran in another directory"
  end
  local option = changed_option(trial.record.variant, state.variant)
  return option and ("the option %s changed"):format(option) or part .. " changed"
end

function CHECKS.needs(fact, trial)
  local run, step = trial.run, trial.step
  if table.concat(fact.direct, "\0") ~= table.concat(M.direct_needs(step), "\0") then
    return "its needs changed"
  end
  for name, digest in tables.sorted(fact.digests) do
    if not run:is_needed(name, step) or run.outcomes[name].digest ~= digest then
      return ('what step "%s" made changed'):format(name)
    end
  end
end

function CHECKS.variables(fact, trial)
  local name = changed_key(fact.digests, toolchain.portable_digests(trial.run.state))
  return name and ("the variable %s changed"):format(name)
end

function CHECKS.inputs(fact, trial)
  local state, patterns = trial.run.state, trial.step.inputs --[=[@as string[]]=]
  local names = trial.view:matches(state:expand(patterns), patterns, {})
  return compare_names(fact.paths, tables.without(names, trial.record.outputs.paths))
    or compare_files(trial.view, fact)
end

function CHECKS.files(fact, trial)
  return compare_files(trial.view, fact)
end

function CHECKS.probe(fact, trial)
  local state, view, id, arguments = trial.run.state, trial.view, trial.step.id, fact.arguments
  local answered, answer = M.ask(fact)
  if answered and fact.sources then
    local sources = state:names_outside(id, M.sources(trial.run, trial.step, answer))
    local made = trial.record.outputs.paths
    return compare_names(tables.without(fact.sources, made), tables.without(sources, made))
  elseif answered and fact.digests then
    local key = changed_key(fact.digests, answer)
    return key and trace.probes[fact.probe].describe(key) .. " changed"
  elseif answered and fact.names then
    local names = view:matches(state:names_outside(id, answer), arguments[1], arguments[2])
    names = next(view.moves) and state:names_outside(id, names) or names
    if not compare_names(fact.names, names) then
      return nil
    end
    local unseen = leftovers.of(trial.run, id, trial.record.outputs.paths, function(entry)
      return not entry.role -- the step's other files collect, but are hidden from it
    end)
    return compare_names(tables.without(fact.names, unseen), tables.without(names, unseen))
  elseif fact.probe == "kind" and next(view.moves) then
    answer = view:kind(arguments[1])
  end
  if not answered or state:digest(answer) ~= fact.digest then
    return trace.probes[fact.probe].describe(table.unpack(arguments, 1, arguments.n)) .. " changed"
  end
end

function CHECKS.wheel(fact, trial)
  local unfit = leftovers.unfit(trial.run, trial.step, fact.offered)
  local name = changed_key(tables.set(fact.unfit), tables.set(unfit))
  return name and ("whether %s is left over changed"):format(name)
end

function CHECKS.out(fact, trial)
  local names = trial.view:matches(out_dir.list(trial.run.state, trial.step.id), { "**" }, { from = fact.paths[1] })
  return compare_names(fact.paths, tables.unique(names)) and "its out directory changed" or nil
end

---@param fact pkgrun.Fact
---@param trial pkgrun.Trial
---@return string? reason nil if it holds
function M.check(fact, trial)
  return CHECKS[fact.kind](fact, trial)
end

---@param record pkgrun.Record
---@return table<string, true> # the inputs that changed while its run went on
function M.unsteady_files(record)
  local unsteady = {}
  for _, fact in ipairs(record.facts) do
    if fact.kind == "inputs" then
      for i, found in ipairs(fact.states) do
        unsteady[fact.paths[i]] = (found == M.UNSTEADY or found == M.REWRITTEN) or nil
      end
    end
  end
  return unsteady
end

---@param step pkgrun.Step
---@return string[] # sorted, since the order of needs makes no difference to what a step makes
function M.direct_needs(step)
  return tables.keys(tables.set(tables.pluck(step.prerequisites, "name")))
end

---What is known without a look at any file is checked first, and spares the plan.
M.NEEDS_NO_FILES = tables.set { "never", "pkgrun", "recipe", "needs", "variables" }

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param record pkgrun.Record
---@return string? reason nil if the record holds
---@return pkgrun.Plan? plan
local function try(run, step, record)
  local trial, plan = { run = run, step = step, record = record, view = run.view }, nil
  for _, fact in ipairs(record.facts) do
    if not plan and not M.NEEDS_NO_FILES[fact.kind] then
      plan = leftovers.plan(run, step, record)
      trial.view = run.view:after(plan.moves)
    end
    local reason = M.check(fact, trial)
    if reason then
      return reason
    end
  end
  local damage = compare_files(trial.view, record.outputs)
  return damage and "its output " .. damage, plan
end

---@class pkgrun.Verdict
---@field record? pkgrun.Record one that holds
---@field plan? pkgrun.Plan what must move for it
---@field reason? string to run: that of the record for these options, or of the newest

---Changes nothing.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.Verdict
function M.judge(run, step)
  if step.always or step.fingerprint.opaque then
    return { reason = step.always and "it always runs" or step.fingerprint.opaque .. ", which cannot be compared" }
  end
  local first_reason
  for record in run.state:records(step.id) do
    local reason, plan = try(run, step, record)
    if not reason then
      return { record = record, plan = plan }
    end
    first_reason = first_reason or reason
  end
  return { reason = first_reason or "it has not run before" }
end

return M
