-- What goes wrong as a binary is loaded although its symbols are all there, judged by the real loaders.
local findings = require "support.findings"
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

projects.describe("the check of how binaries start", function(project, box)
  local MANYLINUX = { platform = "manylinux_2_36_x86_64" }

  local function pool(size)
    return ("__thread char pool[%d]; int use(void) { return ++pool[5]; }"):format(size)
  end

  it("finds an init function that does not match its file, or is hidden", function()
    for _, name in ipairs { "good", "old", "libplugin", "a_b" } do
      project:extension("tree/demo/" .. name .. ".so", "", "1")
    end
    box:write("hide.map", "{ local: *; };")
    project:extension("tree/demo/hidden.abi3.so", "", "1", "-Wl,--version-script=hide.map")
    project:library("tree/demo/cpp.so", "void PyModuleDef_Init(void); void _Z10PyInit_cppv() { PyModuleDef_Init(); }")
    project:library("tree/demo/for_ctypes.abi3.so", "int f;")
    for old, new in pairs { old = "new", libplugin = "libembedded", a_b = "a-b" } do
      box:ok { "mv", "tree/demo/" .. old .. ".so", "tree/demo/" .. new .. ".so" }
    end
    local wheel = project:pack(MANYLINUX)
    local found, report = findings(box, wheel)
    assert.same({ "warning init demo/cpp.so", "warning init demo/hidden.abi3.so", "warning init demo/new.so" }, found)
    contains(report, "Python calls PyInit_new, and it has PyInit_old")
    project:unpack(wheel)
    contains(project:value "demo.new", "does not define module export function")
    contains(project:value "demo.hidden", "does not define module export function")
    assert.equal(1, project:value("m", "sys.modules['m'] = __import__('importlib').import_module('demo.a-b')"))
  end)

  it("agrees with glibc on which modules take too much static TLS", function()
    local fixed = "-ftls-model=initial-exec"
    local function module(name, prelude, ...)
      project:extension("tree/demo/" .. name .. ".so", prelude, "1", "-Wl,-rpath,$ORIGIN", ...)
    end
    module("small", pool(1000), fixed)
    module("dynamic", pool(8192))
    module("large", "static " .. pool(8192), fixed)
    local halves = {}
    for i = 1, 3 do
      halves[i] = project:library(("tree/demo/libpart%d.so"):format(i), "static " .. pool(1200), fixed)
    end
    module("sum", "", table.unpack(halves))
    local owner = project:library("tree/demo/libowner.so", pool(8192))
    module("borrower", "extern __thread char pool[]; int f(void) { return pool[0]; }", fixed, owner)
    project:library("tree/demo/libpreload.so", pool(8192), fixed)
    local wheel = project:pack(MANYLINUX)
    assert.same({ "error static-tls demo/borrower.so", "error static-tls demo/large.so", "error static-tls demo/sum.so",
      "warning static-tls demo/libpreload.so" }, (findings(box, wheel)))
    project:unpack(wheel)
    for _, name in ipairs { "borrower", "large", "sum" } do
      contains(project:value("demo." .. name), "cannot allocate memory in static TLS block")
    end
    assert.same({ 1, 1 }, { project:value "demo.small", project:value "demo.dynamic" })
  end)

  it("warns of static TLS that is too aligned, too much for all modules, or left to a launcher", function()
    local function module(name, prelude)
      project:extension("tree/demo/" .. name .. ".so", "static " .. prelude, "1", "-ftls-model=initial-exec")
    end
    module("a", pool(1000))
    module("b", pool(1000))
    module("aligned", "_Alignas(128) " .. pool(8))
    module("large", pool(8192))
    box:write("tree/demo/launch.py", "import os\nos.environ['LD_PRELOAD'] = 'large.so'\n")
    local wheel = project:pack(MANYLINUX)
    local found, report = findings(box, wheel)
    assert.same({ "warning static-tls demo/a.so", "warning static-tls demo/aligned.so",
      "warning static-tls demo/large.so" }, found)
    contains(report, "the modules together need 2.0 kB of static TLS in demo/a.so")
    project:unpack(wheel)
    assert.equal(1, project:value "demo.b")
    contains(project:value("demo.b", "import demo.a"), "cannot allocate memory in static TLS block")
    contains(project:value "demo.aligned", "cannot allocate memory in static TLS block")
  end)

  it("agrees with musl, which has no static TLS to spare", function()
    if not sandbox.has "musl-gcc" then
      return pending "musl-gcc is not installed"
    end
    box:write {
      ["tls.c"] = pool(8),
      ["open.c"] = "#include <dlfcn.h>\nint main(int n, char **v) { return !dlopen(v[1], RTLD_NOW); }",
      ["tree/demo/__init__.py"] = "",
    }
    box:ok { "musl-gcc", "open.c", "-o", "open" }
    for model, status in pairs { ["initial-exec"] = 1, ["global-dynamic"] = 0 } do
      box:ok { "musl-gcc", "-shared", "-fPIC", "-ftls-model=" .. model, "tls.c", "-o", "tree/demo/" .. model .. ".so" }
      assert.equal(status, box:run({ "./open", "tree/demo/" .. model .. ".so" }).status)
    end
    assert.same({ "warning static-tls demo/initial-exec.so" },
      (findings(box, project:pack { platform = "musllinux_1_2_x86_64" })))
  end)

  it("finds start-up code that turns off subnormals, whichever linker put it in", function()
    if not sandbox.has "ld.lld" then
      return pending "lld is not installed"
    end
    local start_up = box:ok({ "gcc", "-print-file-name=crtfastmath.o" }):match "[^\n]+"
    project:extension("tree/demo/bfd.so", "", "1", start_up)
    project:extension("tree/demo/lld.so", "", "1", start_up, "-fuse-ld=lld")
    project:extension("tree/demo/polite.so",
      "#include <xmmintrin.h>\nvoid f(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }", "1", "-O2")
    local wheel = project:pack(MANYLINUX)
    assert.same({ "warning subnormals demo/bfd.so", "warning subnormals demo/lld.so" }, (findings(box, wheel)))
    project:unpack(wheel)
    for name, survives in pairs { bfd = 0, lld = 0, polite = 1 } do
      local probe = "import demo.%s as m; m.value = int(repr(sys.float_info.min / 4) != '0.0')"
      assert.equal(survives, project:value("demo." .. name, probe:format(name)))
    end
  end)

  it("wants aarch64 binaries aligned for 64 KiB pages, and reads that machine's code", function()
    local gcc = "aarch64-linux-gnu-gcc"
    if not sandbox.has(gcc) then
      return pending(gcc .. " is not installed")
    end
    box:write { ["l.c"] = "int f;", ["tls.c"] = pool(8192), ["tree/demo/__init__.py"] = "" }
    for name, flags in pairs {
      good = { "l.c" },
      narrow = { "l.c", "-Wl,-z,max-page-size=4096" },
      fast = { "l.c", box:ok({ gcc, "-print-file-name=crtfastmath.o" }):match "[^\n]+" },
      tls = { "tls.c", "-ftls-model=initial-exec" },
    } do
      box:ok { gcc, "-shared", "-fPIC", flags, "-o", "tree/demo/lib" .. name .. ".so" }
    end
    assert.same({ "warning page-size demo/libnarrow.so", "warning static-tls demo/libtls.so",
      "warning subnormals demo/libfast.so" }, (findings(box, project:pack { platform = "manylinux_2_36_aarch64" })))
  end)

  it("warns of a module or its library that glibc will not open", function()
    project:extension("tree/demo/shut.so", "", "1", "-Wl,-z,nodlopen")
    local library = project:library("tree/demo/libpie.so", "")
    project:extension("tree/demo/user.so", "", "1", library, "-Wl,-rpath,$ORIGIN")
    box:write("p.c", "int main(void) { return 0; }")
    box:ok { "gcc", "-pie", "-fPIE", "p.c", "-o", library }
    box:ok { "cp", library, "tree/demo/program" }
    local wheel = project:pack(MANYLINUX)
    assert.same({ "warning dlopen demo/libpie.so", "warning dlopen demo/shut.so" },
      (findings(box, wheel, "--allow", "duplicate")))
    project:unpack(wheel)
    contains(project:value "demo.shut", "cannot be dlopen()ed")
    contains(project:value "demo.user", "cannot dynamically load position-independent executable")
  end)

  it("warns of a program that cannot be run", function()
    box:write { ["p.c"] = "int main(void) { return 0; }", ["tree/demo/__init__.py"] = "" }
    box:ok { "gcc", "p.c", "-o", "tree/demo/runs" }
    box:ok { "install", "-m644", "tree/demo/runs", "tree/demo/stuck" }
    assert.same({ "warning mode demo/stuck" }, (findings(box, project:pack(MANYLINUX))))
  end)

  it("refuses packed relocations that no glibc loads, and gives the others their tag", function()
    if not sandbox.has "ld.lld" then
      return pending "lld is not installed"
    end
    local packed = { "-fuse-ld=lld", "-Wl,--pack-dyn-relocs=relr" }
    project:extension("tree/demo/ext.so", "", "getpid() > 0", table.unpack(packed))
    local wheel = project:pack()
    contains(project:refused(wheel), "does not ask for GLIBC_ABI_DT_RELR")
    project:unpack(wheel)
    assert.is_not.equal(1, project:value())
    project:extension("tree/demo/ext.so", "", "1", "-nostdlib", table.unpack(packed))
    contains(project:repair(project:pack()), "-manylinux_2_36_x86_64.whl")
    assert.same({ "warning relr demo/ext.so" }, (findings(box, project:pack { platform = "manylinux_2_28_x86_64" })))
  end)

  it("refuses a module whose relocations are packed for Android, which the loader leaves undone", function()
    project:extension("tree/demo/ext.so", "", "1", "-fuse-ld=lld", "-Wl,--pack-dyn-relocs=android")
    local wheel = project:pack()
    contains(project:refused(wheel), "packed for Android")
    project:unpack(wheel)
    assert.is_not.equal(1, project:value())
  end)
end)
