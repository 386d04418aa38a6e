-- Runs one step under a recorder, and saves its record. Only a worker does this.
local exec = require "pkgrun.exec"
local failure = require "pkgrun.failure"
local file = require "pkgrun.native.file"
local kept = require "pkgrun.recipe.kept"
local outputs = require "pkgrun.recipe.outputs"
local plain = require "pkgrun.plain"
local recorder = require "pkgrun.recipe.recorder"
local secrets = require "pkgrun.secrets"
local settle = require "pkgrun.recipe.settle"
local steps = require "pkgrun.recipe.steps"
local suggest = require "pkgrun.suggest"
local tables = require "pkgrun.tables"
local trace = require "pkgrun.trace"
local workers = require "pkgrun.native.workers"

local M = {}

---@class pkgrun.Ending
---@field result? any
---@field digest? string of the result and the outputs
---@field outputs? pkgrun.Outputs
---@field failure? { message: string, where?: string, from_command?: boolean }

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.Context
local function make_context(run, step)
  local out, tmp = run.state:directory("out", step.name), run.state:directory("tmp", step.name)
  file.mkdir(out)
  return setmetatable({ name = step.name, out = out }, {
    __index = function(ctx, key)
      if key ~= "tmp" then
        failure.raise('the context has no field "%s"%s', key, suggest.hint(tostring(key), { "name", "out", "tmp" }))
      end
      file.mkdir(tmp)
      ctx.tmp = tmp
      return tmp
    end,
  })
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param listener pkgrun.StepRecorder
---@return any result
local function run_body(run, step, listener)
  kept.put_away(run, step)
  file.remove(run.state:directory("tmp", step.name))
  listener.ledger:prepare()
  if step.inputs then
    listener:read_inputs()
  end
  if type(step.run) == "table" then
    exec(step.run --[[@as pkgrun.Command]])
    return nil
  end
  local ctx = make_context(run, step)
  listener.ledger.started = file.stat(ctx.out).stamp
  local result = step.run(ctx)
  return plain.decode(plain.encode(result, "a step's result"))
end

---A record that never holds, but that remembers what the step has made.
---@param run pkgrun.Run
---@param reason string
---@param made pkgrun.Outputs
---@return pkgrun.Record
local function void_record(run, reason, made)
  return { facts = { { kind = "never", reason = reason } }, outputs = made, variant = run.state.variant }
end

---@param a pkgrun.Outputs
---@param b pkgrun.Outputs
---@return pkgrun.Outputs
local function joined(a, b)
  local paths, states = tables.append({}, a.paths, b.paths), tables.append({}, a.states, b.states)
  return { paths = paths, states = states, origins = a.origins .. b.origins }
end

---@param record pkgrun.Record
---@return boolean
local function holds_secret(record)
  local texts = { result = record.result, record.outputs.paths } -- all else is a digest
  for _, fact in ipairs(record.facts) do
    texts[#texts + 1] = { fact.arguments, fact.names, fact.paths }
  end
  local lines = table.concat(plain.strings(texts), "\n")
  return secrets.mask(lines) ~= lines
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param record pkgrun.Record
local function save(run, step, record)
  if secrets.any() and holds_secret(record) then
    local made = tables.merge(record.outputs, { paths = tables.map(record.outputs.paths, secrets.mask) })
    record = void_record(run, "its record would hold a secret", made)
  end
  run.state:save(step.name, record)
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param listener pkgrun.StepRecorder
---@return boolean ok
---@return any result or the failure
local function run_traced(run, step, listener)
  trace.recorder = listener
  function steps.use(other)
    return listener:use(other)
  end
  local ok, result = failure.try(run_body, run, step, listener)
  trace.recorder = nil
  workers.flush()
  return ok, result
end

---Before a step starts, so that whenever it is killed, the next run repeats it.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param records pkgrun.Record[]
local function void_records(run, step, records)
  for _, record in ipairs(records) do
    if record.is_own or record.is_blind then
      local reason = record.is_own and "its last run did not finish"
        or "it declares no outputs, and has since run with other options"
      save(run, step, tables.merge(void_record(run, reason, record.outputs), { variant = record.variant }))
    end
  end
end

---Raises if the step fails.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.Ending
function M.step(run, step)
  local ledger = outputs.ledger(run, step)
  void_records(run, step, ledger.records)
  local listener = recorder.new(run, step, ledger)
  local ok, result = run_traced(run, step, listener)
  local in_out = type(step.run) == "function" and kept.list(run, step) or nil
  local made, unmatched = ledger:collect(listener.seen, in_out or {})
  if not ok or #unmatched > 0 then
    save(run, step, void_record(run, "its last run failed", joined(made, ledger:left_over(made))))
    if ok then
      failure.raise("it did not make its output %s", table.concat(unmatched, ", "))
    end
    error(result)
  end
  ledger:remove_replaced(ledger:left_over(made), listener.seen)
  file.remove(run.state:directory("tmp", step.name))
  local list = tables.append(settle.facts(listener, made, result), in_out and { { kind = "out", paths = in_out } })
  local digest = plain.digest { result = result, paths = made.paths, states = made.states }
  save(run, step, {
    facts = list,
    outputs = made,
    variant = run.state.variant,
    result = result,
    digest = digest,
    kept = in_out and kept.label(in_out, made),
    is_blind = listener.ran_command and not (listener.unskippable or step.outputs or #made.paths > (in_out and 1 or 0)),
  })
  return { result = result, digest = digest, outputs = made }
end

return M
