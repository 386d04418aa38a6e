local judge = require "support.wheel_judge"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

describe("--contents", function()
  local box = sandbox.each()

  local WHEEL = [[
    local made = step "made" { run = function(ctx) fs.write(ctx.out .. "/made.py", "x = 1") end }
    local built = rule.wheel "wheel" { name = "demo", version = "1", repair = { search = "vendor" },
      files = { { "lib/*.so", into = "demo" }, { "made.py", from = made.out, into = "demo" } }, needs = made }
  ]]

  before_each(function()
    box:cc("vendor/libdep.so", "int dep(void) { return 7; }", "-Wl,-soname,libdep.so")
    box:cc("lib/libdemo.so", "int dep(void); int f(void) { return dep(); }", "-Lvendor", "-ldep")
  end)

  it("lists the members that a run then writes, with their sources, and runs nothing that needs the wheel", function()
    box:write("r.lua", WHEEL .. 'return step "after" { needs = built, run = function() fs.remove "lib" end }')
    local steps, result = recipes.steps(box, { "--contents" })
    assert.equal(0, result.status, result.output)
    assert.same({ "ran", "listed", "skipped" }, tables.pluck(steps, "status"))
    assert.is_false(box:exists "dist")
    assert.matches("demo/libdemo.so +lib/libdemo.so, edited\n", result.stderr)
    assert.matches("demo.libs/libdep%-%x+.so +/%S+/vendor/libdep.so, edited\n", result.stderr)
    assert.matches("5 B  demo/made.py +/%S+/out/made/made.py\n", result.stderr)
    assert.matches("METADATA +generated\n", result.stderr)
    recipes.reruns(box)
    local written = judge.read(box, steps.wheel.contents.path).names
    local listed = tables.append(tables.pluck(steps.wheel.contents.members, "name"), { "demo-1.dist-info/RECORD" })
    assert.same(tables.set(written), tables.set(listed))
  end)

  it("lists a fresh wheel of any step, and leaves it fresh", function()
    recipes.settle(box, [[return step "wheel" { run = function()
      local w = wheel.new { name = "demo", version = "1" }
      w:add "a.py"
      return w:write "dist"
    end }]], { ["a.py"] = "" })
    assert.matches("^dist/demo%-1%S+ would hold 3 members.*a.py +a.py\n", recipes.run(box, { "--contents" }).stdout)
    assert.equal("", recipes.reruns(box))
    box:write("a.py", "x = 1")
    recipes.run(box, { "--contents" })
    assert.equal("wheel: a.py changed", recipes.reruns(box))
  end)

  it("writes a wheel that another is made from", function()
    box:write("r.lua", WHEEL .. 'return rule.wheel "variant" { open = built, name = "variant" }')
    local output = recipes.run(box, { "--contents" }).stdout
    assert.matches("^dist/variant%-1.*demo/made.py +dist/demo%-1", output)
    assert.equal(1, #box:files "dist")
  end)
end)
