-- What a run prints: in a pipe, on a terminal, under GitHub Actions and for programs.
local json = require "pkgrun.json"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("a run", function()
  local box = sandbox.each()

  local MAKES = [[
    print "loading"
    local a = step 'a "1"' { run = function() sh "echo out; echo err >&2" log.info "note" log.warn "careful" end }
    return step "b" { needs = a, run = function() fs.write("dist/x.whl", ("x"):rep(1500)) return "\255" end }
  ]]
  local FAILS = [[
    return step "s" { run = function()
      exec { "sh", "-c", "seq 30; echo 100%; exit $CODE", "it's", cwd = "a dir", env = { CODE = 3 } }
    end }
  ]]

  it("prints plain lines in a pipe, and ends with what it made", function()
    box:write("r.lua", MAKES)
    local result = recipes.run(box)
    assert.equal("loading\nout\n   made dist/x.whl  1.5 kB\n", result.stdout)
    assert.equal('    run a "1": it has not run before\nerr\nnote\nwarning: careful\n   done a "1" in T\n'
      .. "    run b: it has not run before\n   done b in T\n2 steps ran, in T\n",
      (result.stderr:gsub("[%d.]+ s\n", "T\n")))
    assert.equal("warning: careful\n", recipes.run(box, { "-q" }).stderr)
    sandbox.contains(recipes.run(box, { "-v" }).stderr, "$ /bin/sh -ec 'echo out; echo err >&2'\n")
  end)

  it("gives many files as their directory", function()
    box:write("r.lua", 'return step "s" { run = function() for i = 1, 50 do fs.write("a/b/" .. i, "x") end end }')
    assert.equal("   made a/b/  50 files, 50 B\n", recipes.run(box).stdout)
  end)

  it("lists what a step returns last, and leaves out what commands made on the way", function()
    box:write("r.lua", [[
      local compile = step "compile" { outputs = "a.o", run = { "touch", "a.o" } }
      return step "s" { needs = compile, run = function()
        for _, name in ipairs { "a.whl", "debug/1", "debug/2" } do fs.write("dist/" .. name, "x") end
        return "dist/a.whl"
      end }
    ]])
    assert.equal("   made dist/debug/  2 files, 2 B\n   made dist/a.whl  1 B\n", recipes.run(box).stdout)
  end)

  it("lists, of the steps that were not asked for, only the wheels", function()
    box:write("r.lua", [[
      local pack = step "pack" { run = function() fs.write("stage/a.so", "x") fs.write("dist/a.whl", "x") end }
      return step "test" { needs = pack, run = function() end }
    ]])
    assert.equal("   made dist/a.whl  1 B\n", recipes.run(box).stdout)
    assert.equal("  fresh dist/a.whl  1 B\n", recipes.run(box).stdout)
  end)

  it("tells a script that is not executable from one that is missing", function()
    box:write { ["sub/run.sh"] = "", ["r.lua"] = 'return step "s" { run = { "./run.sh", cwd = "sub" } }' }
    sandbox.contains(recipes.run(box).stderr, "cannot run ./run.sh: it is not an executable file")
  end)

  for script, cause in pairs {
    ["#!/bin/sh\r\ntrue\r\n"] = "its #! line ends in CRLF",
    ["#! /no/such/shell -e\n"] = "its interpreter, /no/such/shell, does not exist",
    ["true\n"] = "it does not start with a #! line",
  } do
    it("says of a script that " .. cause, function()
      box:write { ["run.sh"] = script, ["r.lua"] = 'return step "s" { run = { "./run.sh" } }' }
      box:ok "chmod +x run.sh"
      sandbox.contains(recipes.run(box).stderr, "cannot run ./run.sh: " .. cause)
    end)
  end

  it("names the slip in a command", function()
    for command, message in pairs {
      ['"ls -l"'] = "make each argument an item of the list",
      ['"ls", cwd = "r.lua"'] = "its cwd, r.lua, is not a directory",
      ['"ls", env = { "CC=clang" }'] = "env must be written as { NAME = value }",
      ['"ls", env = { CFLAGS = { "-O2", "-g" } }'] = "env: CFLAGS must be a string",
    } do
      box:write("r.lua", ('return step "s" { run = { %s } }'):format(command))
      sandbox.contains(recipes.run(box).stderr, message)
    end
  end)

  it("captures a command's output in TMPDIR", function()
    box:write { ["r.lua"] = 'return step "s" { run = function() print(sh.output "readlink /proc/$$/fd/1") end }' }
    box:ok "mkdir room"
    sandbox.contains(recipes.run(box, { env = { TMPDIR = box:path "room" } }).stdout, "/room/")
  end)

  it("shows a failed command so that it can be pasted, and keeps the log", function()
    box:write { ["r.lua"] = FAILS, ["a dir/file"] = "" }
    local stderr = recipes.run(box, { "-q" }).stderr
    sandbox.contains(stderr, 'r.lua:2: step "s" failed: sh exited with status 3\n  in ' .. box.dir)
    sandbox.contains(stderr, "  | 30\n  | 100%\n")
    assert.not_matches("| 1\n", stderr)
    assert.equal(3, box:run(stderr:match "  %$ ([^\n]+)").status)
    sandbox.contains(box:read(stderr:match "log: (%S+)"), "\n1\n2\n3\n")
  end)

  it("keeps standard output for JSON, a list or a graph", function()
    box:write("r.lua", MAKES)
    local steps, result = recipes.steps(box, { "--trace", "trace.json" })
    sandbox.contains(result.stderr, "loading\n")
    assert.same({ "ran", "\\xff" }, { steps.b.status, steps.b.result })
    local events = json.decode(box:read "trace.json").traceEvents
    assert.same({ 'a "1"', "X", "b" }, { events[2].name, events[2].ph, events[3].name })
    assert.is_true(events[2].dur > 0 and events[2].ts + events[2].dur <= events[3].ts)
    box:write("graph.dot", recipes.run(box, { "--graph" }).stdout)
    if sandbox.has "dot" then
      local drawn = box:ok "dot -Tsvg graph.dot"
      sandbox.contains(drawn, ">a &quot;1&quot;<")
      sandbox.contains(drawn, 'class="edge"')
    end
  end)

  it("loses no key of a result in JSON", function()
    box:write("r.lua", [[
      return step "s" { run = function() return { { {}, {}, nil, {}, x = 1 }, { ["a\0"] = 2 } } end }
    ]])
    local result = recipes.steps(box).s.result
    assert.same({ ["1"] = {}, ["2"] = {}, ["4"] = {}, x = 1 }, result[1])
    assert.same({ ["a\\x00"] = 2 }, result[2])
  end)

  it("marks a failure in a trace", function()
    box:write("r.lua", 'return step "s" { run = function() error "no luck" end }')
    recipes.run(box, { "--trace", "trace.json" })
    local slice = json.decode(box:read "trace.json").traceEvents[2]
    assert.same({ "s (failed)", "no luck" }, { slice.name, slice.args.error })
  end)

  it("writes a trace through a symlink, and refuses to replace a pipe before any step runs", function()
    box:write { ["r.lua"] = MAKES, ["real.json"] = "" }
    box:ok "mkfifo pipe && ln -s real.json link.json"
    assert.equal(2, recipes.run(box, { "--trace", "pipe" }).status)
    box:ok "test -p pipe && test ! -e dist"
    recipes.run(box, { "--trace", "link.json" })
    sandbox.contains(box:read "real.json", "traceEvents")
  end)

  it("groups its log under GitHub Actions, and annotates the recipe's line", function()
    box:write { ["ci/a,b.lua"] = FAILS, ["ci/a dir/file"] = "" }
    for _, jobs in ipairs { "-j1", "-j2" } do
      local variables = { GITHUB_ACTIONS = "true", GITHUB_WORKSPACE = box.dir }
      local result = box:pkgrun { "a,b.lua", jobs, cwd = "ci", env = variables }
      assert.matches("::group::s: [^\n]*\n::endgroup::\n", result.stderr)
      assert.matches('\n::error file=ci/a%%2Cb.lua,line=2,title=step "s" failed::sh exited[^\n]*%%0A  | 100%%25',
        result.stderr)
    end
  end)

  it("masks a secret in all that it prints and stores", function()
    box:write("r.lua", [[
      local token = secret(option("TOKEN", ""))
      return { step "kept" { run = function() return token end }, step "s" { run = function()
        local late = secret(os.getenv "LATE")
        print(late)
        exec { "sh", "-c", 'printf hun; printf "ter2 $0\n"; exit 1', late, token }
      end } }
    ]])
    local arguments = { "-DTOKEN=hunter2", "-v", env = { LATE = "it's-swordfish" } }
    local _, result = recipes.steps(box, arguments)
    local printed = result.output .. recipes.run(box, { "--list", arguments }).output
    sandbox.contains(printed, "| *** ***\n")
    assert.not_matches("hunter2", printed)
    assert.not_matches("swordfish", printed)
    assert.equal(1, box:run("grep -r -e hunter2 -e swordfish .pkgrun").status)
    assert.equal("its record would hold a secret", recipes.steps(box, arguments).kept.reason)
  end)

  it("holds back all of a long output in parallel, on its own streams, without keeping it in memory", function()
    box:write("r.lua", 'return step "s" { run = { "sh", "-c", "seq 9000000; echo aside >&2; echo last" } }')
    box:ok(("env time -f %%M -o peak %s r.lua -j2 > out 2> err"):format(sandbox.quote(sandbox.pkgrun)))
    box:ok "{ seq 9000000; echo last; } | cmp - out && grep -x aside err"
    assert.is_true(sandbox.sanitized or tonumber(box:read "peak") < 50000)
  end)

  it("masks a secret wherever a long line is cut", function()
    box:write("r.lua", [[
      local token = secret("<" .. ("token"):rep(200) .. ">")
      return step "s" { run = function() io.write(token:rep(4000)) end }
    ]])
    local masked = ("***"):rep(4000) .. "\n"
    assert.is_true(recipes.run(box).stdout == masked)
    assert.is_true(box:read ".pkgrun/r/logs/s.log" == masked)
  end)

  it("ends by SIGPIPE when its reader has gone", function()
    box:write("r.lua", 'return step "s" { run = { "yes" } }')
    box:ok(("{ env --default-signal=PIPE %s r.lua; echo $? > status; } | head -1"):format(
      sandbox.quote(sandbox.pkgrun)))
    assert.equal("141\n", box:read "status")
  end)
end)

