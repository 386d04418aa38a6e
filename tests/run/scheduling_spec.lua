-- Real processes: parallel steps, failures, two runs at once, and signals. Pipes synchronise them, not sleeps.
local host = require "pkgrun.host"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("steps", function()
  local box = sandbox.each()

  it("run side by side with -j, and their output does not interleave", function()
    box:ok "mkfifo ping pong"
    box:write("r.lua", [[
      return {
        step "a" { run = { "sh", "-c", "echo a1; : > ping; cat pong; echo a2", timeout = 20 } },
        step "b" { run = { "sh", "-c", "cat ping; echo b1; : > pong; echo b2", timeout = 20 } },
      }
    ]])
    local result = recipes.run(box, { "-j2" })
    assert.equal(0, result.status, result.output)
    sandbox.contains(result.stdout, "a1\na2\n")
    sandbox.contains(result.stdout, "b1\nb2\n")
  end)

  it("do not overlap under one lock, or beside a console step, which alone has the input", function()
    box:write("r.lua", [[
      local all = {}
      local line = "mkdir busy; cat >> read; rmdir busy"
      for i = 1, 6 do
        all[i] = step("s" .. i) { lock = i ~= 3 and "tree", console = i == 3, run = { "sh", "-ec", line } }
      end
      return all
    ]])
    box:ok("echo typed | " .. sandbox.quote(sandbox.pkgrun) .. " r.lua -j6")
    assert.equal("typed\n", box:read "read")
  end)

  it("stop at a failure, or with -k skip only what needs it", function()
    box:write("r.lua", [[
      local bad = step "bad" { run = { "false" } }
      return { step "after" { needs = bad, run = { "true" } }, step "free" { run = { "true" } } }
    ]])
    local steps, result = recipes.steps(box)
    assert.same({ "failed", "skipped", "skipped", 1 },
      { steps.bad.status, steps.after.status, steps.free.status, result.status })
    steps, result = recipes.steps(box, { "-k" })
    assert.same({ "skipped", "ran", 1 }, { steps.after.status, steps.free.status, result.status })
  end)

  it("fail if they write one file side by side", function()
    box:write("r.lua", [[
      local function write() fs.write("same", "") end
      return { step "a" { run = write }, step "b" { run = write } }
    ]])
    assert.matches("same .* step", recipes.run(box, { "-j2" }).stderr)
  end)

  it("fail with a message when descriptors run out, and run with the standard streams closed", function()
    box:write("r.lua", 'local all = {} for i = 1, 20 do all[i] = step("s" .. i) { run = { "echo" } } end return all')
    local pkgrun = sandbox.quote(sandbox.pkgrun)
    local EMFILE = { glibc = "Too many open files", musl = "No file descriptors available" }
    sandbox.contains(box:run("ulimit -n 32; " .. pkgrun .. " r.lua -j20").stderr, EMFILE[host.libc.name])
    box:ok(pkgrun .. " r.lua <&- >&- 2>&-")
    assert.matches("^%d+\n$", box:read ".pkgrun/r/lock")
  end)

  it("end with their process, though a daemon holds their output open", function()
    box:ok "mkfifo gate"
    box:write("r.lua", 'return step "s" { run = { "sh", "-c", "cat gate & echo $! > pid" } }')
    assert.equal(0, recipes.run(box).status)
    assert.is_true(recipes.is_alive(box, "pid"))
    assert.equal(0, recipes.run(box, { "--clean" }).status, "the daemon must not hold the lock")
    box:write("gate", "")
  end)

  it("do not get the late output of an earlier step's daemon", function()
    box:ok "mkfifo gate said"
    box:write("r.lua", [[
      local first = step "first" { run = { "sh", "-c", "(trap '' PIPE; cat gate; echo late; : > said) &" } }
      return step "second" { needs = first, run = { "sh", "-c", ": > gate; cat said; echo own" } }
    ]])
    assert.equal("own\n", recipes.run(box).stdout)
  end)
end)

