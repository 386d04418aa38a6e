-- The policy for each library in a repair: exclude, provided_by, include, keep_name, forbid, dedupe and frozen members.
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

projects.describe("a repair's policy", function(project, box)
  it("exclude leaves a library and what it needs alone, by name or by path", function()
    project:library("sys/libdeep.so", "")
    project:library("sys/vendor/libdriver.so.1", "", "sys/libdeep.so", project:rpath "sys")
    project:answer(nil, "sys/vendor/libdriver.so.1", project:rpath "sys/vendor")
    local wheel = project:pack()
    for _, exclude in ipairs { "libdriver.so*", "*/vendor/*" } do
      project:repair(wheel, { "--exclude", exclude })
      assert.same({ project:graft_name "sys/libanswer.so.1" }, box:files "site/demo.libs")
      assert.equal("libdriver.so.1", project:dynamic("site/demo/ext.so").NEEDED[2])
    end
  end)

  it("exclude points out a near miss, and keeps quiet about the unused", function()
    project:answer()
    local _, messages = project:repair(project:pack(), { "--exclude", "libanswer.so", "--exclude", "libunused.so" })
    contains(messages, 'the exclude "libanswer.so" does not match libanswer.so.1; did you mean "libanswer.so*"?')
    assert.not_matches("libunused", messages)
  end)

  it("exclude is the only advice for a driver that is not found", function()
    project:library("stubs/libcuda.so.1", "")
    project:answer(nil, "stubs/libcuda.so.1")
    local report = project:refused(project:pack(), { "--ldpaths", box:path "sys" })
    contains(report, "fix: it belongs to a driver, so leave it to the user's system with exclude (--exclude)\n")
  end)

  it("forbid fails even when the library is excluded", function()
    project:library("sys/libcudart.so.12", "")
    project:answer(nil, "sys/libcudart.so.12")
    local report = project:refused(project:pack(), { "--exclude", "libcuda*", "--forbid", "libcuda*" })
    contains(report, "demo/ext.so needs libcudart.so.12, which is forbidden")
  end)

  it("provided_by adds an rpath to the other wheel", function()
    project:answer()
    project:repair(project:pack(), { "--provided-by", "libans*=other/lib" })
    assert.is_false(box:exists "site/demo.libs")
    box:ok "mkdir -p site/other/lib && cp sys/libanswer.so.1 site/other/lib"
    assert.equal(42, project:value())
  end)

  it("include grafts a library and its needs where dlopen finds it", function()
    project:library("sys/libhelp.so", "int help(void) { return 8; }")
    project:library("sys/libplug.so.1.0", "int help(void); int plug(void) { return help(); }", "sys/libhelp.so",
      "-Wl,-soname,libplug.so.1")
    box:ok "ln -s libplug.so.1.0 sys/libplug.so.1; ln -s libplug.so.1 sys/libplug.so"
    project:extension("tree/demo/ext.so", "#include <dlfcn.h>",
      '((int (*)(void))dlsym(dlopen("libplug.so.1", 2), "plug"))()')
    local wheel = project:pack()
    project:repair(wheel, { "--include", "libplug*", "--search", "sys" })
    assert.same({ project:graft_name "sys/libhelp.so", "libplug.so.1" }, box:files "site/demo.libs")
    assert.equal(8, project:value())
    contains(project:refused(wheel, { "--include", "libplug*" }), 'no x86_64 library matches "libplug*"')
  end)

  it("keep_name and into put a library under its own name beside the module", function()
    project:answer()
    project:repair(project:pack(), { "--keep-name", "libanswer*", "--into", "demo" })
    assert.same({ "ext.so", "libanswer.so.1" }, box:files "site/demo")
    assert.equal("$ORIGIN", project:dynamic("site/demo/ext.so").RPATH)
    assert.equal(42, project:value())
  end)

  it("keep_name is refused, before anything is changed, for a name that a member has", function()
    project:answer()
    box:write("tree/demo.libs/libanswer.so.1", "not a library")
    contains(project:refused(project:pack(), { "--keep-name", "*" }), "cannot keep the name demo.libs/libanswer.so.1")
  end)

  it("holds for each wheel that is given, with a warning if one replaces another", function()
    project:answer()
    local wheel = project:pack()
    box:ok { "cp", "--parents", wheel, "sys" }
    contains(box:pkgrun { "repair", wheel, "sys/" .. wheel }.stderr, "has replaced the repair of " .. wheel)
  end)

  it("two different libraries of one name both ship, unless they must keep it", function()
    for index, name in ipairs { "one", "two" } do
      local library = project:library("sys/" .. name .. "/libsame.so", ("int same(void) { return %d; }"):format(index))
      project:extension("tree/demo/" .. name .. ".so", "int same(void);", "same()", library,
        project:rpath("sys/" .. name))
    end
    local wheel = project:pack()
    project:repair(wheel)
    assert.equal(2, project:value("demo.two", "import demo.one"))
    contains(project:refused(wheel, { "--keep-name", "*" }), "cannot both keep the name demo.libs/libsame.so")
  end)

  it("dedupe keeps one of several links to a library, which is then initialised once", function()
    box:cc("sys/libx.so.1.2", "static int count; int next(void) { return ++count; }")
    box:ok "mkdir -p tree/demo; for name in libx.so libx.so.1 libx.so.1.2; do cp sys/libx.so.1.2 tree/demo/$name; done"
    project:extension("tree/demo/one.so", "int next(void);", "next()", "-Ltree/demo", "-l:libx.so.1",
      "-Wl,-rpath,$ORIGIN")
    project:extension("tree/demo/two.so", "int next(void);", "next()", "-Ltree/demo", "-l:libx.so.1.2",
      "-Wl,-rpath,$ORIGIN")
    local wheel = project:pack()
    local _, messages = project:repair(wheel)
    assert.matches("demo/libx.so is also there as demo/libx.so.1, demo/libx.so.1.2, which wastes [%d.]+ kB",
      messages)
    assert.equal(1, project:value("demo.two", "import demo.one"))
    project:repair(wheel, { "--dedupe" })
    assert.same({ "libx.so", "one.so", "two.so" }, box:files "site/demo")
    assert.equal(2, project:value("demo.two", "import demo.one"))
  end)

  it("a frozen member keeps its bytes, and its libraries come to it", function()
    project:answer()
    project:library("sys/libcuda.so.1", "")
    project:library("tree/demo/libown.so", "int own(void) { return 100; }")
    project:extension("tree/demo/kernels.so", "int answer(void), own(void);", "answer() + own()", "sys/libanswer.so.1",
      "tree/demo/libown.so", "sys/libcuda.so.1", "-Wl,-rpath,$ORIGIN/../torch/lib:$ORIGIN")
    project:repair(project:pack(),
      { "--frozen", "demo/kernels.so", "--exclude", "libcuda*", "--search", "sys", "--strip" })
    assert(box:read "tree/demo/kernels.so" == box:read "site/demo/kernels.so")
    assert.same({ "ext.so", "kernels.so", "libanswer.so.1", "libown.so" }, box:files "site/demo")
    assert.is_false(box:exists "site/demo.libs")
    box:ok "cp sys/libcuda.so.1 site/demo"
    assert.equal(142, project:value "demo.kernels")
    assert.equal(42, project:value())
  end)

  it("a frozen member's libraries go where into says, if its rpath leads there", function()
    project:answer(nil, "-Wl,-rpath,$ORIGIN:$ORIGIN/../vendor")
    project:repair(project:pack(), { "--frozen", "demo/ext.so", "--into", "vendor" })
    assert.same({ "libanswer.so.1" }, box:files "site/vendor")
    assert.equal(42, project:value())
  end)

  it("a frozen member without an rpath into the wheel fails, with what to do", function()
    project:library("tree/demo/lib/libown.so", "")
    project:answer(nil, "tree/demo/lib/libown.so")
    local report = project:refused(project:pack(), { "--frozen", "demo/ext.so" })
    contains(report, "demo/ext.so is frozen and needs libanswer.so.1, but has no rpath into the wheel")
    contains(report, "-Wl,-rpath,'$ORIGIN'")
    contains(project:refused(project:pack(), { "--frozen=ext.so" }), "--frozen: no member of in/demo-")
    contains(report, "its rpath does not lead to demo/lib/libown.so")
  end)
end)