describe("a terminal", function()
  local box = sandbox.each()

  -- The step ends once `script` has seen the bar, so nothing depends on how fast the machine is.
  local function record(environment)
    box:write("r.lua", [[
      return step "slow" { always = true, run = function()
        local report = require("pkgrun.output.progress").start "hashing"
        for _ = 1, 400 do
          report(5000000, 10000000)
          if sh { "sleep 0.05; grep -q MB/s typescript", check = false } == 0 then break end
        end
      end }
    ]])
    environment.TERM = "xterm"
    box:ok { "script", "-qefc", sandbox.quote(sandbox.pkgrun) .. " r.lua", "typescript", env = environment }
    return box:read "typescript"
  end

  it("has a live line with the time and a bar, in colour", function()
    local shown = record { NO_COLOR = false }
    assert.matches("running\27%[0m slow  [%d.]+ s  hashing %[======>     %] 5.0 MB/10.0 MB, [%d.]+ [kM]B/s", shown)
    assert.matches("\27%[1A\27%[J\27%[1;32m   done", shown)
  end)

  it("does not show the start of a secret on a live line", function()
    box:write("r.lua", [[
      secret "hunter2"
      return step "s" { run = function()
        sh "printf 'key: hunt'; for i in $(seq 400); do grep -q key: typescript && break; sleep 0.05; done; echo er2"
      end }
    ]])
    box:ok { "script", "-qefc", sandbox.quote(sandbox.pkgrun) .. " r.lua", "typescript", env = { TERM = "xterm" } }
    assert.matches(" s  key: ", box:read "typescript")
    assert.not_matches("hunt", box:read "typescript")
  end)

  it("leaves colour out of standard output that goes elsewhere", function()
    box:write("r.lua", 'return step "s" { run = function() fs.write("a", "x") end }')
    local line = sandbox.quote(sandbox.pkgrun) .. " r.lua > listed"
    box:ok { "script", "-qefc", line, "typescript", env = { TERM = "xterm", NO_COLOR = false } }
    sandbox.contains(box:read "typescript", "\27[1;32m   done")
    assert.equal("   made a  1 B\n", box:read "listed")
  end)

  it("has no colour under NO_COLOR", function()
    local shown = record { NO_COLOR = "1" }
    sandbox.contains(shown, "running slow")
    assert.not_matches("\27%[[%d;]*m", shown)
  end)
end)