describe("os.execute", function()
  local box = sandbox.each()

  it("answers as Lua's does", function()
    box:write("r.lua", [[
      for _, line in ipairs { "true", "exit 3", "kill -9 $$" } do print(os.execute(line)) end
      print(os.execute())
      return step "s" {}
    ]])
    assert.equal("true\texit\t0\nnil\texit\t3\nnil\tsignal\t9\ntrue\n", recipes.run(box).stdout)
  end)

  it("does not let an interrupted step pass for finished", function()
    box:ok "mkfifo gate"
    box:write("r.lua", 'return step "s" { inputs = {}, run = function() os.execute "echo ready; exec cat gate" end }')
    local run = recipes.start(box):await "ready"
    run:signal("INT", true)
    assert.equal("signal 2", run:wait())
    assert.equal("stale", recipes.steps(box, { "-n" }).s.status)
  end)
end)

describe("a second run", function()
  local box = sandbox.each()

  it("waits for the first, says for whom, and finds the step fresh", function()
    box:ok "mkfifo gate"
    box:write("r.lua", 'return step "s" { inputs = {}, run = { "sh", "-c", "echo ready; cat gate" } }')
    local first = recipes.start(box):await "ready"
    local second = recipes.start(box):await(("waiting for another run of this recipe (process %d)"):format(first.pid))
    box:write("gate", "")
    assert.same({ "exit 0", "exit 0" }, { first:wait(), second:wait() })
    sandbox.contains(second.output, "1 step fresh")
  end)

  it("is refused if the first started it", function()
    box:write("r.lua", ('return step "s" { run = { %q, "r.lua" } }'):format(sandbox.pkgrun))
    sandbox.contains(recipes.run(box).stderr, "would never end")
  end)
end)

describe("a signal", function()
  local box = sandbox.each()

  -- One background job, which ignores SIGINT, and one orphan in a session of its own.
  local FAMILY = [[
    return step "s" { inputs = {}, run = function()
      if not fs.exists "job" then
        sh "sleep 60 & echo $! > job; (setsid sleep 60 & echo $! > orphan); echo ready; sleep 60"
      end
    end }
  ]]

  for name, number in pairs { INT = 2, TERM = 15 } do
    it("SIG" .. name .. " stops every descendant, and ends pkgrun", function()
      if sandbox.emulated then
        return pending "qemu-user does not let a process adopt orphans"
      end
      box:write("r.lua", FAMILY)
      local run = recipes.start(box):await "ready"
      run:signal(name)
      assert.equal("signal " .. number, run:wait())
      sandbox.contains(run.output, "1 step stopped")
      assert.same({ false, false }, { recipes.is_alive(box, "job"), recipes.is_alive(box, "orphan") })
      assert.equal("ran", recipes.steps(box).s.status)
    end)
  end

  it("lets a command clean up, and does not take its exit for a success", function()
    box:write("r.lua", [[
      local line = "trap 'echo cleaning up; exit 0' TERM; echo ready; while :; do sleep 1; done"
      return step "s" { inputs = {}, run = { "sh", "-c", line } }
    ]])
    local run = recipes.start(box):await "ready"
    run:signal "TERM"
    assert.equal("signal 15", run:await("cleaning up"):wait())
    assert.equal("stale", recipes.steps(box, { "-n" }).s.status)
  end)

  it("kills at the second time", function()
    box:write("r.lua", [[
      return step "s" { run = { "sh", "-c", "trap '' INT TERM; echo $$ > pid; echo ready; sleep 60" } }
    ]])
    local run = recipes.start(box):await "ready"
    run:signal "INT"
    run:await "interrupted"
    assert.is_true(recipes.is_alive(box, "pid"))
    run:signal "TERM"
    assert.equal("signal 2", run:wait())
    assert.is_false(recipes.is_alive(box, "pid"))
  end)

  it("stops a command of the top level", function()
    box:write("r.lua", 'sh "echo $$ > pid; echo ready; exec sleep 60"')
    local run = recipes.start(box):await "ready"
    run:signal "TERM"
    assert.equal("signal 15", run:wait())
    assert.is_false(recipes.is_alive(box, "pid"))
  end)

  it("SIGKILL of pkgrun alone leaves no command running into the next run", function()
    box:write("r.lua", [[
      return step "s" { run = { "sh", "-c", "[ -e pid ] || { echo $$ > pid; echo ready; sleep 60; }" } }
    ]])
    local run = recipes.start(box):await "ready"
    run:signal "KILL"
    assert.equal("signal 9", run:wait())
    assert.equal(0, recipes.run(box).status)
    assert.is_false(recipes.is_alive(box, "pid"))
  end)
end)
