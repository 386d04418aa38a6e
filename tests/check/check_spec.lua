-- pkgrun check and pkgrun show, on wheels that other tools made.
local projects = require "support.project"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

local MANYLINUX = { platform = "manylinux_2_28_x86_64" }

projects.describe("pkgrun check", function(project, box)
  local function check(status, wheel, ...)
    local result = box:pkgrun { "check", wheel, { ... } }
    assert.equal(status, result.status, result.output)
    return result.stdout
  end

  it("judges a wheel by its contents, whatever this machine has", function()
    project:answer(nil, "-ldeflate")
    local wheel = project:pack(MANYLINUX)
    local report = check(1, wheel)
    contains(report,
      "error: demo/ext.so needs libanswer.so.1, which is neither in the wheel nor a part of manylinux_2_28")
    contains(report, "error: demo/ext.so needs libdeflate.so.0")
    contains(check(0, wheel, "--exclude", "libanswer*", "--provided-by", "libdeflate*=x/lib"),
      "warning: demo/ext.so needs libdeflate.so.0, but no rpath leads to x/lib")
    contains(check(0, project:pack()), "warning: demo/ext.so has the rpath")
    local repaired = project:repair(wheel)
    assert.equal(repaired .. ": ok\n", check(0, repaired, "--strict", "--pypi"))
    contains(check(1, repaired, "--forbid", "libanswer.so*"), "which is forbidden")
  end)

  it("says what an empty entry of an rpath means", function()
    project:extension("tree/demo/ext.so", "", "1", "-Wl,-rpath,$ORIGIN:")
    contains(check(0, project:pack()), "demo/ext.so has an empty entry in its rpath, which means the current directory")
  end)

  it("fails a library that the loader would not find in the wheel", function()
    project:library("tree/demo/lib/libleaf.so", "")
    project:library("tree/demo/lib/libmid.so", "", "tree/demo/lib/libleaf.so")
    for flag, status in pairs { ["--enable-new-dtags"] = 1, ["--disable-new-dtags"] = 0 } do
      project:extension("tree/demo/ext.so", "", "1", "tree/demo/lib/libmid.so", "-Wl,-rpath,$ORIGIN/lib," .. flag)
      local wheel = project:pack(MANYLINUX)
      project:unpack(wheel)
      assert.equal(status == 0, project:value() == 1)
      contains(check(status, wheel),
        status == 1 and "needs libleaf.so, but no rpath leads to demo/lib/libleaf.so" or "ok")
    end
  end)

  it("only warns where a package's own module has loaded the library first", function()
    project:library("tree/demo/lib/libcore.so", "")
    project:extension("tree/demo/ext.so", "", "1", "tree/demo/lib/libcore.so", "-Wl,-rpath,$ORIGIN/lib")
    project:extension("tree/demo/sub/inner.so", "", "2", "tree/demo/lib/libcore.so")
    contains(check(0, project:pack(MANYLINUX)), "warning: demo/sub/inner.so needs libcore.so")
    box:ok "mv tree/demo/sub/inner.so tree/demo"
    contains(check(1, project:pack(MANYLINUX)), "error: demo/inner.so needs libcore.so")
  end)

  it("fails a linker script that the loader meets before the library", function()
    project:library("tree/demo/lib/libown.so", "")
    box:write("tree/demo/libown.so", "INPUT(lib/libown.so)\n")
    for rpath, status in pairs { ["$ORIGIN:$ORIGIN/lib"] = 1, ["$ORIGIN/lib:$ORIGIN"] = 0 } do
      project:extension("tree/demo/ext.so", "", "1", "tree/demo/lib/libown.so", "-Wl,-rpath," .. rpath)
      local wheel = project:pack(MANYLINUX)
      project:unpack(wheel)
      assert.equal(status == 0, project:value() == 1)
      contains(check(status, wheel), status == 1 and "leads to demo/libown.so, which is not a library" or "ok")
    end
  end)

  it("fails a program that only the build machine's loader can start", function()
    local loader = "/nix/store/glibc/lib/ld-linux-x86-64.so.2"
    box:cc("tree/demo/tool", "int main(void) { return 0; }", "-Wl,-dynamic-linker," .. loader)
    local wheel = project:pack { platform = "manylinux_2_34_x86_64" }
    contains(check(1, wheel), "demo/tool is started by " .. loader)
    check(0, wheel, "--exclude", loader)
    check(0, project:pack())
  end)

  it("only warns of a program whose rpath names one Python's site-packages", function()
    project:library("tree/demo/libown.so", "")
    for directory, status in pairs { demo = 0, other = 1 } do
      box:cc("tree/demo-1.0.data/scripts/tool", "int main(void) { return 0; }", "-Wl,--no-as-needed",
        "tree/demo/libown.so", "-Wl,-rpath,$ORIGIN/../lib/python3.11/site-packages/" .. directory)
      contains(check(status, project:pack { platform = "manylinux_2_34_x86_64" }), "tool needs libown.so")
    end
  end)

  it("fails an extension module with the suffix of another architecture", function()
    project:extension("tree/demo/ext.cpython-312-aarch64-linux-gnu.so", "", "0")
    contains(check(1, project:pack { python = "cp312-cp312" }), 'with "x86_64" in place of "aarch64"')
  end)

  it("fails two different members that are installed as one file", function()
    box:write { ["tree/demo/a.py"] = "one", ["tree/demo-1.0.data/platlib/demo/a.py"] = "one" }
    check(0, project:pack())
    box:write("tree/demo/a.py", "two")
    contains(check(1, project:pack()), "demo/a.py and demo-1.0.data/platlib/demo/a.py differ")
  end)

  it("fails a .data directory that installers do not know", function()
    box:write("tree/demo-1.0.data/lib/a.txt", "")
    contains(check(1, project:pack()), "demo-1.0.data/lib/a.txt cannot be installed")
  end)

  it("fails a symbol version that the bundled library lacks", function()
    box:write { ["v1.map"] = "V1 { *; };", ["v2.map"] = "V2 { *; };" }
    project:library("sys/libv.so", "int v(void) { return 1; }", "-Wl,--version-script=v2.map")
    project:library("tree/demo/libv.so", "int v(void) { return 1; }", "-Wl,--version-script=v1.map")
    project:extension("tree/demo/ext.so", "int v(void);", "v()", "sys/libv.so", "-Wl,-rpath,$ORIGIN")
    contains(check(1, project:pack(MANYLINUX)), "demo/ext.so needs V2 (v), which demo/libv.so does not define")
  end)

  it("accepts the wheel's own libatomic under a tag that promises none", function()
    box:write("atomic.map", "LIBATOMIC_1.0 { *; };")
    project:library("sys/libatomic.so.1", "int load(void) { return 1; }", "-Wl,--version-script=atomic.map")
    project:extension("tree/demo/ext.so", "int load(void);", "load()", "sys/libatomic.so.1", "-Wl,-rpath,$ORIGIN")
    local old = { platform = "manylinux2014_x86_64" }
    contains(check(1, project:pack(old)), "needs LIBATOMIC_1.0 (load) from libatomic.so.1")
    box:ok "cp sys/libatomic.so.1 tree/demo"
    check(0, project:pack(old))
  end)

  it("fails a tag for another architecture, libc or glibc", function()
    project:extension("tree/demo/ext.so", "", "gettid()")
    for platform, message in pairs {
      manylinux_2_17_aarch64 = "is built for x86_64, but the wheel is tagged manylinux_2_17_aarch64",
      musllinux_1_2_x86_64 = "is built for glibc, but the wheel is tagged musllinux_1_2_x86_64",
      any = "is built for x86_64, but the wheel is tagged any",
      manylinux2014_x86_64 = "needs GLIBC_2.30 (gettid) from libc.so.6, which manylinux_2_17_x86_64 does not have",
    } do
      contains(check(1, project:pack { platform = platform }), message)
    end
  end)

  it("fails a wheel that was renamed or changed by hand", function()
    project:extension("tree/demo/ext.so", "", "0")
    local wheel = project:pack(MANYLINUX)
    local renamed = wheel:gsub("2_28", "2_17")
    box:ok { "cp", wheel, renamed }
    contains(check(1, renamed), "but WHEEL has")
    box:write("extra.txt", "x")
    box:ok { sandbox.judge "python", "-c", "import sys, zipfile; zipfile.ZipFile(sys.argv[1], 'a').write('extra.txt')",
      wheel }
    assert.matches("extra.txt.*RECORD", (check(1, wheel):gsub("RECORD(.*)extra.txt", "extra.txt RECORD")))
  end)

  it("fails an extension module for another Python, unless the wheel also has the right one", function()
    project:extension("tree/demo/ext.cpython-310-x86_64-linux-gnu.so", "", "0")
    for python, status in pairs { ["cp312-cp312"] = 1, ["cp310-abi3"] = 1, ["py3-none"] = 1, ["cp310-cp310"] = 0 } do
      contains(check(status, project:pack { python = python }), status == 1 and "is built for cp310" or "ok")
    end
    project:extension("tree/demo/ext.abi3.so", "", "0")
    check(0, project:pack { python = "cp312-cp312" })
    check(1, project:pack { python = "cp313-cp313t" })
  end)

  it("warns of an executable stack, which strict makes an error", function()
    project:extension("tree/demo/ext.so", "", "0", "-Wl,-z,execstack")
    local wheel = project:pack(MANYLINUX)
    contains(check(0, wheel), "warning: demo/ext.so has an executable stack")
    contains(check(1, wheel, "--strict"), "--clear-execstack")
  end)

  it("waives a kind of finding, everywhere or in the members that match", function()
    project:extension("tree/demo/ext.so", "", "0", "-Wl,-z,execstack")
    project:extension("tree/demo/sub/more.so", "", "gettid()", "-Wl,-z,execstack")
    local wheel = project:pack(MANYLINUX)
    assert.equal(wheel .. ": ok\n", check(0, wheel, "--strict", "--allow", "execstack", "--allow=version:demo/sub/*"))
    local report = check(1, wheel, "--json", "--allow", "execstack:demo/sub/*", "--allow", "version:demo/e*")
    assert.equal("[['demo/sub/more.so'], ['demo/ext.so'], []]",
      project:query(report, "[[p['member'] for p in j['wheels'][0][k]] for k in ('errors', 'warnings', 'notes')]"))
    contains(box:pkgrun({ "check", wheel, "--allow", "execstak" }).stderr, 'did you mean "execstack"')
    project:repair(wheel, { "--strict", "--plat", "manylinux_2_28", "--allow", "execstack", "--allow", "version" })
  end)

  it("fails a truncated binary and a misaligned segment", function()
    local bytes = box:read(project:extension("tree/demo/ext.so", "", "0"))
    local offset_field = string.unpack("<I8", bytes, 33) + 56 + 8 -- of the second program header
    box:write {
      ["tree/demo/cut.so"] = bytes:sub(1, 5000),
      ["tree/demo/ext.so"] = bytes:sub(1, offset_field) .. "\8" .. bytes:sub(offset_field + 2),
    }
    local output = check(1, project:pack(), "--json")
    local damaged = "sorted({e['member'] for e in j['wheels'][0]['errors'] if e['kind'] == 'layout'})"
    assert.equal("['demo/cut.so', 'demo/ext.so']", project:query(output, damaged))
    contains(project:refused(project:pack()), "demo/cut.so")
  end)

  it("applies PyPI's rules and a size limit", function()
    box:write("tree/demo.py", "")
    local metadata = "Summary: %s\nRequires-Dist: x @ https://example.org/x.whl\nLicense-File: COPYING\n"
    local wheel = project:pack { version = "1.0+cu130", metadata = metadata:format(("é"):rep(513)) }
    check(0, wheel, "--max-size", "1MB")
    contains(check(1, wheel, "--max-size", "0.1kB"), "over the limit of 100 B")
    check(2, wheel, "--max-size", "big")
    local report = check(1, wheel, "--pypi")
    for _, part in ipairs { "tag linux_x86_64", "local version 1.0+cu130", "summary", "names a URL", "COPYING" } do
      contains(report, part)
    end
  end)

  it("knows that PyPI refuses the data descriptors of a streamed zip", function()
    box:write("tree/demo.py", "")
    local wheel = project:pack { python = "py3-none", platform = "any" }
    check(0, wheel, "--pypi")
    box:write("stream.py", [[
import sys, zipfile
with zipfile.ZipFile(sys.argv[1]) as source, zipfile.ZipFile(sys.stdout.buffer, "w", zipfile.ZIP_DEFLATED) as out:
    for name in source.namelist():
        out.writestr(name, source.read(name))
]])
    local streamed = wheel:match "[^/]+$"
    box:ok(("%s stream.py %s | cat > %s"):format(sandbox.quote(sandbox.judge "python"), wheel, streamed))
    check(0, streamed)
    contains(check(1, streamed, "--pypi"), "PyPI refuses a data descriptor")
  end)

  it("goes on to the next wheel after one that it cannot open", function()
    box:write { ["tree/demo.py"] = "", ["bad-1-py3-none-any.whl"] = "not a zip" }
    local wheel = project:pack { python = "py3-none", platform = "any" }
    local report = check(1, "bad-1-py3-none-any.whl", wheel)
    contains(report, "bad-1-py3-none-any.whl: 1 error")
    contains(report, wheel .. ": ok")
  end)
end)

