-- The life of a forked worker: it performs the steps that it is given, and tells the parent how they go.
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local perform = require "pkgrun.run.perform"
local plain = require "pkgrun.base.plain"
local workers = require "pkgrun.native.workers"

local M = {}

---Catches up with the steps that have finished since this process last heard.
---@param run pkgrun.Run
---@param answer string
---@return pkgrun.Step? next nil if there is no more to do
local function take_next(run, answer)
  local assignment = answer ~= "" and plain.decode(answer) or nil
  for _, finished in ipairs(assignment and assignment.finished or {}) do
    local outcome = run.outcomes[finished.name]
    outcome.digest, outcome.outputs, outcome.result = finished.digest, finished.outputs, finished.result
    run:claim_outputs(outcome)
  end
  return assignment and run.graph.steps[assignment.step]
end

---@param run pkgrun.Run
---@param step pkgrun.Step?
---@param send fun(message: pkgrun.Message): string
local function work(run, step, send)
  local function show_meter(meter)
    send { kind = "progress", meter = meter }
  end
  local _ <close> = context.enter { send = send, show_meter = show_meter }
  local function ask(request, argument)
    local reply = plain.decode(send { kind = "request", request = request, argument = argument })
    if reply.problem then
      failure.raise("%s", reply.problem)
    end
    return reply.answer
  end
  while step do
    local ok, ending = failure.try(perform.step, run, step, ask)
    if not ok then
      ending = { failure = { message = ending.message, where = ending.where, from_command = ending.from_command } }
    end
    run.state.cache:sync()
    step = take_next(run, send { kind = "ending", ending = ending })
  end
end

---Whether a step leaves its worker as it found it, and so may share one with others of its kind.
---@param step pkgrun.Step
---@return boolean
function M.is_reusable(step)
  return type(step.run) == "table" and not step.console
end

---Never returns: whatever goes wrong, a worker must not go on into its parent's loop.
---@param run pkgrun.Run
---@param channel table the native workers, as this process inherited them
---@param step pkgrun.Step
function M.main(run, channel, step)
  local ok, problem = failure.try(work, run, step, function(message)
    return channel:send(("s4"):pack(plain.encode(message)))
  end)
  if not ok then
    pcall(io.stderr.write, io.stderr, problem.message, "\n")
  end
  workers.exit(ok and 0 or 1)
end

return M
