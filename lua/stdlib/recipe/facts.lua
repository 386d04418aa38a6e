-- The facts that a record holds. One list of them both decides whether a step is fresh and says why it is not.
local build = require "pkgrun.native.build"
local failure = require "pkgrun.failure"
local kept = require "pkgrun.recipe.kept"
local plain = require "pkgrun.plain"
local progress = require "pkgrun.progress"
local state = require "pkgrun.recipe.state"
local tables = require "pkgrun.tables"
local toolchain = require "pkgrun.recipe.toolchain"
local trace = require "pkgrun.trace"

local M = {}

---@class pkgrun.Fact
---@field kind string a key of CHECKS, which says what the other fields are
---@field [string] any

---What a record holds, in place of its state, for a file that changed under the step.
M.UNSTEADY = "!"

---@param reasons string[]
---@return string?
local function first_of(reasons)
  return #reasons > 1 and ("%s, and %d more"):format(reasons[1], #reasons - 1) or reasons[1]
end

---@param run pkgrun.Run
---@param old string[]
---@param new string[]
---@return string?
local function compare_names(run, old, new)
  old, new = kept.in_place(run, old), kept.in_place(run, new)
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

---@param old table<string, string>
---@param new table<string, string>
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
  elseif old == "-" or new == "-" then
    return name .. (old == "-" and " appeared" or " is gone")
  elseif #old > 1 and old:sub(2) == new:sub(2) and (old .. new):find "^[fx].*[fx]" then
    return name .. (new:find "^x" and " became executable" or " is no longer executable")
  end
  return name .. " changed"
end

---@param run pkgrun.Run
---@param files { paths: string[], states: string[] }
---@return string?
local function compare_files(run, files)
  local reasons, old = {}, files.states
  for i, new in ipairs(run.state.cache:states(kept.locate(run, files.paths), progress.start "hashing")) do
    if new ~= old[i] then
      reasons[#reasons + 1] = describe_change(files.paths[i], old[i], new)
    end
  end
  return first_of(reasons)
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
---@type table<string, fun(fact: pkgrun.Fact, run: pkgrun.Run, step: pkgrun.Step, record: pkgrun.Record): string?>
local CHECKS = {}

function CHECKS.never(fact)
  return fact.reason
end

function CHECKS.pkgrun(fact)
  return fact.id ~= build.id and "pkgrun changed" or nil
end

function CHECKS.place(fact, run)
  return (fact.base ~= run.state.base or fact.root ~= run.state.root) and "it last ran in another directory" or nil
end

function CHECKS.recipe(fact, run, step, record)
  local parts = step.fingerprint.parts
  if fact.parts["its code"] ~= parts["its code"] then
    return "its code changed"
  end
  local part = changed_key(fact.parts, parts)
  local option = part and changed_key(record.variant, run.state.variant)
  return option and ("the option %s changed"):format(option) or part and part .. " changed"
end

function CHECKS.needs(fact, run, step)
  if table.concat(fact.direct, "\0") ~= table.concat(M.direct_needs(step), "\0") then
    return "its needs changed"
  end
  for name, digest in tables.sorted(fact.digests) do
    if not run:is_needed(name, step) or run.outcomes[name].digest ~= digest then
      return ('what step "%s" made changed'):format(name)
    end
  end
end

function CHECKS.variables(fact)
  local name = changed_key(fact.digests, toolchain.digests)
  return name and ("the variable %s changed"):format(name)
end

function CHECKS.inputs(fact, run, step, record)
  local names = run.state:expand(step.inputs --[[@as string[] ]])
  return compare_names(run, fact.paths, tables.without(names, record.outputs.paths)) or compare_files(run, fact)
end

function CHECKS.files(fact, run)
  return compare_files(run, fact)
end

function CHECKS.probe(fact, run, step)
  local answered, answer = M.ask(fact)
  if answered and fact.names then
    return compare_names(run, fact.names, run.state:names_outside(step.name, answer))
  elseif not answered or plain.digest(answer) ~= fact.digest then
    return trace.probes[fact.probe].describe(table.unpack(fact.arguments, 1, fact.arguments.n)) .. " changed"
  end
end

---The last of a record's facts, so that only a record that holds so far gets its directory back.
function CHECKS.out(fact, run, step, record)
  kept.bring_back(run, step, record)
  return compare_names(run, fact.paths, kept.list(run, step)) and "its out directory changed" or nil
end

---@param step pkgrun.Step
---@return string[] # sorted, since the order of needs makes no difference to what a step makes
function M.direct_needs(step)
  return tables.keys(tables.set(tables.pluck(step.prerequisites, "name")))
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param record pkgrun.Record
---@return string? reason nil if the record holds
local function check(run, step, record)
  for _, fact in ipairs(record.facts) do
    local reason = CHECKS[fact.kind](fact, run, step, record)
    if reason then
      return reason
    end
  end
  local damage = compare_files(run, record.outputs)
  return damage and "its output " .. damage
end

---A record that holds, or else the reason to run: that of the record for these options, or of the newest.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.Record? record
---@return string? reason
function M.judge(run, step)
  if step.always or step.fingerprint.opaque then
    return nil, step.always and "it always runs" or step.fingerprint.opaque .. ", which cannot be compared"
  end
  local first_reason
  for record in run.state:records(state.file_name(step.name)) do
    local reason = check(run, step, record)
    if not reason then
      return record
    end
    first_reason = first_reason or reason
  end
  return nil, first_reason or "it has not run before"
end

return M
