local projects = require "support.project"
local sandbox = require "support.sandbox"

projects.describe("plain data", function(project, box)
  local FIXTURE = "demo/debug/testdata/fixture.so"

  -- The fixture needs a library of this machine and a newer glibc than the rest.
  before_each(function()
    box:cc("tree/demo/libreal.so", "int real;")
    local library = project:library("sys/libextra.so", "int extra;")
    project:library("tree/" .. FIXTURE, "int reallocarray(); int use(void) { return reallocarray(); }", "-g", "-w",
      "-fno-builtin", library, project:rpath "sys")
  end)

  it("is offered when a fixture brings a graft or fails the check", function()
    local wheel = project:pack { python = "py3-none", platform = "manylinux_2_17_x86_64" }
    local offer = FIXTURE .. " may be test data that nothing runs or loads\n"
    sandbox.contains(select(2, project:repair(wheel)), offer)
    sandbox.contains(project:refused(wheel, { "--plat", "manylinux2014" }), "--plain-data '**/testdata/**'")
    sandbox.contains(box:pkgrun({ "check", wheel }).output, offer)
    box:ok "mv tree/demo/debug/testdata tree/demo/debug/bin"
    assert.not_matches("plain", box:pkgrun({ "check", (project:pack { python = "py3-none" }) }).output)
  end)

  it("keeps its bytes, gets no graft and decides no tag, and a later check remembers it", function()
    box:write("tree/demo/debug/testdata/cut", box:read("tree/" .. FIXTURE):sub(1, 200))
    local wheel, flags = project:pack { python = "py3-none" }, { "--plain-data", "**/testdata/**" }
    local repaired = project:repair(wheel, { flags, "--strip", "--strict" })
    assert.matches("%-manylinux1_x86_64", repaired)
    assert.is_false(box:exists "site/demo.libs")
    assert.is_true(box:read("tree/" .. FIXTURE) == box:read("site/" .. FIXTURE))
    assert.equal(0, box:pkgrun({ "check", "--strict", repaired }).status)
    assert.equal(0, box:pkgrun({ "check", "--strict", wheel, flags }).status)
    assert.equal(1, box:pkgrun({ "check", wheel }).status)
    sandbox.contains(box:ok { sandbox.pkgrun, "show", repaired }, "manylinux_2_5_x86_64")
    sandbox.contains(project:refused(wheel, { flags, "--plain-data", "demo/tsetdata/*" }), "demo/tsetdata/*")
  end)

  it("may be all the ELF files of a pure wheel", function()
    box:write("wheel.lua", [[
      return rule.wheel "w" {
        name = "demo", version = "1", files = { "demo/debug", from = "tree" }, platform = "any",
        repair = { plain_data = "demo/debug" }, strip = true,
      }]])
    box:ok { sandbox.pkgrun, "wheel.lua" }
    project:unpack "dist/demo-1-py3-none-any.whl"
    assert.is_true(box:read("tree/" .. FIXTURE) == box:read("site/" .. FIXTURE))
    box:ok { sandbox.pkgrun, "check", "--strict", "dist/demo-1-py3-none-any.whl" }
  end)
end)
