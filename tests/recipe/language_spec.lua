-- The recipe language: options, steps, rules and the messages for mistakes.
local json = require "pkgrun.json"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("options", function()
  local box = sandbox.each()

  before_each(function()
    box:write("r.lua", [[
      local values = {
        text = option("TEXT", "default", "some text"),
        flag = option("FLAG", false),
        count = option("COUNT", 1),
        list = option("LIST", { "a" }),
        paths = option("PATHS", nil, { type = "list", separator = ":", env = "SEARCH" }),
        mode = option.choice("MODE", { "install", "wheel" }),
        variant = { option.one_of { CUDA = "gpu", NPU = "npu" } },
      }
      return step "s" { help = "the step", run = function() return values end }
    ]])
  end)

  local function values(arguments)
    return recipes.steps(box, arguments).s.result
  end

  it("take -D over the environment over the default", function()
    assert.same({ text = "default", flag = false, count = 1, list = { "a" }, mode = "install", variant = {} },
      values { env = { TEXT = "" } })
    assert.same({ text = "a=b", flag = true, count = -3, list = { "x", "y", "z" }, paths = { "a b", "c" },
      mode = "wheel", variant = { "npu", "NPU" } },
      values { "-D", "TEXT=a=b", "-D", "FLAG", "-DCOUNT=-3", "-DLIST=x, y z,", "-DMODE=wheel", "-DCUDA=off",
        env = { TEXT = "loses", SEARCH = "a b:c", CUDA = "1", NPU = "Yes" } })
  end)

  it("stop the run when they are wrong", function()
    for message, arguments in pairs {
      ['no option "COUNTT"; did you mean "COUNT"?'] = { "-DCOUNTT=1" },
      ['r.lua:4: -D COUNT is "1.5", but must be an integer'] = { "-DCOUNT=1.5" },
      ['the environment variable FLAG is "maybe", but must be 1 or 0'] = { env = { FLAG = "maybe" } },
      ['one of install, wheel; did you mean "wheel"?'] = { "-DMODE=whel" },
      ["-D TEXT needs a value"] = { "-DTEXT" },
      ["-D CUDA and the environment variable NPU cannot both be set"] = { "-DCUDA", env = { NPU = "1" } },
      ["to set an option, write -D TEXT=1"] = { "TEXT=1" },
      ["-j takes a number"] = { "-j0" },
    } do
      local result = recipes.run(box, arguments)
      sandbox.contains(result.stderr, message)
      assert.equal(2, result.status)
    end
    assert.is_false(box:exists ".pkgrun")
  end)

  it("are listed with type, value, source and help", function()
    for _, flag in ipairs { "--list", "--help" } do
      local listed = recipes.run(box, { flag, "-DTEXT=a b", env = { SEARCH = "x:y" } }).stdout
      assert.matches("s %(default%) +the step", listed)
      assert.matches("TEXT +'a b' %(string, from %-D%)\n +some text", listed)
      assert.matches("PATHS +x:y %(list, from $SEARCH%)", listed)
    end
    local listed = json.decode(recipes.run(box, { "--list", "--json" }).stdout)
    assert.same({ { name = "s", needs = {}, default = true, help = "the step" } }, listed.steps)
    assert.same({ "install", "wheel" }, listed.options[6].choices)
    assert.same({ "CUDA", { "NPU" } }, { listed.options[7].name, listed.options[7].excludes })
  end)
end)

describe("a mistake", function()
  local box = sandbox.each()

  local function refused(status, cases)
    for message, recipe in pairs(cases) do
      box:write("r.lua", recipe)
      local result = recipes.run(box)
      sandbox.contains(result.stderr, message)
      assert.equal(status, result.status, result.stderr)
      assert.not_matches("traceback", result.stderr)
    end
  end

  it("at the top level names its line, with status 2", function()
    refused(2, {
      ["r.lua:2: unexpected symbol"] = "\nlocal x = = 1",
      ['r.lua:1: unknown global "stp"; did you mean "step"?'] = 'stp "a" {}',
      ['r.lua:1: cannot assign to the global "x"'] = "x = 1",
      ['r.lua:1: step "a": unknown field "input"; did you mean "inputs"?'] = 'return step "a" { input = {} }',
      ['there is no rule "whel"; did you mean "wheel"?'] = 'rule.whel "a" {}',
      ['r.lua:2: step "b" needs "biuld", but there is no such step; did you mean "build"?'] =
        'step "build" {}\nstep "b" { needs = "biuld" }',
      ["a list with a nil"] = 'local a = step "a" {}\nstep "b" { needs = { nil, a } }',
      ["in a cycle: a -> b -> c -> a"] = 'step "a" { needs = "b" } step "b" { needs = "c" } step "c" { needs = "a" }',
      ['r.lua:2: steps "a" and "b" both declare the output x'] =
        'step "a" { outputs = "./x", run = { "true" } }\nstep "b" { outputs = "{x,y}", run = { "true" } }',
      ['step "a" is declared twice; the first is at r.lua:1'] = 'step "a" {}\nstep "a" {}',
      ['r.lua:1: step "a" has no fields'] = 'step "a"',
      ["`run` is one command"] = 'step "a" { run = { { "true" }, { "true" } } }',
      ["`run` is a list of arguments"] = 'step "a" { run = "make all" }',
      ["item 2 is nil"] = 'step "a" { run = { "cc", nil, "x" } }',
      ["r.lua:1: cannot change x at the top level"] = 'fs.write("x", "")',
      ["cannot change y at the top level"] = 'io.open("y", "w")',
      ['the result of step "a" is not known yet'] = 'print(step "a" {}.result)',
      ['cannot find the module "helpers"'] = 'require "helpers"',
      ["returns no default step"] = 'step "a" {}',
      ["is UTF-16 text"] = "\255\254r\0e\0",
    })
    assert.same({ "r.lua" }, box:files())
  end)

  it("in a step names its line and the step, with status 1", function()
    local function in_step(body)
      return 'local other = step "other" { outputs = "theirs", run = { "touch", "theirs" } }\n'
        .. 'local away = step "away" { run = function() end } local kept = away.out\n'
        .. 'return step "s" { needs = other, run = function(ctx)\n' .. body .. "\nend }"
    end
    refused(1, {
      ['r.lua:4: step "s" failed: cannot read missing'] = in_step 'return fs.read "missing"',
      ['r.lua:4: step "s" failed: attempt to concatenate a nil value'] = in_step 'return "a" .. ({}).b',
      ['r.lua:4: step "s" failed: bad argument #2'] = in_step 'io.open("x", "z")',
      ['uses step "away" without needing it: add "away" to its needs'] = in_step "return away.result",
      ['step "s" uses step "away"'] = in_step 'exec { "true", "-I" .. kept }',
      ['theirs belongs to the outputs of step "other"'] = in_step 'fs.write("theirs", "")',
      ["a step's result must be plain data"] = in_step "return { print }",
      ['the context has no field "temp"; did you mean "tmp"?'] = in_step "return ctx.temp",
      ['option "X" is declared inside a step'] = in_step 'option("X", 1)',
      ['r.lua:3: step "s" failed: its process exited with status 0'] = in_step "os.exit(0)",
      ["its process was killed: Killed"] = in_step 'sh "kill -KILL $PPID"',
      ["it did not make its output a/b"] = 'return step "s" { outputs = "a/b", run = { "true" } }',
      ["no file matches the input *.c"] = 'return step "s" { inputs = "*.c", run = { "true" } }',
    })
  end)
end)

