-- pkgrun repair: grafts, rpaths and tags.
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

projects.describe("pkgrun repair", function(project, box)
  it("gives auditwheel's file name, grafts and dynamic entries, and the wheel imports", function()
    project:library("sys/libinner.so.2.5", "int inner(void) { return 40; }", "-Wl,-soname,libinner.so.2")
    box:ok "ln -s libinner.so.2.5 sys/libinner.so.2"
    project:library("sys/libouter.so.1", "int inner(void); int outer(void) { return inner() + 2; }",
      "sys/libinner.so.2")
    project:extension("tree/demo/ext.so", "int outer(void);", "outer()", "sys/libouter.so.1", project:rpath "sys")
    local wheel = project:pack()
    local path = sandbox.judge "" .. ":" .. os.getenv "PATH"
    box:ok { sandbox.judge "auditwheel", "repair", wheel, "-w", "theirs", "--plat", "manylinux_2_28_x86_64",
      env = { PATH = path } }
    box:ok "unzip -q theirs/*.whl -d expected"

    local repaired, messages = project:repair(wheel, { "--plat", "manylinux_2_28_x86_64" })
    assert.equal("wheelhouse/" .. box:files("theirs")[1], repaired)
    assert.same(box:files "expected/demo.libs", box:files "site/demo.libs")
    for _, file in ipairs { "demo/ext.so", "demo.libs/" .. project:graft_name "sys/libouter.so.1",
      "demo.libs/" .. project:graft_name "sys/libinner.so.2.5" } do
      assert.same(project:dynamic("expected/" .. file), project:dynamic("site/" .. file))
    end
    assert.equal(42, project:value())
    assert.matches("grafted %S+/sys/libinner.so.2.5 %([%d.]+ kB%)", messages)
  end)

  it("follows auditwheel's flags and variables", function()
    project:answer()
    local wheel = project:pack()
    local function tag(arguments)
      return project:repair(wheel, arguments):match "([^-]+)%.whl$"
    end
    assert.equal("manylinux1_x86_64.manylinux_2_5_x86_64", tag {})
    assert.equal("manylinux2014_x86_64.manylinux_2_17_x86_64", tag { "--plat=manylinux2014_x86_64", "--only-plat" })
    assert.equal("manylinux_2_33_x86_64", tag { "--only-plat", env = { AUDITWHEEL_PLAT = "manylinux_2_33" } })
    assert.equal("linux_x86_64", tag { "--no-update-tags", "-L", "/core/lib", "--strip" })
    assert.equal("$ORIGIN/core/lib", project:dynamic("site/demo/ext.so").RPATH)
    assert.not_matches("symtab", box:ok "readelf -SW site/demo/ext.so site/demo/core/lib/*")
    assert.equal(42, project:value())
    local stored = project:repair(wheel, { "-w", "stored", env = { AUDITWHEEL_ZIP_COMPRESSION_LEVEL = "0" } })
    assert(#box:read(stored) > 3 * #box:read((project:repair(wheel, { "-z", "9" }))))
  end)

  it("refuses a wrong call, and a platform that the binaries are not for", function()
    project:answer()
    local wheel = project:pack()
    for _, flags in ipairs { { "--plat", "manylinux_2.28" }, { "-z", "x" }, { "--provided-by", "libtorch.so" } } do
      local result = box:pkgrun { "repair", wheel, flags }
      assert.equal(2, result.status)
      contains(result.stderr, flags[2])
    end
    contains(project:refused(wheel, { "--plat", "manylinux_2_28_aarch64" }), "demo/ext.so is for x86_64")
    contains(project:refused(wheel, { "--plat", "musllinux_1_2" }), "no binary for x86_64 with musl")
    contains(project:refused(wheel, { "--into", "../up" }), "below site-packages")
  end)

  it("copies a pure wheel only when it is allowed to", function()
    box:write("tree/demo.py", "")
    local wheel = project:pack { python = "py3-none", platform = "any" }
    contains(project:refused(wheel), "--allow-pure-python-wheel")
    assert.equal(box:read(wheel), box:read((project:repair(wheel, { "--allow-pure-python-wheel" }))))
  end)

  it("gives the same bytes under another umask, time zone and directory, and when repeated", function()
    project:answer()
    local wheel = project:pack()
    local first = project:repair(wheel)
    box:ok(("umask 077; mkdir other; cd other; TZ=Asia/Tokyo %s repair ../%s"):format(sandbox.quote(sandbox.pkgrun),
      wheel))
    assert(box:read(first) == box:read("other/" .. first))
    assert(box:read(first) == box:read((project:repair(first, { "-w", "again" }))))
  end)

  it("uses the wheel's own copy of a library that an rpath finds in the build tree", function()
    project:library("sys/libasio.so", "int asio(void) { return 7; }")
    box:cc("tree/demo/bin/master", "int asio(void); int main(void) { return asio(); }", "sys/libasio.so",
      project:rpath "sys")
    box:ok "cp sys/libasio.so tree/demo/"
    project:repair(project:pack())
    assert.is_false(box:exists "site/demo.libs")
    assert.equal("$ORIGIN/..", project:dynamic("site/demo/bin/master").RPATH)
    assert.equal(7, box:run("rm -r sys; site/demo/bin/master").status)
  end)

  it("adds an rpath to a library that the wheel holds, also under a longer name than its soname", function()
    project:library("tree/demo/lib/libown.so.1.4", "int own(void) { return 5; }", "-Wl,-soname,libown.so.1")
    project:extension("tree/demo/ext.so", "int own(void);", "own()", "tree/demo/lib/libown.so.1.4")
    project:repair(project:pack())
    assert.equal("$ORIGIN/lib", project:dynamic("site/demo/ext.so").RPATH)
    assert.equal(5, project:value())
  end)

  it("removes the build machine's rpaths from a member with no outside needs, and keeps the rest", function()
    project:extension("tree/demo/ext.so", "", "1",
      "-Wl,-rpath,/home/ci/build/lib:$ORIGIN/../nvidia/lib:lib:$ORIGIN/../../x")
    project:extension("tree/demo/plain.so", "", "2", "-Wl,-rpath,${ORIGIN}/lib")
    contains(select(2, project:repair(project:pack())),
      "removed from the rpath of demo/ext.so: /home/ci/build/lib, lib, $ORIGIN/../../x")
    assert.equal("$ORIGIN/../nvidia/lib", project:dynamic("site/demo/ext.so").RUNPATH)
    assert(box:read "tree/demo/plain.so" == box:read "site/demo/plain.so")
  end)

  it("names the first members that lose an rpath entry, and all with -v", function()
    project:extension("tree/demo/ext.so", "", "1", "-Wl,-rpath,/ci")
    box:ok "cd tree/demo && for name in a b c; do mkdir $name && cp ext.so $name; done"
    local wheel = project:pack()
    contains(select(2, project:repair(wheel)), "c/ext.so: /ci\nremoved from the rpaths of 1 more; -v names them")
    contains(select(2, project:repair(wheel, "-v")), "removed from the rpath of demo/ext.so: /ci")
  end)

  it("names every missing library with the chain that needs it", function()
    project:library("gone/libone.so", "")
    project:library("gone/libtwo.so", "")
    project:library("sys/libmid.so", "", "gone/libtwo.so")
    project:extension("tree/demo/more.so", "", "0", "gone/libone.so")
    project:extension("tree/demo/ext.so", "", "0", "gone/libone.so", "sys/libmid.so", project:rpath "sys")
    local report = project:refused(project:pack())
    contains(report, "demo/ext.so needs libone.so, which was not found\n    the same for demo/more.so")
    contains(report, "libmid.so needs libtwo.so, which was not found\n    loaded by demo/ext.so -> libmid.so")
  end)

  it("names the member, the symbol and the version that are too new", function()
    project:extension("tree/demo/ext.so", "", "gettid()")
    local report = project:refused(project:pack(), { "--plat", "manylinux_2_28" })
    contains(report, "demo/ext.so needs GLIBC_2.30 (gettid) from libc.so.6")
    contains(report, "it fits manylinux_2_31_x86_64")
  end)

  it("keeps the tags of both C libraries on a static program", function()
    box:cc("tree/demo/tool", "int main(void) { return 0; }", "-static")
    local wheel = project:pack { python = "py3-none", platform = "musllinux_1_1_x86_64" }
    assert.matches("%.manylinux_2_5_x86_64.musllinux_1_1_x86_64.whl$",
      (project:repair(wheel, { "--plat", "manylinux1" })))
  end)

  it("counts a graft's symbols, and replaces a tag that they make untrue", function()
    project:library("sys/libnew.so", "int gettid(void); int get(void) { return gettid(); }")
    project:extension("tree/demo/ext.so", "", "0", "sys/libnew.so", project:rpath "sys")
    assert.matches("%-manylinux_2_31_x86_64.whl$",
      (project:repair(project:pack { platform = "manylinux_2_17_x86_64" })))
  end)

  it("prefers a newer tag to a graft, unless the older tag is asked for", function()
    project:library("sys/libexpat.so.1", "")
    project:extension("tree/demo/ext.so", "", "0", "sys/libexpat.so.1", project:rpath "sys")
    local wheel = project:pack()
    assert.matches("%.manylinux_2_12_x86_64.whl$", (project:repair(wheel)))
    assert.is_false(box:exists "site/demo.libs")
    project:repair(wheel, { "--plat", "manylinux1" })
    assert.same({ project:graft_name "sys/libexpat.so.1" }, box:files "site/demo.libs")
  end)

  it("refuses blacklisted symbols, PyFPE, narrow Unicode and a newer instruction set, all in one report", function()
    project:library("sys/libz.so.1", "int zcalloc;")
    project:extension("tree/demo/zlib.so", "extern int zcalloc;", "zcalloc", "sys/libz.so.1")
    project:extension("tree/demo/fpe.so", "extern int PyFPE_counter;", "PyFPE_counter")
    project:extension("tree/demo/narrow.so", "int PyUnicodeUCS2_GetMax(void);", "PyUnicodeUCS2_GetMax()")
    project:extension("tree/demo/fast.so", "", "0", "-Wl,-z,x86-64-v3")
    local report = project:refused(project:pack())
    contains(report, "demo/zlib.so uses zcalloc from libz.so.1")
    contains(report, "demo/fpe.so uses PyFPE_counter")
    contains(report, "demo/narrow.so uses PyUnicodeUCS2_GetMax, which only a Python with narrow Unicode has")
    local shown = box:pkgrun({ "show", "--json", project:pack() }).stdout
    assert.equal("True True True", project:query(shown, "j['pyfpe'], j['ucs2'], j['unsupported_isa']"))
    contains(report, "demo/fast.so needs an x86-64-v3 processor")
    box:ok "rm tree/demo/zlib.so tree/demo/fpe.so tree/demo/narrow.so"
    project:repair(project:pack(), { "--disable-isa-ext-check" })
  end)

  it("drops libpython from an extension module, and makes a program choose", function()
    project:library("sys/libpython3.13t.so.1.0", "int embedded(void) { return 9; }")
    project:extension("tree/demo/ext.so", "", "3", "sys/libpython3.13t.so.1.0", project:rpath "sys")
    box:cc("tree/demo/embed", "int embedded(void); int main(void) { return embedded(); }", "sys/libpython3.13t.so.1.0",
      project:rpath "sys")
    local wheel = project:pack()
    local report = project:refused(wheel)
    contains(report, "demo/embed needs libpython3.13t.so.1.0, and is not an extension module")
    contains(report, "--include")
    project:repair(wheel, { "--include", "libpython3.13t*" })
    assert.same({ "libc.so.6" }, project:dynamic("site/demo/ext.so").NEEDED)
    assert.equal(3, project:value())
    assert.equal(9, box:run("rm -r sys; site/demo/embed").status)
  end)

  it("repairs an extension in .data/platlib and a program in .data/scripts for where they are installed", function()
    project:answer "tree/demo-1.0.data/platlib/demo/ext.so"
    box:cc("tree/demo-1.0.data/scripts/tool", "int answer(void); int main(int n, char **v) { return answer() + n; }",
      "sys/libanswer.so.1", project:rpath "sys")
    box:ok "chmod -x tree/demo-1.0.data/scripts/tool"
    local bin = box:install((project:repair(project:pack())))
    box:ok "rm -r sys"
    assert.equal("42\n", box:ok { bin .. "/python", "-c", "import demo.ext; print(demo.ext.value)" })
    assert.equal(45, box:run({ bin .. "/tool", "a", "b c" }).status)
  end)

  it("grafts a library that is needed by its path, from a directory with awkward characters", function()
    box:cc("sys/a [b]* 库/libraw.so", "int raw(void) { return 6; }")
    project:extension("tree/demo/ext.so", "int raw(void);", "raw()", box:path "sys/a [b]* 库/libraw.so")
    project:repair(project:pack())
    assert.equal(6, project:value())
  end)

  it("records each graft, its hash and its package in an SBOM", function()
    project:library("sys/conda/lib/libconda.so", "")
    box:write("sys/conda/conda-meta/c-2.1-0.json", '{"name": "c", "version": "2.1", "files": ["lib/libconda.so"]}')
    project:answer(nil, "-ldeflate", "sys/conda/lib/libconda.so", project:rpath "sys/conda/lib")
    project:repair(project:pack())
    local sbom = box:read "site/demo-1.0.dist-info/sboms/pkgrun.cdx.json"
    local expected = "[None, 'pkg:conda/c@2.1']"
    assert.equal(expected, project:query(sbom, "[c.get('purl') for c in j['components'][:2]]"))
    assert.equal(box:ok("sha256sum sys/libanswer.so.1"):match "%x+",
      project:query(sbom, "j['components'][0]['hashes'][0]['content']"))
    assert.not_matches(box.dir, sbom, 1, true)
    if sandbox.has "dpkg-query" then
      local version = box:ok { "dpkg-query", "-W", "-f", "${Version}", "libdeflate0" }
      assert.equal("libdeflate0 " .. version,
        project:query(sbom, "j['components'][2]['name'], j['components'][2]['version']"))
    end
  end)
end)
