-- Grafts that must not be, and what else a repair may break without failing.
local findings = require "support.findings"
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

local COPIES = "import demo.ext as m; m.value = len({l.split()[-1] for l in open('/proc/self/maps') if '%s' in l})"

projects.describe("the warnings of a repair", function(project, box)
  local function quiet(wheel, ...)
    return project:repair(wheel, { "--strict", ... })
  end

  it("name a driver and stubs, and fail it under --strict unless they are allowed", function()
    project:extension("tree/demo/ext.so", "", "1", project:rpath "sys", project:rpath "sys/stubs",
      project:library("sys/stubs/libcuda.so.1", ""), project:library("sys/stubs/libacl.so", ""),
      project:library("sys/libcublas.so.13", 'char m[] = "You are running using the stub version of cublas";'))
    local wheel = project:pack()
    local report = project:refused(wheel, { "--strict" })
    contains(report, "(3 problems)")
    contains(report, "sys/stubs, so it is likely to be a stub")
    assert.same({ "warning driver demo.libs/" .. project:graft_name "sys/stubs/libcuda.so.1",
      "warning stub demo.libs/" .. project:graft_name "sys/libcublas.so.13" }, (findings(box, (project:repair(wheel)))))
    quiet(wheel, "--exclude", "libcuda*", "--exclude", "libacl*", "--allow", "stub:**/libcublas*")
  end)

  it("name a library that checks its own bytes", function()
    project:answer()
    box:write("sys/.libanswer.so.1.hmac", "0\n")
    contains(select(2, project:repair(project:pack())), "libanswer.so.1 tests its own bytes against")
  end)

  it("name a graft that an excluded library loads again", function()
    local core = project:library("system/libcore.so.1", "")
    local middle = project:library("system/libmiddle.so", "", core)
    project:extension("tree/demo/ext.so", "", "1", core, project:library("system/libdrv.so.1", "", middle))
    local wheel, rules = project:pack(), { "--search", "system", "--exclude", "libdrv*" }
    local function copies()
      local script = "import sys; sys.path.insert(0, 'site'); " .. COPIES:format "libcore" .. "; print(m.value)"
      return tonumber(box:ok { "env", "LD_LIBRARY_PATH=system", sandbox.judge "python", "-Bc", script })
    end
    contains(select(2, project:repair(wheel, rules)), "libdrv.so.1 is not in the wheel and loads libcore.so.1")
    assert.equal(2, copies())
    quiet(wheel, rules, "--keep-name", "libcore*")
    assert.equal(1, copies())
  end)

  it("name a second OpenMP runtime, in the wheel or beside it", function()
    local gnu, intel = project:library("sys/libgomp.so.1", "int a;"), project:library("sys/libiomp5.so", "int b;")
    project:extension("tree/demo/ext.so", "", "1", gnu, project:library("sys/libmkl.so", "", intel))
    local wheel = project:pack()
    assert.same({ "warning openmp demo/ext.so" }, (findings(box, (project:repair(wheel, { "--search", "sys" })))))
    assert.equal(2, project:value("demo.ext", COPIES:format "omp"))
    contains(project:refused(wheel, { "--strict", "--search", "sys", "--provided-by", "libmkl*=mkl" }),
      "libmkl.so is not in the wheel and loads libiomp5.so")
  end)

  it("name the only path to an excluded library, which the repair removes", function()
    project:answer(nil, "-Wl,-rpath,/usr/lib/x86_64-linux-gnu", "-lyaml")
    local _, messages = project:repair(project:pack(), { "--exclude", "libanswer*", "--exclude", "libyaml*" })
    contains(messages, "the repair removes its only path to that, " .. box:path "sys")
    assert.is_nil(messages:find "needs libyaml")
    local import = { sandbox.judge "python", "-Bc", "import sys; sys.path[0] = sys.argv[1]; import demo.ext" }
    box:ok { import, "tree" }
    contains(box:run({ import, "site" }).stderr, "libanswer.so.1: cannot open")
    box:write("r.lua", ([[return step "wheel" { run = function()
      local w = wheel.open %q
      w:repair { exclude = { "libanswer*", "libyaml*" } }
      w:patch("demo/ext.so", { rpath = %q })
      return w:write("dist", { check = { strict = true, allow = "rpath" } })
    end }]]):format(project:pack(), box:path "sys"))
    box:ok { sandbox.pkgrun, "r.lua" }
  end)

  it("name what dedupe removes, if it may be opened", function()
    local library = project:library("tree/demo/libx.so.1", "int x;")
    project:extension("tree/demo/ext.so", "", "1", library, "-Wl,-rpath,$ORIGIN")
    box:ok { "cp", "tree/demo/libx.so.1", "tree/demo/libx.so" }
    box:write("tree/demo/__init__.py", "# libx.so.1 and mylibx.so\n")
    quiet(project:pack(), "--dedupe")
    box:write("tree/demo/__init__.py", "import ctypes; ctypes.CDLL(__path__[0] + '/libx.so')\n")
    box:ok { "cp", project:library("tree/demo/libplug.so.0", "int p;"), "tree/demo/libplug.so.0.0" }
    local _, messages = project:repair(project:pack(), { "--dedupe" })
    contains(messages, "removed demo/libx.so for demo/libx.so.1, but dlopen may ask for it: demo/__init__.py names it")
    contains(messages, "demo/libplug.so.0, but dlopen may ask for it: nothing links to that library")
    contains(project:value(), "libx.so: cannot open")
  end)
end)

projects.describe("unique_names", function(project, box)
  it("lets two wheels graft one library over different builds of another", function()
    local function leaf(value)
      return project:library("sys/libleaf.so", ("int leaf(void) { return %d; }"):format(value))
    end
    local middle = project:library("sys/libmiddle.so", "int leaf(void); int middle(void) { return leaf(); }", leaf(1))
    local top = project:library("sys/libtop.so", "int middle(void); int top(void) { return middle(); }", middle)
    project:extension("tree/demo/ext.so", "int top(void);", "top()", top)
    local wheel = project:pack()
    local function values(...)
      for value = 1, 2 do
        leaf(value)
        box:ok { "unzip", "-qo", (project:repair(wheel, { "--search", "sys", ... })), "-d", "site" .. value }
      end
      return box:ok { sandbox.judge "python", "-Bc",
        "import site1.demo.ext as a, site2.demo.ext as b; print(a.value, b.value)" }
    end
    assert.equal("1 1\n", values())
    assert.equal("1 2\n", values "--unique-names")
    assert.is_true(box:exists("site/demo.libs/" .. project:graft_name "sys/libleaf.so"))
  end)
end)