describe("a recipe", function()
  local box = sandbox.each()

  it("passes results and out directories on, and removes tmp", function()
    recipes.settle(box, [[
      local a = step "a/1" { run = function(ctx)
        fs.write(ctx.tmp .. "/x", "x")
        fs.copy { "x", from = ctx.tmp, into = ctx.out }
        return { tmp = ctx.tmp, number = 1.5 }
      end }
      local out, group = a.out, step "group" { needs = { false, { "a/1" } } }
      return step "b" { needs = group, run = function() return { a.result, fs.read(out .. "/x") } end }
    ]])
    local result = recipes.steps(box).b.result
    assert.same({ 1.5, "x", false }, { result[1].number, result[2], box:exists(result[1].tmp) })
  end)

  it("defines rules whose fields may be functions and steps", function()
    recipes.settle(box, [[
      local join = rule.define {
        fields = { parts = "strings!", to = "string!" },
        step = function(fields) return { help = "makes " .. fields.to } end,
        run = function(fields) fs.write(fields.to, table.concat(fields.parts, "+")) return fields.to end,
      }
      local first = join "first" { parts = function() return fs.lines "list" end, to = "one" }
      return join "second" { parts = { first, option("LAST", "z") }, to = "two" }
    ]], { list = "a\nb\n" })
    assert.same({ "a+b", "one+z" }, { box:read "one", box:read "two" })
    assert.equal("second: the option LAST changed", recipes.reruns(box, { "-DLAST=y" }))
    assert.matches("makes two\n +needs first", recipes.run(box, { "--list" }).stdout)
  end)

  it("has sorted pairs, and may be saved with a BOM, CRLF and a #! line", function()
    box:write("r.lua", "\239\187\191#!/usr/bin/env pkgrun\r\nlocal text = [[é\r\n]]\r\n"
      .. "for key in pairs { c = 1, a = 1, b = 1, 1 } do text = text .. key end\r\n"
      .. 'return step "s" { run = function() return text end }')
    assert.equal("é\n1abc", recipes.steps(box).s.result)
  end)

  it("runs on another directory with -C, and leaves it alone with --state-dir", function()
    box:write {
      ["recipes/r.lua"] = 'local name = require "name"\n'
        .. 'return step "s" { inputs = "**", run = function(ctx) fs.copy { name, into = ctx.out } end }',
      ["recipes/name.lua"] = 'return "源 file"',
      ["-a [b] 'c'/源 file"] = "x",
    }
    local arguments = { "recipes/r.lua", "-C", "-a [b] 'c'", "--state-dir", "state" }
    sandbox.contains(box:pkgrun(arguments).stderr, "1 step ran")
    sandbox.contains(box:pkgrun(arguments).stderr, "1 step fresh")
    assert.same({ "源 file" }, box:files "./-a [b] 'c'")
  end)

  it("runs commands with a directory, variables, retries and a time-out", function()
    box:write { ["sub/file"] = "", ["r.lua"] = [[
      return step "s" { run = function()
        exec { "sh", "-c", "echo >> tries; test $(wc -l < tries) = 3", retries = 5 }
        local _, late = pcall(sh, { "sleep 60 & echo $! > pid; wait", timeout = 0.5 })
        return {
          exec.output { "sh", "-c", 'echo "$A ${HOME-unset}" *', cwd = "sub", env = { A = "a b", HOME = false } },
          sh.output { 'printf %s "$1"', "$(text); stays" },
          sh { "false; exit 7", check = false },
          late.message:match "[^\n]*",
          { sh.output { "echo a; exit 2", check = false } },
          { sh.output "echo b" },
        }
      end }
    ]] }
    assert.same({ "a b unset file", "$(text); stays", 1, "/bin/sh timed out after 0.5 s", { "a", 2 }, { "b" } },
      recipes.steps(box).s.result)
    assert.equal("\n\n\n", box:read "tries")
    assert.is_false(recipes.is_alive(box, "pid"))
  end)
end)
