-- Runs that end by a signal, at one of pkgrun's own writes or in the middle of a command.
local checks = require "support.history.checks"
local random = require "support.history.random"
local sandbox = require "support.sandbox"
local tree = require "support.history.tree"
local user = require "support.history.user"

local M = {}

local SIGNALS = { INT = 2, KILL = 9, TERM = 15 }
local WRITES_FOR_A_STEP = 20
local LOCK = ".pkgrun/r/lock"

-- pkgrun leads a process group of its own, whose number is $leader. Its workers hold the lock until they have gone.
local SCRIPT = [[
sh -c 'export leader=$$; exec setsid env --default-signal=INT,TERM "$@"' sh %s %s; status=$?
[ ! -e %s ] || flock %s true
exit $status]]

local function at_write(world, signal, sign, stale)
  local at, counter = random.up_to(WRITES_FOR_A_STEP * (#stale + 1)), world.box:path "counter"
  world.box:write(counter, ("l"):pack(0))
  return ("at write %d"):format(at), {
    world.shim, "ASAN_OPTIONS=" .. os.getenv "ASAN_OPTIONS" .. ":verify_asan_link_order=0",
    "FAULT=signal", "FAULT_AT=" .. at, "FAULT_COUNTER=" .. counter, "FAULT_SIGNAL=" .. sign .. SIGNALS[signal],
  }
end

local function in_command(signal, sign, step)
  return "in the command of " .. step.name,
    { ("midway_%s=kill -%s %s$leader; exec sleep 60"):format(step.slot, signal, sign) }
end

local function run(world, settings, flags)
  for i, setting in ipairs(settings) do
    settings[i] = sandbox.quote(setting)
  end
  local script = SCRIPT:format(table.concat(settings, " "), world:command(flags), LOCK, LOCK)
  return world.box:run { "sh", "-c", script, cwd = world.directory, env = { MOOD = world.options.MOOD } }
end

local function forget_unfinished(world, steps, forecast, before)
  for _, step in ipairs(world.project.steps) do
    local described = steps[step.slot]
    if described and forecast[described.name].status == "fresh" then
      world.freshness:keep_in_place(step.slot, before)
    else
      world.freshness:forget(step.slot)
    end
  end
end

function M.kill(world)
  local flags = ("-j%d%s"):format(random.up_to(3), random.chance(0.2) and " -B" or "")
  local forecast = checks.dry_run(world, flags)
  local steps, stale, commands = checks.steps_of(world, forecast), {}, {}
  for _, step in ipairs(steps) do
    if forecast[step.name].status == "stale" then
      table.insert(stale, step)
      if step.kind.fields:find "MIDWAY" then
        table.insert(commands, step)
      end
    end
  end
  local signal, sign = random.pick { "KILL", "KILL", "TERM", "INT" }, random.pick { "", "-" }
  local where, settings = at_write(world, signal, sign, stale)
  local victim = random.pick(commands)
  if random.chance(0.5) and victim then
    where, settings = in_command(signal, sign, victim)
  end

  local before = tree.read_exactly(world.directory)
  forget_unfinished(world, steps, forecast, world:disk())
  local result = run(world, settings, flags)
  world:note("pkgrun %s %s, with SIG%s to its %s %s: status %d", world:variant(), flags, signal,
    sign == "-" and "group" or "process", where, result.status)
  local is_expected = result.status == 0 or result.status == 128 + SIGNALS[signal]
  if not is_expected or result.output:find "internal error" or result.output:find "Sanitizer" then
    world:report("the signalled run broke:\n" .. result.output)
  end
  if signal == "KILL" and result.status ~= 0 then
    world.user.is_after_kill = true
    world.user:doubt(tree.differences(before, tree.read_exactly(world.directory)))
  end
  world:report(world.user:review(world:disk(), function(name)
    return tree.is_below(name, user.OUTPUTS)
  end))
end

return M
