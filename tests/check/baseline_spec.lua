-- baseline: what users of the last release would lose.
local check = require "pkgrun.check.check"
local fatbins = require "support.fatbins"
local findings = require "support.findings"
local projects = require "support.project"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

local MANYLINUX = "manylinux_2_34_x86_64"

projects.describe("a baseline", function(project, box)
  local function release(version, platform)
    local wheel = project:pack { version = version, platform = platform or MANYLINUX }
    box:ok { "rm", "-r", "tree/demo-" .. version .. ".dist-info" }
    return wheel
  end

  it("names each module, program and entry point that is gone, and nothing that only moved", function()
    project:extension("tree/demo/fast.so", "", "1")
    project:extension("tree/demo/kept.so", "", "1")
    box:write {
      ["tree/demo/__init__.py"] = "", ["tree/demo/_private.py"] = "", ["tree/demo/moved.py"] = "",
      ["tree/demo/sub/__init__.py"] = "", ["tree/demo/sub/inner.py"] = "", ["tree/demo/data.txt"] = "",
      ["tree/demo-1.0.data/scripts/tool"] = "", ["tree/demo-1.0.data/scripts/other"] = "",
      ["tree/demo-1.0.dist-info/entry_points.txt"] = "[console_scripts]\r\nrun=demo:f\r\n[demo.plugins]\r\na=demo\r\n",
    }
    local old = release "1.0"
    assert.same({}, (findings(box, old, "--baseline", old)))
    box:ok { "sh", "-c", [[cd tree; rm -r demo-1.0.data; cd demo; rm -r fast.so _private.py sub data.txt
      touch fast.py; mv kept.so kept.abi3.so; mkdir moved; mv moved.py moved/__init__.py]] }
    box:write("tree/demo-2.0.dist-info/entry_points.txt", "[console_scripts]\ntool = demo:f\nrun = demo:g\n")
    local new = release "2.0"
    local found, report = findings(box, new, "--baseline", old, "--allow", "abi3")
    assert.same({
      "error baseline demo-1.0.data/scripts/other", "error baseline demo-1.0.dist-info/entry_points.txt",
      "error baseline demo/fast.so", "error baseline demo/sub/__init__.py", "note baseline demo/_private.py",
    }, found)
    contains(report, "the extension module demo.fast is gone since 1.0")
    contains(report, "the entry point a in demo.plugins is gone")
    assert.equal(4, #findings(box, new, "--baseline", old, "--allow", "abi3", "--allow", "baseline:demo/sub/**"))
    project:extension("tree/demo/_fast.so", "", "1")
    contains(table.concat(findings(box, release "2.1", "--baseline", old), "\n"), "note baseline demo/fast.so")
  end)

  it("refuses a newer platform, and a library that users must now install", function()
    project:answer()
    local plain = release("1.0", "linux_x86_64")
    local old = project:repair(plain, { "--plat", "manylinux_2_28", "--only-plat", "-w", "old" })
    project:repair(plain, { "--baseline", old })
    contains(project:refused(plain, { "--baseline", old, "--plat", "manylinux_2_34", "--only-plat" }),
      "1.0 was for manylinux_2_28_x86_64, and this wheel is only for " .. MANYLINUX)
    contains(project:refused(plain, { "--baseline", old, "--exclude", "libanswer*" }),
      "needs libanswer.so.1, which users of 1.0 did not have to install")
    project:repair(plain, { "--baseline", plain, "--exclude", "libanswer*" })
    local result = box:pkgrun { "check", plain, "--baseline", "nowhere-1.0-py3-none-any.whl" }
    assert.equal(2, result.status)
    contains(result.stderr, "give the file of the last release")
  end)

  it("is an input of a recipe's wheel", function()
    box:write { ["tree/a.py"] = "", ["a.py"] = "" }
    local old = project:pack { python = "py3-none", platform = "any" }
    recipes.settle(box, ([[return rule.wheel "wheel" {
      name = "demo", version = "2", files = { "a.py" }, check = { baseline = %q } }]]):format(old))
    box:write("tree/b.py", "")
    project:pack { python = "py3-none", platform = "any" }
    contains(recipes.run(box).stderr, "the module b is gone since 1.0")
  end)
end)

describe("a baseline with GPU code", function()
  local box = sandbox.each { enter = true }

  it("names the GPUs that are lost, but none that other code now serves", function()
    local old = fatbins.wheel(box, { ["a.so"] = { { "sm_75", "sm_86", "sm_90", "compute_90" } } }):write "old"
    local function lost(code)
      for _, found in ipairs(check.inspect(fatbins.wheel(box, { ["a.so"] = { code } }), { baseline = old })) do
        if found.kind == "baseline" then
          return found.message
        end
      end
    end
    assert.is_nil(lost { "sm_75", "sm_80", "compute_80" })
    assert.equal("1.0 runs on sm_75, and this wheel does not", lost { "sm_80", "sm_90", "compute_90" })
    contains(lost { "sm_75", "sm_86", "sm_90" }, "the later GPUs that its PTX serves")
  end)
end)
