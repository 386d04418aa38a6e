-- expect: members that must be there.
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

projects.describe("expect", function(project, box)
  it("wants a member for each pattern, and for each alternative in braces", function()
    box:write { ["tree/demo/core.abi3.txt"] = "", ["tree/demo-1.0.data/scripts/tool"] = "", ["tree/lib/io.py"] = "" }
    local wheel = project:pack()
    local function check(status, ...)
      local result = box:pkgrun { "check", wheel, ... }
      assert.equal(status, result.status, result.output)
      return result.stdout
    end
    check(0, "--expect", "demo/core.*", "--expect", ".data/scripts/tool", "--expect=.dist-info/METADATA",
      "--expect=lib/")
    local report = check(1, "--expect", "demo/{core,io}.*")
    contains(report, '1 error\n  error: no member matches "demo/io.*", which is expected')
    contains(report, "the wheel has lib/io.py")
    check(1, "--expect", "demo/*", "--expect", "!**/*.txt")
    check(0, "--expect", "demo/{core,io}.*", "--allow", "expect")
  end)

  it("stops a repair and a recipe's wheel, whatever else is checked", function()
    project:answer()
    contains(project:refused(project:pack(), { "--expect", "demo/gpu.*.so" }), 'no member matches "demo/gpu.*.so"')
    box:write("r.lua", [[return rule.wheel "wheel" {
      name = "demo", version = "1", files = { "r.lua" }, check = { needs = false, expect = "demo.py" } }]])
    contains(box:pkgrun({ "r.lua" }).stderr, 'no member matches "demo.py"')
    assert.same({}, box:files "dist")
  end)
end)
