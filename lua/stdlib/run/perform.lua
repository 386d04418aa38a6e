-- Runs one step under a recorder, and saves its record. Only a worker does this.
local context = require "pkgrun.base.context"
local depfile = require "pkgrun.rerun.depfile"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local freshness = require "pkgrun.rerun.freshness"
local out_dir = require "pkgrun.ledger.out_dir"
local outputs = require "pkgrun.state.outputs"
local plain = require "pkgrun.base.plain"
local recorder = require "pkgrun.rerun.recorder"
local recording = require "pkgrun.rerun.recording"
local secrets = require "pkgrun.output.secrets"
local stamps = require "pkgrun.sys.stamp"
local sharing = require "pkgrun.run.sharing"
local states = require "pkgrun.state.directory"
local step_outputs = require "pkgrun.rerun.step_outputs"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local workers = require "pkgrun.native.workers"

local M = {}

---@class pkgrun.Ending
---@field result? any
---@field digest? string of the result and the outputs
---@field outputs? pkgrun.Outputs
---@field contents? pkgrun.WheelContents of the wheel that it was about to write
---@field is_cached? boolean
---@field failure? { message: string, where?: string, from_command?: boolean }

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.Context
local function make_context(run, step)
  local out, tmp = run.state:directory("out", step.id), run.state:directory("tmp", step.id)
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
---@param hit? pkgrun.CacheHit
---@return any result
local function run_body(run, step, listener, hit)
  if hit then
    listener.outputs.is_restored = true
    listener:begin()
    require("pkgrun.cache.restore").place(hit.entry, hit.paths)
    return hit.entry.record.result
  end
  listener:begin()
  local started, result = step.depfile and stamps.now(run.state.dir), nil
  if type(step.run) == "table" then
    exec(step.run --[[@as pkgrun.Command]])
  else
    result = plain.decode(plain.encode((step.run(make_context(run, step))), "a step's result"))
  end
  if started then
    depfile.read(listener, started)
  end
  return result
end

---@param record pkgrun.Record
---@return boolean
local function holds_secret(record)
  local texts = { result = record.result, record.outputs.paths } -- all else is a digest
  for _, fact in ipairs(record.facts) do
    texts[#texts + 1] = { fact.arguments, fact.names, fact.sources, fact.paths, fact.offered }
  end
  local lines = table.concat(plain.strings(texts), "\n")
  return secrets.mask(lines) ~= lines
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param record pkgrun.Record
---@return boolean # false if only a void one could be saved
local function save(run, step, record)
  local is_secret = secrets.any() and holds_secret(record)
  if is_secret then
    local made = tables.merge(record.outputs, { paths = tables.map(record.outputs.paths, secrets.mask) })
    record = states.void_record("its record would hold a secret", made, record.variant)
  end
  run.state:save(step.id, record)
  return not is_secret
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param listener pkgrun.StepRecorder
---@param hit? pkgrun.CacheHit
---@return boolean ok
---@return any result or the failure
local function run_traced(run, step, listener, hit)
  local _ <close> = context.enter {
    recorder = listener,
    state_dir = run.state.dir,
    tmp_dir = run.state:directory("tmp", step.id),
    builds_dir = run.state:directory("builds", step.id),
    is_named = run.named[step],
    is_forced = run.settings.force,
    lists_wheel = run.listing[step],
  }
  local ok, result = failure.try(run_body, run, step, listener, hit)
  workers.flush()
  return ok, result
end

---Before a step starts, so that whenever it is killed, the next run repeats it.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param listener pkgrun.StepRecorder
---@return pkgrun.Record? # the one for these options, as it was
local function void_records(run, step, listener)
  local own
  for record in run.state:records(step.id) do
    if record.is_own then
      own, listener.unsteady = record, freshness.unsteady_files(record)
    end
    if record.is_own or record.is_blind then
      local reason = record.is_own and "its last run did not finish"
        or "it declares no outputs, and has since run with other options"
      save(run, step, states.void_record(reason, record.outputs, record.variant))
    end
  end
  return own
end

---Tells the parent what the step has written. After a success, the parent clears away what it no longer writes.
---@param listener pkgrun.StepRecorder
---@param made pkgrun.Outputs
---@param declared string[]
---@param succeeded boolean
local function commit(listener, made, declared, succeeded)
  local request = { declared = declared, states = {}, ran_command = listener.ran_command, read = {} }
  for name, found, origin in outputs.each(made) do
    if origin ~= outputs.KEPT then
      request.states[name] = found
    end
  end
  for name in pairs(listener.outputs.earlier.written) do
    request.read[name] = listener.outputs.consulted[name]
  end
  request.replaced = listener.outputs:replaced(declared)
  request.lost_input = declared[1] and listener:has_lost_input()
  request.is_restored = listener.outputs.is_restored
  request.outputs = succeeded and made.paths or nil
  listener:removed(listener.outputs.ask("commit", request))
end

---Raises if the step fails.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param ask pkgrun.Asker
---@return pkgrun.Ending
function M.step(run, step, ask)
  local listener = recorder.new(run, step, step_outputs.new(run, step, ask))
  local earlier = void_records(run, step, listener)
  out_dir.put_away(run.ledger, step.id)
  out_dir.empty(run.ledger, step.id, "tmp")
  local hit = sharing.look_up(listener)
  local ok, result = run_traced(run, step, listener, hit)
  local in_out = type(step.run) == "function" and out_dir.list(run.state, step.id) or nil
  local made, declared, unmatched = listener.outputs:collect(in_out or {})
  commit(listener, made, declared, ok and #unmatched == 0)
  if not ok and result.contents then
    -- The wheel is as it was, so the earlier record may well hold again.
    local void = states.void_record("its last run only listed its wheel", made, run.state.variant)
    save(run, step, earlier and not earlier.is_blind and earlier or void)
    return { contents = result.contents }
  elseif not ok or #unmatched > 0 then
    save(run, step, states.void_record("its last run failed", made, run.state.variant))
    if ok then
      failure.raise("it did not make its output %s", table.concat(unmatched, ", "))
    end
    error(result)
  end
  local tmp = run.state:directory("tmp", step.id)
  if file.lstat(tmp) then
    out_dir.clear(run.state, step.id, tmp, ask "precious_in_tmp")
  end
  local facts = hit and hit.entry.record.facts or recording.facts(listener, made, result)
  local digest = run.state:digest { result = result, paths = made.paths, states = made.states }
  local record = {
    facts = tables.append({}, facts, in_out and { { kind = "out", paths = in_out } }),
    outputs = made,
    variant = run.state.variant,
    result = result,
    digest = digest,
    kept = in_out and out_dir.label(in_out, made),
    is_blind = listener.ran_command and not (listener.unskippable or step.outputs or #made.paths > (in_out and 1 or 0)),
  }
  if save(run, step, record) and not hit then
    sharing.offer(listener, tables.merge(record, { facts = facts }))
  end
  return { result = result, digest = digest, outputs = made, is_cached = hit ~= nil }
end

return M
