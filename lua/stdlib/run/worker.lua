-- The life of a forked worker: it performs one step, and tells the parent how that goes.
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local memory = require "pkgrun.base.memory"
local perform = require "pkgrun.run.perform"
local plain = require "pkgrun.base.plain"
local workers = require "pkgrun.native.workers"

local M = {}

---@param run pkgrun.Run
---@param step pkgrun.Step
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
  local ok, ending = failure.try(perform.step, run, step, ask)
  if not ok then
    ending = { failure = { message = ending.message, where = ending.where, from_command = ending.from_command } }
  end
  run.state.cache:sync()
  send { kind = "ending", ending = ending }
end

---Never returns: whatever goes wrong, a worker must not go on into its parent's loop.
---@param run pkgrun.Run
---@param channel table the native workers, as this process inherited them
---@param step pkgrun.Step
function M.main(run, channel, step)
  memory.put_off_collecting()
  local ok, problem = failure.try(work, run, step, function(message)
    return channel:send(("s4"):pack(plain.encode(message)))
  end)
  if not ok then
    pcall(io.stderr.write, io.stderr, problem.message, "\n")
  end
  workers.exit(ok and 0 or 1)
end

return M
