-- w:repair, w:audit and the check in w:write, as a recipe uses them, and when such a step reruns.
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

local RECIPE = [[
return step "wheel" {
  run = function()
    local w = wheel.new { name = "demo", version = "1.0", python_tag = "%s" }
    w:add "tree/demo"
    %s
    return w:write("dist", { check = %s })
  end,
}
]]

projects.describe("a recipe's repair", function(project, box)
  local function run(body, options)
    options = options or {}
    box:write("wheel.lua", RECIPE:format(project:python().tag, body, options.check or "{}"))
    return box:pkgrun { "wheel.lua", "--json", env = options.env }
  end

  local function status(body, options)
    local result = run(body, options)
    return result.status == 0 and result.stdout:match '"status": ?"(%a+)"' or result.output
  end

  it("returns the new names, gives exactly the platform asked for, and is audited as data", function()
    project:answer()
    local result = run [[
      local before = w:audit()
      local grafted = w:repair { platform = "manylinux_2_28" }
      log.info(table.concat({ before.tag, before.repaired_tag, grafted["libanswer.so.1"], w:audit().tag }, " "))]]
    contains(result.stderr, ("linux_x86_64 manylinux_2_5_x86_64 %s manylinux_2_5_x86_64"):format(
      project:graft_name "sys/libanswer.so.1"))
    assert.matches("%-manylinux_2_28_x86_64.whl$", box:files("dist")[1])
    project:unpack("dist/" .. box:files("dist")[1])
    assert.equal(42, project:value())
  end)

  it("changes nothing in a wheel without binaries, and names a misspelt field with its line", function()
    box:write("tree/demo/__init__.py", "")
    assert.equal("ran", status 'w:repair { platform = "manylinux_2_28" }')
    assert.matches("%-any.whl$", box:files("dist")[1])
    assert.matches('wheel.lua:5: .*did you mean "exclude"', status 'w:repair { exlude = "libx*" }')
  end)

  it("is checked again by write, which sees what was added after it", function()
    project:answer()
    project:library("late/libnew.so", "int gettid(void); int get(void) { return gettid(); }")
    project:library("late/libold.so", "", "sys/libanswer.so.1")
    local result = run 'w:repair { platform = "manylinux_2_28" }; w:add { "late/*.so", into = "demo" }'
    assert.equal(1, result.status)
    contains(result.stderr, "demo/libnew.so needs GLIBC_2.30 (gettid)")
    contains(result.stderr, "demo/libold.so needs libanswer.so.1, but no rpath leads to demo.libs/libanswer-")
    assert.same({}, box:files "dist")
  end)

  it("can be repeated for a member that was added since, which then shares the graft", function()
    project:answer()
    box:ok "mv sys/libanswer.so.1 sys/libanswer.so.1.0; ln -s libanswer.so.1.0 sys/libanswer.so.1"
    project:extension("late/two.so", "int answer(void);", "answer()", "sys/libanswer.so.1", project:rpath "sys")
    assert.equal("ran", status 'w:repair(); w:add { "late/two.so", into = "demo" }; w:repair()')
    project:unpack("dist/" .. box:files("dist")[1])
    assert.equal(1, #box:files "site/demo.libs")
    assert.equal(42, project:value "demo.two")
  end)

  it("grafts a library again for a frozen member that came after it, and says so", function()
    project:answer()
    project:extension("late/two.so", "int answer(void);", "answer()", "sys/libanswer.so.1", "-Wl,-rpath,$ORIGIN")
    local result = run 'w:repair(); w:add { "late/two.so", into = "demo", frozen = true }; w:repair { search = "sys" }'
    contains(result.stderr, "demo/libanswer.so.1 is also there as demo.libs/libanswer-")
    project:unpack("dist/" .. box:files("dist")[1])
    assert.equal(42, project:value "demo.two")
  end)

  it("has an SBOM that follows a new name, and grafts that move or go", function()
    project:library("sys/libspare.so", "")
    project:answer()
    assert.equal("ran", status [[
      w:repair { include = "sys/libspare.so" }
      w:set { name = "demo-cuda", local_version = "cu13" }
      w:remove "demo.libs/libspare.so"
      w:move("demo.libs/*", "demo")
      w:patch("demo/ext.so", { rpath = "$ORIGIN" })]])
    local function described(wheel, info)
      project:unpack(wheel)
      return project:query(box:read("site/" .. info .. ".dist-info/sboms/pkgrun.cdx.json"),
        "j['metadata']['component']['purl'], *j['dependencies'][0]['dependsOn']")
    end
    local wheel, graft = "dist/" .. box:files("dist")[1], " demo/" .. project:graft_name "sys/libanswer.so.1"
    assert.equal("pkg:pypi/demo-cuda@1.0%2Bcu13" .. graft, described(wheel, "demo_cuda-1.0+cu13"))
    assert.equal(42, project:value())
    local edited = box:pkgrun({ "edit", wheel, "--version", "2", "-w", "edited" }).stdout:match "[^\n]+"
    assert.equal("pkg:pypi/demo-cuda@2" .. graft, described(edited, "demo_cuda-2"))
  end)

  it("is undone by a move, which write notices and a second repair mends", function()
    project:answer()
    local moved = 'w:repair(); w:move("demo/ext.so", "demo/sub")'
    contains(status(moved), "demo/sub/ext.so needs libanswer-")
    assert.equal("ran", status(moved .. "; w:repair()"))
    project:unpack("dist/" .. box:files("dist")[1])
    assert.equal(42, project:value "demo.sub.ext")
  end)

  it("hands its policies on to the check", function()
    project:answer()
    project:library("sys/libbad.so", "")
    project:library("late/libfine.so", "", "sys/libanswer.so.1")
    project:library("late/libworse.so", "", "sys/libbad.so")
    local repair = 'w:repair { exclude = { "libanswer*", "libbad*" }, forbid = "libbad*" }; '
    assert.equal("ran", status(repair .. 'w:add { "late/libfine.so", frozen = true }'))
    contains(status(repair .. 'w:add "late/libworse.so"'), "libworse.so needs libbad.so, which is forbidden")
  end)

  it("is not needed for a plain linux tag, unless the check is strict or has a size limit", function()
    project:answer()
    contains(status("", { check = "{ strict = true }" }), "which is not relative to $ORIGIN")
    contains(status("", { check = '{ max_size = "1kB" }' }), "over the limit")
    assert.same({}, box:files "dist")
    assert.equal("ran", status "")
  end)

  it("finds a library through the $ORIGIN of a member's build directory", function()
    project:library("sys/libanswer.so.1", "int answer(void) { return 42; }")
    project:extension("tree/demo/ext.so", "int answer(void);", "answer()", "sys/libanswer.so.1",
      "-Wl,-rpath,$ORIGIN/../../sys")
    assert.equal("ran", status "w:repair()")
    project:unpack("dist/" .. box:files("dist")[1])
    assert.equal("$ORIGIN/../demo.libs", project:dynamic("site/demo/ext.so").RPATH)
    assert.equal(42, project:value())
  end)

  it("reruns when a library changes, appears earlier on the path, or the path changes", function()
    project:answer()
    local function rerun(env)
      local how = status('w:repair { search = "first" }', { env = env })
      project:unpack("dist/" .. box:files("dist")[1])
      return how .. " " .. project:value()
    end
    assert.equal("ran 42", rerun())
    assert.equal("fresh 42", rerun())
    project:library("sys/libanswer.so.1", "int answer(void) { return 43; }")
    assert.equal("ran 43", rerun())
    project:library("other/libanswer.so.1", "int answer(void) { return 44; }")
    assert.equal("fresh 43", rerun())
    assert.equal("ran 44", rerun { LD_LIBRARY_PATH = box:path "other" })
    project:library("first/libanswer.so.1", "int answer(void) { return 45; }")
    assert.equal("ran 45", rerun { LD_LIBRARY_PATH = box:path "other" })
  end)
end)
