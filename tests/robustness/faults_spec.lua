-- Every command that writes, under every fault that support/fault_shim.c can inject. See spec/robustness.md.
local faults = require "support.faults"
local file = require "pkgrun.native.file"
local host = require "pkgrun.host"
local sandbox = require "support.sandbox"

local WHEEL = "demo-1.0-py3-none-linux_" .. sandbox.arch .. ".whl"

local RECIPE = [[
local notes = step "notes" { inputs = "tree/demo/data.txt", outputs = "out/notes", run = function(ctx)
  fs.write(ctx.tmp .. "/half", "notes")
  fs.copy { ctx.tmp .. "/half", as = "out/notes" }
end }
local command = step "command" { inputs = {}, run = { "true" } }
return rule.wheel "wheel" {
  needs = { notes, command }, name = "demo", version = "1.0", python_tag = "py3", abi_tag = "none",
  strip = true, repair = { sbom = false }, into = "out",
  files = { { "tree/demo/*", "out/notes", into = "demo" } },
}
]]

-- With `earlier`, an older source is built first, so that there is a result to damage.
-- `in_place` is copied to `source`.
local SCENARIOS = {
  { command = { "r.lua" }, source = "tree/demo/data.txt", earlier = true },
  { command = { "pack", "tree", "-d", "out" }, source = "tree/demo/data.txt", earlier = true },
  { command = { "repair", WHEEL, "--no-sbom", "-w", "out" }, source = "sys/libanswer.so.1" },
  { command = { "unpack", WHEEL, "-d", "out" }, source = WHEEL },
  { command = { "tags", "--build", "1", "out/" .. WHEEL }, source = "out/" .. WHEEL, in_place = WHEEL },
  { command = { "elf", "--set-rpath", ("/long"):rep(40), "out/libuse.so" }, source = "out/libuse.so",
    in_place = "tree/demo/libuse.so" },
  { command = { "strip", "--debug-into", "out/debug", "out/libuse.so" }, source = "out/libuse.so",
    in_place = "tree/demo/libuse.so" },
}

local FAULTS = { "allocation", "lua_allocation", "memory", "descriptor", "full", "read_only", "kill", "pipe",
  "vanish", "shrink", "change" }

-- No run can get past these, so one that does shows that the shim has missed.
local FATAL = { full = true, read_only = true, kill = true }

describe("faults", function()
  local box, shim, inputs

  lazy_setup(function()
    box = sandbox.new()
    shim = faults.compile_shim(box)
    local answer = box:cc("sys/libanswer.so.1", "int answer(void) { return 42; }", "-Wl,-soname,libanswer.so.1")
    box:cc("tree/demo/libuse.so", "int answer(void); int use(void) { return answer(); }", "-g", answer,
      "-Wl,-rpath," .. box:path "sys")
    box:write {
      ["r.lua"] = RECIPE,
      ["tree/demo/data.txt"] = ("a line of data\n"):rep(20000),
      ["tree/demo-1.0.dist-info/METADATA"] = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n",
      ["tree/demo-1.0.dist-info/WHEEL"] = ("Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: %s\n"):format(
        WHEEL:match "py3.*%f[.]"),
    }
    box:ok { sandbox.pkgrun, "pack", "tree" }
    inputs = {}
    for _, name in ipairs(box:files()) do
      inputs[name] = box:read(name)
    end
  end)

  lazy_teardown(function()
    box:close()
  end)

  local function prepare(scenario)
    file.remove(box.dir)
    box:write(inputs)
    if scenario.earlier then
      box:write(scenario.source, "older")
      box:ok { sandbox.pkgrun, scenario.command }
      box:write(inputs)
    elseif scenario.in_place then
      box:write(scenario.source, inputs[scenario.in_place])
    end
    return faults.trial(box, shim, { command = scenario.command, source = scenario.source, output = "out" })
  end

  for _, scenario in ipairs(SCENARIOS) do
    describe("in pkgrun " .. scenario.command[1], function()
      local trial

      lazy_setup(function()
        trial = prepare(scenario)
      end)

      for _, fault in ipairs(FAULTS) do
        it("lose nothing: " .. fault, function()
          local problems, noticed = trial:sweep(fault)
          assert(problems == "", problems)
          assert(noticed > 0 or not FATAL[fault], "no run noticed")
        end)
      end

      it("lose nothing: kill, where every file needs a name", function()
        assert.equal("", (trial:sweep("kill", { nfs = true })))
      end)
    end)
  end

  it("leave no draft in a later wheel, and spare the draft of a run that is still going", function()
    local trial = prepare(SCENARIOS[2])
    trial.nfs = true
    trial:run("kill", 2)
    local draft = box:files("out")[1]
    assert.matches("^%.pkgrun%-", draft)
    box:write("tree/demo/" .. draft, "")
    box:ok { "flock", "out/" .. draft, sandbox.pkgrun, trial.command }
    assert.same({ draft, WHEEL }, box:files "out")
    assert(trial.after["out/" .. WHEEL] == box:read("out/" .. WHEEL))
  end)

  it("of the real kind give a message: a full standard output, and a low limit on descriptors", function()
    if sandbox.emulated then
      return pending "the script that starts the emulator needs more descriptors"
    end
    for _, scenario in ipairs(SCENARIOS) do
      local command = prepare(scenario).command
      local function under(setup)
        return box:run { "sh", "-c", setup .. '; exec "$@"', "sh", sandbox.pkgrun, command }
      end
      local starved = under "ulimit -n 4"
      local cause = host.libc.name == "musl" and "No file descriptors available" or "Too many open files"
      assert(starved.status == 0 or starved.stderr:find(cause), starved.output)
      local prints = under(":").stdout ~= ""
      assert.equal(prints, under("exec >/dev/full").stderr:find "cannot write to standard output" ~= nil)
    end
  end)
end)
