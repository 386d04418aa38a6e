-- Where the check looks for a symbol, and what it says about one that it does not find.
local dependents = require "support.dependents"
local projects = require "support.project"
local sandbox = require "support.sandbox"
local are, contains, defining = dependents.are, sandbox.contains, dependents.defining

local EXT, ORIGIN = "tree/demo/ext.so", "-Wl,-rpath,$ORIGIN"

projects.describe("the check of symbols", function(project, box)
  local function module(functions, ...)
    return dependents.module(project, EXT, functions, ...)
  end

  local function findings(options, ...)
    return dependents.findings(box, dependents.demo(box, options or {}), ...)
  end

  it("accepts what the load graph, its platform libraries or the interpreter define", function()
    local leaf = project:library("tree/demo/libleaf.so", defining { "leaf" }, "-lstdc++")
    project:library("tree/demo/libmid.so", "void back(void); void mid(void) { back(); }", leaf, ORIGIN)
    box:write("more.c", "void back(void) {} __attribute__((weak)) void absent(void); void use(void) { absent(); }")
    module({ "mid", "leaf", "_Znwm", "PyErr_Clear" }, "more.c", "tree/demo/libmid.so", ORIGIN)
    assert.equal("loads", dependents.open(box, EXT))
    are(findings())
  end)

  it("notes what only the interpreter's libm, or a library that is not loaded, defines", function()
    project:library("tree/demo/libother.so", defining { "other" })
    module { "other", "cbrt" }
    local found = findings(nil, "--strict")
    contains(found, "note symbol: demo/ext.so uses cbrt, and counts on the interpreter to have loaded libm.so.6")
    contains(found, "note symbol: demo/ext.so uses other, and counts on something to have loaded demo/libother.so")
    are(found, "note", "note")
  end)

  it("gives one note for a library that was not read, or whose need the recipe removed", function()
    module({ "one", "two" }, project:library("sys/libvendor.so.1", defining { "one", "two" }))
    local note = "libvendor.so.1 was not read, so 2 symbols that it may define are not verified"
    are(findings(nil, "--strict", "--exclude", "libvendor*"), "note symbol: " .. note)
    are(findings(), "error missing")
    box:write("wheel.lua", [[return rule.wheel "w" { name = "demo", version = "1", check = { strict = true },
      python_tag = "cp311", abi_tag = "cp311",
      files = { { "demo/ext.so", from = "tree" } }, patch = { { "demo/ext.so", remove_needed = "libvendor.so.1" } } }]])
    local run = box:pkgrun { "wheel.lua" }
    assert.equal(0, run.status, run.output)
    contains(run.output, note)
    module({ "one", "two" }, "sys/libvendor.so.1", project:library("sys/libvendor_extra.so.1", ""))
    are(findings(nil, "--exclude", "libvendor*"), "note symbol: " .. note,
      "note symbol: libvendor_extra.so.1 was not read, and may define the same symbols as libvendor.so.1")
  end)

  it("fails a symbol that nothing defines, and only warns if something unseen may", function()
    if not sandbox.demangles then
      return pending "there is no libstdc++ for pkgrun's machine"
    end
    module { "_ZN4demo4goneEi" }
    contains(dependents.open(box, EXT), "undefined symbol: _ZN4demo4goneEi")
    local miss = "symbol: demo/ext.so uses demo::gone(int), which nothing that it loads defines"
    are(findings(), "error " .. miss .. " (")
    are(findings(nil, "--allow", "symbol:demo/ext.so"))
    are(findings { metadata = 'Requires-Dist: pytest; extra == "test"\n' }, "error " .. miss)
    are(findings { metadata = "Requires-Dist: Core_Lib\n" },
      "warning " .. miss .. ", unless a requirement that was not read (core-lib) does")
    box:write("tree/demo/__init__.py", "import os, sys\nsys.setdlopenflags(os.RTLD_LAZY)\n")
    are(findings(), "warning " .. miss .. ", unless demo/__init__.py loads")
    box:write("tree/demo/__init__.py", "import ctypes\nctypes.CDLL('libmpi.so', mode=256)\n")
    are(findings(), "warning " .. miss .. ", unless demo/__init__.py loads")
    box:write("tree/demo/__init__.py", "")
    dependents.module(project, "tree/demo/first.so", { "dlopen" })
    are(findings { platform = "manylinux_2_34_x86_64" }, "warning " .. miss .. ", unless demo/first.so opens")
    box:ok "rm tree/demo/*"
    project:library("tree/demo/plugin.so", "void _ZN4demo4goneEi(void); void start(void) { _ZN4demo4goneEi(); }")
    are(findings(), "warning " .. miss:gsub("ext", "plugin") .. ", unless whatever opens it does")
  end)

  it("only warns of a sanitizer's functions, which are meant to be preloaded", function()
    module { "__asan_init" }
    are(findings(), "warning symbol: demo/ext.so uses __asan_init")
  end)

  it("names the platform's library that a module was not linked with", function()
    if not sandbox.demangles then
      return pending "there is no libstdc++ for pkgrun's machine"
    end
    module { "_Znwm", "adler32" }
    contains(dependents.open(box, EXT), "undefined symbol")
    local found = findings()
    are(found, "error symbol: demo/ext.so uses operator new(unsigned long)", "warning symbol: demo/ext.so uses adler32")
    contains(found, "libstdc++.so.6 has it, but is not loaded (link it with that library)")
  end)

  it("fails a program for what it binds at its start, and warns of what it binds at a call", function()
    project:library("tree/demo/libown.so", defining { "rare" })
    local source = "void rare(void); int main(int count, char **words) { if (count > 1) rare(); return 0; }"
    box:cc("tree/demo/lazy", source, "tree/demo/libown.so", ORIGIN, "-Wl,-z,lazy")
    box:cc("tree/demo/now", source, "tree/demo/libown.so", ORIGIN, "-Wl,-z,now")
    project:library("tree/demo/libown.so", "")
    assert.same({ 0, 127 }, { box:run({ "tree/demo/lazy" }).status, box:run({ "tree/demo/now" }).status })
    are(findings { platform = "manylinux_2_34_x86_64" }, "error symbol: demo/now uses rare",
      "warning symbol: demo/lazy uses rare, which nothing that it loads defines, so the program stops when it calls")
  end)

  it("fails a program for a variable that it copies from a library", function()
    project:library("tree/demo/libown.so", "int count;")
    box:cc("tree/demo/tool", "extern int count; int main(void) { return count; }", "tree/demo/libown.so", ORIGIN,
      "-fno-pie", "-no-pie")
    local options = { platform = "manylinux_2_34_x86_64" }
    are(findings(options))
    project:library("tree/demo/libown.so", "")
    contains(box:run({ "tree/demo/tool" }).stderr, "undefined symbol: count")
    are(findings(options), "error symbol: demo/tool uses count, which nothing that it loads defines (")
  end)

  it("warns of a symbol without a version that the tag's platform lacks, unless the wheel brings it", function()
    local leaf = project:library("tree/demo/libleaf.so", "", "-nostdlib")
    module({ "arc4random" }, "-nostdlib", project:library("tree/demo/libmid.so", "", leaf, ORIGIN), ORIGIN)
    are(findings(), "warning symbol: demo/ext.so uses arc4random, which libc.so.6 has only from GLIBC_2.36 on")
    are(findings { platform = "manylinux_2_36_x86_64" })
    project:library(leaf, defining { "arc4random" })
    are(findings())
  end)

  it("accepts every name that the installed musl defines", function()
    if not sandbox.has "musl-gcc" then
      return pending "musl-gcc is not installed"
    end
    local names = box:ok "nm -Dj --defined-only /lib/ld-musl-*.so.1"
    contains(names, "\nfopen\n")
    box:write { ["all.s"] = ".data\n" .. names:gsub("%S+", ".dc.a %0"), ["tree/demo/__init__.py"] = "" }
    box:ok { "musl-gcc", "-shared", "-Wl,-z,noexecstack", "all.s", "-o", "tree/demo/liball.so" }
    are(findings { platform = "musllinux_1_2_" .. box:ok("uname -m"):match "%S+" })
  end)

  it("names the symbol that was meant, and why it differs", function()
    if not sandbox.demangles then
      return pending "there is no libstdc++ for pkgrun's machine"
    end
    local function library(file, abi, source, ...)
      box:write("source.cpp", "#include <bits/stringfwd.h>\n" .. source)
      box:ok { "c++", "-shared", "-fPIC", "-D_GLIBCXX_USE_CXX11_ABI=" .. abi, "source.cpp", "-o", file, { ... } }
    end
    box:write { ["tree/demo/__init__.py"] = "", ["new.map"] = "V1 { }; V2 { moved; };", ["old.map"] = "V1 { moved; };" }
    library("tree/demo/libcore.so", 1, 'extern "C" void moved() {}', "-Wl,--version-script=old.map,-soname,libcore.so")
    library(EXT, 0, [[namespace core { void greet(const std::string &); void scale(int); } void plain();
      extern "C" void moved();
      extern "C" void PyInit_ext(std::string &s) { core::greet(s); core::scale(1); plain(); moved(); }]],
      "tree/demo/libcore.so", ORIGIN)
    library("tree/demo/libcore.so", 1, [[namespace core { void greet(const std::string &) {} void scale(long, bool) {} }
      extern "C" void plain() {} extern "C" void moved() {}]], "-Wl,--version-script=new.map")
    local found = findings()
    are(found, "error symbol", "error symbol", "error symbol", "error symbol")
    contains(found, "uses core::greet(std::string const&), which nothing that it loads defines; the nearest is "
      .. "core::greet(std::__cxx11::basic_string<char,")
    contains(found, "compile the first with -D_GLIBCXX_USE_CXX11_ABI=1")
    contains(found, "core::scale(int), which nothing that it loads defines; the nearest is core::scale(long, bool) in")
    contains(found, 'the nearest is plain in demo/libcore.so (one is compiled as C and the other as C++')
    contains(found, "uses moved@V1, which nothing that it loads defines; the nearest is moved@V2")
  end)

  it("only warns of a library that the wheel's launcher may have opened by its path", function()
    local vm = project:library("tree/demo/lib/server/libvm.so", defining { "vm" })
    project:library("tree/demo/lib/libj.so", "void vm(void); void j(void) { vm(); }", vm, ORIGIN)
    are(findings(), "error unreachable")
    box:cc("tree/demo/launch", [[#include <dlfcn.h>
      int main(void) { return !(dlopen("$ORIGIN/lib/server/libvm.so", 2) && dlopen("$ORIGIN/lib/libj.so", 2)); }]])
    box:ok { "tree/demo/launch" }
    are(findings { platform = "manylinux_2_34_x86_64" }, "warning unreachable")
    project:library(vm, "", project:library("tree/demo/lib/server/libgc.so", defining { "vm" }), ORIGIN)
    are(findings { platform = "manylinux_2_34_x86_64" }, "warning unreachable")
    project:library(vm, "")
    box:ok "rm tree/demo/lib/server/libgc.so"
    are(findings { platform = "manylinux_2_34_x86_64" }, "warning unreachable", "warning symbol")
  end)

  it("judges a version that is needed from the loader, and not from libc", function()
    project:library("tree/demo/libl.so", "extern const unsigned __rseq_size; int f(void) { return __rseq_size; }")
    are(findings(), "error version: demo/libl.so needs GLIBC_2.35 (__rseq_size) from ld-linux-x86-64.so.2")
    contains(project:repair(project:pack()), "-manylinux_2_35_x86_64.whl")
  end)

  it("grafts the libraries that a filter names, and goes on without an auxiliary one", function()
    project:library("sys/libreal.so", "int answer(void) { return 42; }")
    project:library("sys/libfast.so", "int bonus(void) { return 100; }")
    project:library("sys/libfront.so", "int answer(void) { return 0; } int bonus(void) { return 0; }", ORIGIN,
      "-Wl,--filter=libreal.so")
    project:library("sys/libslow.so", "int bonus(void) { return 0; }", ORIGIN, "-Wl,-f,libfast.so,-f,libabsent.so")
    project:extension(EXT, "int answer(void), bonus(void);", "answer() + bonus()", "sys/libslow.so", "sys/libfront.so",
      project:rpath "sys")
    local wheel = project:pack()
    are(dependents.findings(box, (project:repair(wheel))))
    assert.equal(142, project:value())
    box:ok "rm sys/libreal.so"
    contains(project:refused(wheel), "libfront.so needs libreal.so, which was not found")
  end)
end)
