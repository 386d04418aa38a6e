-- Repairs of wheels and build trees that are laid out in unusual ways.
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

projects.describe("a repair", function(project, box)
  it("grafts libraries that need each other, past a linker script of the same name", function()
    project:library("sys/libeven.so", "")
    project:library("sys/libodd.so", "int even(int); int odd(int n) { return n && even(n - 1); }", "sys/libeven.so")
    project:library("sys/libeven.so", "int odd(int); int even(int n) { return !n || odd(n - 1); }", "sys/libodd.so")
    box:write("dev/libodd.so", "INPUT(libodd.so.1)\n")
    project:extension("tree/demo/sub/ext.so", "int even(int);", "even(10)", "sys/libeven.so")
    project:repair(project:pack(), { "--search", "dev", "--search", "sys" })
    assert.equal(2, #box:files "site/demo.libs")
    assert.equal(1, project:value "demo.sub.ext")
  end)

  it("says when a colon in a directory's name is why a library is not found", function()
    local library, cause = project:library("sys/12:30:00/liba.so", ""), "12:30:00 has it, but a search path splits"
    project:library("tree/demo/libb.so", "", library, project:rpath "sys/12:30:00")
    contains(project:refused(project:pack()), cause)
    contains(box:pkgrun({ "lddtree", "tree/demo/libb.so" }).stderr, cause)
    project:library("tree/demo/libb.so", "", library)
    local wheel, env = project:pack(), { LD_LIBRARY_PATH = "/none:" .. box:path "sys/12:30:00" }
    contains(box:pkgrun({ "repair", wheel, env = env }).stderr, cause)
    contains(project:refused(wheel, { "--ldpaths", "sys/12:30:00" }), cause)
    project:repair(wheel, { "--search", "sys/12:30:00" })
    box:ok "mv sys/12* sys/plain"
    contains(project:refused(wheel, { "--search", "none:sys/plain" }), "sys/plain has it, but search (--search) takes")
  end)

  it("says when a colon in a directory's name keeps it off an rpath", function()
    project:library("tree/demo/libb.so", "", project:library("tree/demo/a:b/liba.so", ""))
    contains(project:refused(project:pack()), 'needs liba.so, but the rpath to it, $ORIGIN/a:b, would split at the ":"')
    local messages = box:pkgrun({ "elf", "--set-rpath", box:path "tree/demo/a:b", "tree/demo/libb.so" }).stderr
    contains(messages, "tree/demo/a:b is a directory, but an rpath splits")
  end)

  it("passes over a directory on the way that it may not list", function()
    project:library("tree/demo/libb.so", "")
    project:library("sys/libplugin.so", "")
    local wheel = project:pack()
    box:ok "mkdir -m 0 closed"
    local result = box:pkgrun_as_user { "repair", wheel, "--include", "libplugin*",
      env = { LD_LIBRARY_PATH = "closed:closed/lib:sys" } }
    contains(result.stderr, "as demo.libs/libplugin.so")
  end)

  it("leaves a wheel that auditwheel repaired as it is", function()
    project:answer()
    box:ok { sandbox.judge "auditwheel", "repair", project:pack(), "-w", "theirs",
      env = { PATH = sandbox.judge "" .. ":" .. os.getenv "PATH" } }
    local theirs = box:files("theirs")[1]
    assert.equal("wheelhouse/" .. theirs, (project:repair("theirs/" .. theirs, { "--strict" })))
    box:ok "unzip -q theirs/*.whl -d expected && diff -r -x RECORD -x WHEEL expected site"
  end)

  describe("of a wheel with two libraries of one name", function()
    before_each(function()
      project:library("sys/a/libsame.so", "int same(void) { return 1; }")
      project:library("sys/b/libsame.so", "int same(void) { return 2; }")
      box:ok "mkdir -p tree/demo; cp -r sys/a sys/b tree/demo"
    end)

    it("gives each module the one that it was linked with, and warns that a process can have only one", function()
      project:extension("tree/demo/one.so", "int same(void);", "same()", "sys/a/libsame.so", project:rpath "sys/a")
      project:extension("tree/demo/two.so", "int same(void);", "same()", "sys/b/libsame.so", project:rpath "sys/b")
      contains(select(2, project:repair(project:pack())),
        "demo/two.so needs demo/b/libsame.so, but gets demo/a/libsame.so if demo/one.so is imported first")
      assert.equal(2, project:value "demo.two")
      assert.equal(1, project:value("demo.two", "import demo.one"))
    end)

    it("does not dedupe copies of a library that $ORIGIN leads to one each", function()
      project:library("tree/demo/a/libmid.so", "", "sys/a/libsame.so", "-Wl,-rpath,$ORIGIN")
      box:ok "cp tree/demo/a/libmid.so tree/demo/b"
      project:extension("tree/demo/b/ext.so", "int same(void);", "same()", "tree/demo/b/libmid.so",
        "-Wl,-rpath,$ORIGIN")
      project:repair(project:pack(), { "--dedupe" })
      assert.equal(2, project:value "demo.b.ext")
    end)

    it("refuses an rpath on which the wrong one would come first", function()
      project:library("tree/demo/a/libother.so", "")
      project:extension("tree/demo/ext.so", "int same(void);", "same()", "tree/demo/a/libother.so", "sys/b/libsame.so",
        project:rpath "sys/b")
      contains(project:refused(project:pack()), "needs demo/b/libsame.so, but would find demo/a/libsame.so first")
    end)
  end)

  it("excludes or finds by its name a library that is needed by its path", function()
    box:cc("sys/old/libraw.so", "int raw(void) { return 6; }")
    project:extension("tree/demo/ext.so", "int raw(void);", "raw()", box:path "sys/old/libraw.so")
    local wheel = project:pack()
    project:repair(wheel, { "--exclude", "libraw.so*" })
    assert.same({ "libraw.so", "libc.so.6" }, project:dynamic("site/demo/ext.so").NEEDED)
    box:ok "mv sys/old sys/new"
    project:repair(wheel, { "--search", "sys/new" })
    assert.equal(6, project:value())
  end)

  it("does not link a module to the libpython that the wheel holds for its programs", function()
    project:library("tree/demo/lib/libpython3.13.so.1.0", "")
    project:extension("tree/demo/ext.so", "", "3", "tree/demo/lib/libpython3.13.so.1.0")
    project:repair(project:pack())
    assert.same({ NEEDED = { "libc.so.6" } }, project:dynamic "site/demo/ext.so")
  end)

  it("does not trust an rpath that passes through a directory which the wheel lacks", function()
    project:library("tree/demo/lib64/libown.so", "")
    project:extension("tree/demo/ext.so", "", "4", "tree/demo/lib64/libown.so", "-Wl,-rpath,$ORIGIN/lib/../lib64")
    local wheel = project:pack { platform = "manylinux_2_28_x86_64" }
    contains(box:pkgrun({ "check", wheel }).stdout, "error: demo/ext.so needs libown.so")
    project:repair(wheel)
    assert.equal(4, project:value())
    box:write("tree/demo/lib/README", "")
    assert.equal(0, box:pkgrun({ "check", project:pack { platform = "manylinux_2_28_x86_64" } }).status)
  end)

  it("brings the platform's libraries only when they are named, and says when a copy goes unused", function()
    project:library("sys/libzip_plugin.so", "")
    project:library("sys/libz.so.1", "")
    project:library("tree/demo/lib/libexpat.so.1", "")
    project:extension("tree/demo/ext.so", "", "0", "tree/demo/lib/libexpat.so.1")
    local _, messages = project:repair(project:pack(), { "--include", "sys/libz*" })
    assert.same({ "libzip_plugin.so" }, box:files "site/demo.libs")
    contains(messages, "demo/ext.so gets the system's libexpat.so.1; if it should get demo/lib/libexpat.so.1")
  end)

  it("grafts into the top of a directory of .data", function()
    project:library("sys/libanswer.so.1", "int answer(void) { return 42; }")
    project:extension("tree/demo/ext.so", "int answer(void);", "answer()", "sys/libanswer.so.1")
    project:repair(project:pack(), { "--search", "sys", "--into", ".data/platlib" })
    assert.equal(42, project:value "demo.ext")
  end)

  it("grafts beside a program in .data/data, when it is told to", function()
    project:library("sys/libanswer.so.1", "int answer(void) { return 42; }")
    box:cc("tree/demo-1.0.data/data/bin/tool", "int answer(void); int main(void) { return answer(); }",
      "sys/libanswer.so.1", project:rpath "sys")
    local wheel = project:pack()
    contains(project:refused(wheel), '(--into) ".data/data/lib"')
    local bin = box:install((project:repair(wheel, { "--into", ".data/data/lib" })))
    box:ok "rm -r sys"
    assert.equal(42, box:run({ bin .. "/tool" }).status)
  end)
end)
