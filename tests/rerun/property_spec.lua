-- Random histories of random projects. After each action the wheels are those of a clean build, the user has lost no
-- file, and no step has run without a reason. support/history/ has the generator, the models and the checks.
-- Every third history shares a cache with checkouts at other paths.
--
-- PKGRUN_SEEDS=7 or 1-250 chooses the seeds, PKGRUN_ROUNDS the length of a history, and PKGRUN_PROGRAM the pkgrun.
local actions = require "support.history.actions"
local checks = require "support.history.checks"
local faults = require "support.faults"
local kills = require "support.history.kills"
local random = require "support.history.random"
local sandbox = require "support.sandbox"
local worlds = require "support.history.world"

local SEEDS = os.getenv "PKGRUN_SEEDS" or sandbox.sanitized and "3" or "1-4"
local ROUNDS = tonumber(os.getenv "PKGRUN_ROUNDS" or 20)
local PROGRAM = os.getenv "PKGRUN_PROGRAM" or sandbox.pkgrun

-- Mostly one action at a time, since a step that reruns for one would hide the miss of another.
local function play_round(world, habits, kill_rate)
  repeat
    random.pick(habits)(world)
  until random.chance(0.75)
  while random.chance(kill_rate) do
    kills.kill(world)
    for _ = 1, random.pick { 0, 1, 1, 2 } do
      random.pick(habits)(world)
    end
  end
  local wheel = random.pick(world.project.wheels)
  checks.build(world, {
    targets = random.chance(0.15) and wheel or "", jobs = random.up_to(3), is_forced = random.chance(0.03),
  })
end

describe("a random history #slow", function()
  local box, tools, shim = sandbox.each(), nil, nil

  setup(function()
    tools = sandbox.new()
    shim = faults.compile_shim(tools)
  end)

  teardown(function()
    tools:close()
  end)

  for seed = tonumber(SEEDS:match "^%d+"), tonumber(SEEDS:match "%d+$") do
    it("loses no file, ships nothing stale and reruns no more than it must, with seed " .. seed, function()
      random.seed(seed)
      local world = worlds.new(box, PROGRAM, shim)
      local habits, kill_rate = actions.habits(), random.pick { 0, 0.2, 0.4 }
      world.cache = seed % 3 == 0 and not os.getenv "PKGRUN_PROGRAM" and box:path "cache" or nil
      actions.start(world)
      for _ = 1, ROUNDS do
        play_round(world, habits, kill_rate)
      end
      assert(not world.cache or world.cached_steps > 0, "nothing came from the cache")
    end)
  end
end)
