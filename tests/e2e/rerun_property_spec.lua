-- After any edits, option changes and kills, a run leaves all that a clean build makes, byte for byte.
-- PKGRUN_SEEDS=N tries more projects.
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

local STEPS, ROUNDS = 7, 18
local SEEDS = tonumber(os.getenv "PKGRUN_SEEDS") or (sandbox.sanitized and 1 or 2)

local PRELUDE = [[
local helper = require "helper"
local flavour, level = option("FLAVOUR", "a"), option("LEVEL", 1)
local function read(name)
  return fs.exists(name) and fs.read(name) or "-"
end
]]

-- Each kind of step depends on other things, writes in another way, and leaves out/N for later steps.
local KINDS = {
  [[inputs = { "src/$D/*", optional = true }, outputs = "out/$N",
    run = { "sh", "-c", "echo $SALT > out/$N; tail -v $NEEDED src/$D/* | cksum >> out/$N 2>&1" }]],
  [[outputs = "out/$N", run = { "sh", "-c", "ls src/$D > out/$N; cat /dev/null $NEEDED >> out/$N" }]],
  [[run = function()
      local parts = { $SALT, helper.stamp() }
      for _, name in ipairs(fs.glob { "src/$D/*", optional = true }) do parts[#parts + 1] = name .. fs.read(name) end
      for name in ("$NEEDED"):gmatch "%S+" do parts[#parts + 1] = fs.read(name) end
      fs.write("out/$N", table.concat(parts, ","))
      fs.copy { "src/$D/*", into = "copies/$N", optional = true }
    end]],
  [[run = function()
      local file = io.open("src/$D/1")
      fs.mkdir "out"
      io.open("out/$N", "w"):write($SALT, level, os.getenv "MOOD" or "", file and file:read "a" or "")
    end]],
  [[run = function(ctx)
      local text = read "src/$D/2" .. require("late")() .. $SALT
      for name in ("$NEEDED"):gmatch "%S+" do text = text .. fs.read(name) end
      fs.write(ctx.out .. "/kept", text)
      fs.copy { "kept", from = ctx.out, as = "out/$N" }
      fs.write(("dist/$N-%s-%d"):format(flavour, #text), text)
    end]],
}

local function pick(list)
  return list[math.random(#list)]
end

local function random_step(number, kind)
  local needs = {}
  for earlier = 1, number - 1 do
    needs[#needs + 1] = math.random(4) == 1 and earlier or nil
  end
  return { kind = kind or pick(KINDS), N = number, D = math.random(2), SALT = math.random(99), needs = needs }
end

local function write_recipe(box, steps)
  local lines = { ("\n"):rep(math.random(3)) .. PRELUDE, "return {" }
  for _, step in ipairs(steps) do
    local numbers = table.concat(step.needs, " ")
    step.NEEDED = numbers:gsub("%d+", "out/%0")
    local body = step.kind:gsub("%$(%u+)", step)
    lines[#lines + 1] = ('step "s%d" { needs = { %s }, %s },'):format(step.N, numbers:gsub("%d+", '"s%0",'), body)
  end
  box:write("r.lua", table.concat(lines, "\n") .. "\n}")
end

local function random_source()
  return ("src/%d/%d"):format(math.random(2), math.random(2))
end

local function command_line(project)
  return ("-DFLAVOUR=%s -DLEVEL=%d -j%d"):format(project.flavour, project.level, math.random(3))
end

local CHANGES = {
  function(box)
    box:write(random_source(), ("x"):rep(math.random(3)) .. math.random(9))
  end,
  function(box) -- the same size and mtime
    box:ok(("f=%s; [ ! -e $f ] || { cp -p $f t; tr 0-9x 1-90y < t > $f; touch -r t $f; rm t; }"):format(
      random_source()))
  end,
  function(box)
    box:run { "sh", "-c", pick { "rm $0", "chmod +x $0", "chmod -x $0", "touch $0" }, random_source() }
  end,
  function(box)
    local damage = pick { "rm -r dist", "rm -r copies", "echo damage >> out/$0", "rm out/$0", "rm -r .pkgrun/r/out",
      "truncate -c -s 99 .pkgrun/r/records/s$0@*" }
    box:run { "sh", "-c", damage, math.random(STEPS) }
  end,
  function(box)
    box:write("helper.lua", ("return { stamp = function() return %d end }"):format(math.random(3)))
    box:write("late.lua", ("return function() return %d end"):format(math.random(2)))
  end,
  function(box, project)
    local number = math.random(STEPS)
    project.steps[number] = random_step(number)
    write_recipe(box, project.steps)
  end,
  function(_, project)
    project.flavour, project.level = pick { "a", "b" }, math.random(2)
  end,
  function(_, project)
    project.mood = pick { "calm", "wild", false }
  end,
  function(box, project) -- a kill some way into a run
    local run = recipes.start(box, command_line(project) .. pick { " -v", " -v -B" })
    for _ = 1, math.random(2 * STEPS) do
      run.pipe:read "l"
    end
    run:signal(pick { "KILL", "KILL", "TERM", "INT" }, pick { true, false })
    run:wait()
  end,
}

local function build(box, project, directory)
  local line = ("%s %s/r.lua %s"):format(sandbox.quote(sandbox.pkgrun), directory, command_line(project))
  box:ok { "sh", "-c", line, env = { MOOD = project.mood } }
  -- One line for each file that was made: its checksum, path and mode.
  local listing = "find out dist copies -type f -printf '%m ' -exec cksum {} \\; 2>/dev/null | sort"
  return box:ok { "sh", "-c", listing, cwd = directory }
end

describe("a random history", function()
  local box = sandbox.each()

  for seed = 1, SEEDS do
    it("ends each time in what a clean build makes, with seed " .. seed, function()
      math.randomseed(seed)
      local project = { steps = {}, flavour = "a", level = 1, mood = false }
      for number = 1, STEPS do
        project.steps[number] = random_step(number, KINDS[number]) -- at least one of each kind
      end
      write_recipe(box, project.steps)
      box:write { ["src/1/1"] = "1", ["src/1/2"] = "2", ["src/2/1"] = "3", ["src/2/2"] = "4" }
      CHANGES[5](box)
      for round = 1, ROUNDS do
        -- Few changes at a time, and often just an edit: a step that reruns for one would hide a miss of another.
        for _ = 1, round % 2 == 0 and math.random(2) or 0 do
          pick(CHANGES)(box, project)
        end
        CHANGES[round % 2 == 0 and (round // 2) % #CHANGES + 1 or math.random(2)](box, project)
        local incremental = build(box, project, ".")
        box:ok "rm -rf ../clean && mkdir ../clean && cp -a src *.lua ../clean"
        local clean, count = build(box, project, "../clean"), 0
        for line in clean:gmatch "[^\n]+\n" do
          count = count + 1
          assert(incremental:find(line, 1, true), ("round %d lacks %s%s"):format(round, line, box:read "r.lua"))
        end
        assert.is_true(count >= STEPS)
      end
    end)
  end
end)