projects.describe("pkgrun show", function(project, box)
  it("draws where each library comes from, and names what stands before the next older tag", function()
    project:library("gone/libgone.so", "")
    project:library("tree/demo/lib/libown.so", "int gettid(void); int own(void) { return gettid(); }",
      "gone/libgone.so")
    project:answer(nil, "tree/demo/lib/libown.so")
    local report = box:pkgrun({ "show", project:pack() }).stdout
    contains(report, "tag as it is:   linux_x86_64\nafter a repair: manylinux_2_31_x86_64, with 1 graft of")
    assert.matches("├── libanswer.so.1: to graft from %S+/sys/libanswer.so.1, [%d.]+ kB\n", report)
    assert.matches("├── libown.so: in demo/lib/, [%d.]+ kB, on no rpath\n│   ├── libgone.so: NOT FOUND", report)
    contains(report,
      "Between this wheel and manylinux_2_28_x86_64:\n  demo/lib/libown.so needs GLIBC_2.30 (gettid)")
  end)

  it("prints every field of auditwheel's JSON with the same value, before and after a repair", function()
    project:answer(nil, "-lm")
    local wheel = project:pack()
    for _, file in ipairs { wheel, (project:repair(wheel)) } do
      local both = ("[%s, %s]"):format(box:ok { sandbox.judge "auditwheel", "show", "--json", file },
        box:pkgrun({ "show", "--json", file }).stdout)
      assert.equal("{}", project:query(both, "{k: (v, j[1].get(k)) for k, v in j[0].items() if j[1].get(k) != v}"))
    end
  end)
end)
