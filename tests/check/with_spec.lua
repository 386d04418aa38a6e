-- `with`: the other distributions that a check, a repair or an audit reads.
local dependents = require "support.dependents"
local projects = require "support.project"
local sandbox = require "support.sandbox"
local are, contains, defining = dependents.are, sandbox.contains, dependents.defining

local EXT, ADD = "tree/demo/ext.so", "_ZN6tensor3addEi"
local INTO_BOTH = "-Wl,-rpath,$ORIGIN/../tensor/lib:$ORIGIN/../vendor/lib"

projects.describe("with", function(project, box)
  -- As torch does, "tensor" requires "runtime" through an extra of a third. "bundler" has a copy that nothing loads.
  local world, wheels, venv, site
  setup(function()
    world = sandbox.new()
    local function library(file, functions, ...)
      return world:cc(file, defining(functions), "-Wl,--no-as-needed,-soname," .. file:match "[^/]+$", ...)
    end
    library("bundler/bundler/librt13.so.1", {})
    library("math/math-1.0.data/data/lib/libmath.so.2", { "math_add" })
    library("tensor/tensor/lib/libtensor.so", { ADD, "tensor_stable" }, "-Wl,-rpath,$ORIGIN/../../vendor/lib",
      library("runtime/vendor/lib/librt13.so.1", { "launch" }))
    wheels = {
      tensor = dependents.distribution(world, "tensor", "2.16.0", "bundler", "toolkit[rt]==13.0"),
      toolkit = dependents.distribution(world, "toolkit", "13.0", 'runtime; extra == "rt"', 'math; extra == "math"'),
      runtime = dependents.distribution(world, "runtime", "13.0"),
      bundler = dependents.distribution(world, "bundler", "1.0"),
      math = dependents.distribution(world, "math", "1.0"),
    }
    venv = world:install(wheels.tensor):match "(.*)/bin"
    world:ok { sandbox.judge "uv", "pip", "install", "--no-cache", "--offline", "--no-config", "--no-index",
      "-f", "deps", "--python", venv, "tensor", "math" }
    site = world:ok("echo " .. venv .. "/lib/*/site-packages"):match "[^\n]+"
    for name, wheel in pairs(wheels) do
      wheels[name] = world:path(wheel)
    end
  end)
  teardown(function()
    world:close()
  end)

  local function module(functions, rpath)
    dependents.module(project, EXT, functions, site .. "/tensor/lib/libtensor.so", site .. "/vendor/lib/librt13.so.1",
      rpath or ("-Wl,-rpath,%s/tensor/lib:%s/vendor/lib"):format(site, site))
  end

  local function requiring(requirement, platform)
    local metadata = requirement and "Requires-Dist: " .. requirement .. "\n"
    return dependents.demo(box, { platform = platform or "linux_x86_64", metadata = metadata })
  end

  local function loads_once_installed(wheel)
    box:ok { "unzip", "-qo", wheel, "demo/*", "-d", site }
    assert.equal("loads", dependents.open(box, site .. "/demo/ext.so"))
  end

  it("gives rpaths into what the wheel requires at any depth, and grafts none of it", function()
    module { ADD, "launch" }
    local wheel = requiring "Tensor == 2.16.*"
    for _, with in ipairs { venv, site, world:path "deps" } do
      local repaired = project:repair(wheel, { "--strict", "--with", with })
      assert.equal("$ORIGIN/../tensor/lib:$ORIGIN/../vendor/lib", project:dynamic("site/demo/ext.so").RPATH)
      assert.same({ "ext.so" }, box:files "site/demo")
      assert.is_false(box:exists "site/demo.libs")
      are(dependents.findings(box, repaired, "--with", with))
      loads_once_installed(repaired)
    end
    contains(box:pkgrun({ "show", wheel, "--with", venv }).stdout, "librt13.so.1: from runtime, in vendor/lib")
  end)

  it("gives an rpath to a library that a dependency installs outside site-packages", function()
    dependents.module(project, EXT, { "math_add" }, venv .. "/lib/libmath.so.2")
    for _, with in ipairs { venv, wheels.math } do
      loads_once_installed((project:repair(requiring "math", { "--strict", "--with", with })))
    end
  end)

  it("names a requirement that is missing, or that only an extra has", function()
    module { "tensor_stable" }
    local missing = "needs libtensor.so, which is in tensor, but the wheel does not require that"
    contains(project:refused(requiring(), { "--with", venv }), missing)
    contains(dependents.findings(box, requiring(nil, dependents.MANYLINUX), "--with", venv), missing)
    local _, messages = project:repair(requiring 'tensor; extra == "gpu"', { "--with", venv })
    contains(messages, 'warning: demo/ext.so needs libtensor.so, which is in tensor, but only the extra "gpu" requires')
  end)

  it("wants a pin for C++ symbols, and none for C's", function()
    module({ ADD }, INTO_BOTH)
    local loose = "warning requirement: demo/ext.so uses C++ symbols of tensor 2.16.0, but the requirement"
    for specifiers, expected in pairs {
      [">=2.16"] = { loose }, ["<2.17"] = { loose }, ["~=2.16.0"] = {}, [" (>=2.16, <2.17)"] = {},
      ["==2.12.0"] = { 'warning requirement: the symbols were looked up in tensor 2.16.0, but the requirement is' },
    } do
      are(dependents.findings(box, requiring("tensor" .. specifiers), "--with", venv), table.unpack(expected))
    end
    module({ "tensor_stable" }, INTO_BOTH)
    are(dependents.findings(box, requiring "tensor", "--with", venv))
  end)

  it("names what a dependency's release lacks, also if its library is excluded and not required", function()
    if not sandbox.demangles then
      return pending "there is no libstdc++ for pkgrun's machine"
    end
    module({ "_ZN6tensor3addEl", "tensor_stable" }, INTO_BOTH)
    local lacks = "error symbol: demo/ext.so uses tensor::add(long), which nothing that it loads defines; the nearest "
      .. "is tensor::add(int) in tensor/lib/libtensor.so of tensor 2.16.0"
    are(dependents.findings(box, requiring "tensor", "--with", venv), lacks)
    local wheel = requiring()
    are(dependents.findings(box, wheel, "--with", venv, "--exclude", "lib{tensor,rt13}*"), lacks)
    are(dependents.findings(box, wheel, "--with", venv, "--exclude", "libtensor*"), lacks,
      "error requirement: demo/ext.so needs librt13.so.1, which is in runtime")
  end)

  it("takes the wheels of one check for those that require them", function()
    module({ "tensor_stable", "launch" }, INTO_BOTH)
    local wheel = requiring("tensor", dependents.MANYLINUX)
    contains(dependents.findings(box, wheel), "give that as with (--with), or its directory as provided_by")
    are(dependents.findings(box, wheel, wheels.runtime, wheels.toolkit, wheels.tensor))
    local function retagged(tag)
      local written = box:ok { sandbox.pkgrun, "tags", tag, "copy/" .. wheels.tensor:match "[^/]+$" }
      return "copy/" .. written:match "([^/\n]+)\n"
    end
    box:ok { "install", "-D", "-t", "copy", wheels.tensor }
    local for_one_python = retagged { "--python-tag", "cp312", "--abi-tag", "cp312" }
    are(dependents.findings(box, requiring "tensor", wheels.runtime, wheels.toolkit, for_one_python))
    are(dependents.findings(box, wheel, retagged { "--platform-tag", "musllinux_1_2_x86_64" }), "error missing",
      "error missing")
    local broken = wheels.tensor:match "[^/]+$"
    box:write(broken, "half a download")
    are(dependents.findings(box, wheel, broken), "error missing", "error missing")
    are(dependents.findings(box, requiring("tensor<2", dependents.MANYLINUX), wheels.tensor), "error missing",
      "error missing")
  end)

  it("only warns of the wheel's own copy that is out of reach, if a dependency loads another", function()
    module({}, "-Wl,-rpath,$ORIGIN/../tensor/lib")
    box:ok { "install", "-D", site .. "/vendor/lib/librt13.so.1", "tree/demo.libs/librt13.0123abcd.so.1" }
    are(dependents.findings(box, requiring("tensor", dependents.MANYLINUX), "--with", venv),
      "warning unreachable: demo/ext.so needs librt13.so.1")
  end)

  it("verifies provided_by", function()
    dependents.module(project, EXT, {}, site .. "/tensor/lib/libtensor.so", project:library("sys/libgone.so", ""))
    local wheel = requiring "tensor"
    contains(project:refused(wheel, { "--with", wheels.tensor, "--provided-by", "lib{gone,tensor}.so=tensor" }),
      "give provided_by the directory tensor/lib, where tensor has it")
    contains(project:refused(wheel, { "--with", wheels.tensor, "--provided-by", "libgone.so=tensor/lib" }),
      "needs libgone.so, but nothing in with has it in tensor/lib")
    -- A requirement that was not given may have it.
    project:repair(wheel, { "--with", wheels.tensor, "--provided-by", "libgone.so=vendor/lib" })
    project:refused(wheel, { "--with", venv, "--provided-by", "libgone.so=vendor/lib" })
  end)

  it("says what it takes", function()
    module {}
    box:write { ["empty/libx.so"] = "", ["python"] = "" }
    local wheel = requiring "tensor"
    for with, message in pairs {
      absent = "absent is missing", python = "neither a wheel nor a directory", empty = "use search (--search)",
    } do
      contains(project:refused(wheel, { "--with", with }), message)
    end
  end)

  it("takes a step, and runs again when that one's wheel changes", function()
    dependents.module(project, EXT, { "core_add" }, project:library("tree/core/libcore.so", defining { "core_add" }))
    box:write("wheel.lua", [[
      local core = rule.wheel "core" { name = "core", version = "1", files = { { "core/*", from = "tree" } } }
      return rule.wheel "demo" { name = "demo", version = "1", dependencies = { "core" }, repair = { with = core },
        files = { { "demo/*", from = "tree" } }, python_tag = "cp311", abi_tag = "cp311", check = { strict = true } }]])
    local run = box:pkgrun { "wheel.lua" }
    assert.equal(0, run.status, run.output)
    box:ok "for wheel in dist/*.whl; do unzip -q $wheel -d site; done"
    assert.equal("loads", dependents.open(box, "site/demo/ext.so"))
    project:library("tree/core/libcore.so", "")
    run = box:pkgrun { "wheel.lua" }
    assert.equal(1, run.status)
    contains(run.output, "demo/ext.so uses core_add, which nothing that it loads defines")
  end)
end)
