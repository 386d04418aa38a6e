-- `pkgrun elf` beside the real patchelf: the same flags give the same output and the same dynamic table.
local judge = require "support.elf_judge"
local sandbox = require "support.sandbox"

local PRINT_ALL = { "--print-needed", "--print-execstack", "--print-rpath", "--print-soname", "--print-os-abi" }

describe("pkgrun elf", function()
  local box = sandbox.each()

  before_each(function()
    box:cc("found/libdep.so", "int dep(void) { return 1; }")
    box:cc("a.so", "int dep(void), puts(const char *); int f(void) { return dep() + puts(\"\"); }", "-Lfound", "-ldep",
      "-Wl,-soname,liba.so.1,--disable-new-dtags,-rpath,/nowhere:$ORIGIN/x:" .. box:path "found")
  end)

  local function describe_file(name)
    local table_text = box:ok { "readelf", "-dW", name }
    return {
      printed = box:ok { sandbox.judge "patchelf", PRINT_ALL, name },
      rpath = judge.entries(box, name, "RPATH"),
      runpath = judge.entries(box, name, "RUNPATH"),
      flags = table_text:match "%(FLAGS_1%) +([^\n]*)",
      debug = table_text:find "%(DEBUG%)" ~= nil,
      puts = box:ok({ "readelf", "--dyn-syms", "-W", name }):match "puts%S*",
      version_file = box:ok({ "readelf", "-VW", name }):match "File: (%S+)",
    }
  end

  it("answers patchelf's flags under its own name, and finds no rpath in a debug file", function()
    assert.equal("liba.so.1\n", box:ok { sandbox.pkgrun, "a.so", "--print-soname" })
    box:ok { "strip", "--only-keep-debug", "a.so", "-o", "a.debug" }
    assert.equal("\n", box:ok { sandbox.pkgrun, "elf", "--print-rpath", "a.debug" })
  end)

  it("edits and prints as patchelf does", function()
    box:write("value", "/from/a/file")
    for _, flags in ipairs {
      { "--set-rpath", "/one:/two" },
      { "--force-rpath", "--set-rpath", "$ORIGIN" },
      { "--add-rpath", "/more" },
      { "--add-rpath", "/more", "--force-rpath" },
      { "--set-rpath", "@value" },
      { "--remove-rpath" },
      { "--shrink-rpath" },
      { "--shrink-rpath", "--allowed-rpath-prefixes", "/usr:/opt" },
      { "--set-soname", "libother.so.2", "--print-soname" },
      { "--add-needed", "libz.so.1", "--add-needed", "libm.so.6" },
      { "--remove-needed", "libdep.so" },
      { "--replace-needed", "libc.so.6", "libc-1234.so.6", "--replace-needed", "libnone.so", "x" },
      { "--clear-symbol-version", "puts" },
      { "--set-execstack" },
      { "--set-os-abi", "freebsd" },
      { "--no-default-lib", "--add-debug-tag" },
      { "--no-sort", "--page-size", "65536", "--set-rpath", ("/long"):rep(50) },
    } do
      local theirs = box:ok { sandbox.judge "patchelf", flags, "a.so", "--output", "theirs.so" }
      local ours = box:pkgrun { "elf", flags, "a.so", "--output", "ours.so" }
      assert.same({ flags, 0, theirs }, { flags, ours.status, ours.output })
      local expected = describe_file "theirs.so"
      assert.same({ flags, expected }, { flags, describe_file "ours.so" })
      assert.equal(expected.printed, box:pkgrun { "elf", PRINT_ALL, "ours.so" }.stdout)
    end
    assert.equal(65536, table.remove(judge.loads(box, "ours.so")).alignment)
  end)

  it("prints and sets the interpreter of several files", function()
    box:cc("one", "int main(void) { return 0; }")
    box:ok "cp one two"
    local loader = box:ok { sandbox.judge "patchelf", "--print-interpreter", "one" }
    assert.equal(loader:rep(2), box:pkgrun { "elf", "--print-interpreter", "one", "two" }.stdout)
    box:ok { "ln", "-s", loader:sub(1, -2), "ld" }
    for _, name in ipairs { "./ld", "./" .. ("/"):rep(80) .. "ld", ".//ld" } do
      assert.equal(0, box:pkgrun { "elf", "--set-interpreter", name, "one", "two" }.status)
      assert.equal(name .. "\n", box:ok { sandbox.judge "patchelf", "--print-interpreter", "two" })
      box:ok "./one && ./two"
    end
  end)

  it("reads an @file as editors save it", function()
    for _, saved in ipairs { "/opt/é x\n", "/opt/é x\r\n", "\239\187\191/opt/é x" } do
      box:write("value", saved)
      box:pkgrun { "elf", "--set-rpath", "@value", "a.so", "--output", "b.so" }
      assert.equal("/opt/é x\n", box:ok { sandbox.judge "patchelf", "--print-rpath", "b.so" })
    end
    for saved, reason in pairs { ["/one\n/two\n"] = "with colons", [""] = "is empty" } do
      box:write("value", saved)
      sandbox.contains(box:pkgrun { "elf", "--set-rpath", "@value", "a.so" }.stderr, reason)
    end
  end)

  it("knows patchelf's other names for an OS ABI", function()
    for alias, name in pairs { gnu = "Linux\n", hurd = "GNU Hurd\n", sysv = "System V\n" } do
      box:pkgrun { "elf", "--set-os-abi", alias, "a.so", "--output", alias }
      assert.equal(name, box:ok { sandbox.judge "patchelf", "--print-os-abi", alias })
    end
  end)

  it("takes file names as they are", function()
    box:ok { "cp", "a.so", "./-库 [x]*'.so" }
    assert.equal(0, box:pkgrun { "elf", "--set-soname", "x", "--", "-库 [x]*'.so" }.status)
    assert.same({ "x" }, judge.entries(box, "./-库 [x]*'.so", "SONAME"))
  end)

  it("refuses a wrong call by name", function()
    for reason, flags in pairs {
      ["--rename-dynamic-symbols is not supported"] = { "--rename-dynamic-symbols", "map", "a.so" },
      ["--set-rpath"] = { "--set-rpth", "/x", "a.so" },
      ["unknown OS ABI"] = { "--set-os-abi", "plan9", "a.so" },
      ["takes a number"] = { "--page-size", "64k", "a.so" },
      ["one at a time"] = { "--remove-rpath", "--output", "out", "a.so", "found/libdep.so" },
      ["name the files"] = { "--print-rpath" },
    } do
      local result = box:pkgrun { "elf", flags }
      assert.equal(2, result.status)
      sandbox.contains(result.stderr, reason)
    end
  end)

  it("is patchelf to auditwheel, through a link of that name", function()
    box:cc("tree/demo/libdemo.so", "int dep(void); int f(void) { return dep() + 41; }", "-Lfound", "-ldep",
      "-Wl,-rpath," .. box:path "found")
    box:write {
      ["tree/demo-1.dist-info/METADATA"] = "Metadata-Version: 2.1\nName: demo\nVersion: 1\n",
      ["tree/demo-1.dist-info/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_"
        .. box:ok "uname -m",
    }
    box:ok { sandbox.judge "wheel", "pack", "tree" }
    box:ok(("mkdir bin && ln -s %s bin/patchelf"):format(sandbox.quote(sandbox.pkgrun)))
    box:ok(("PATH=$PWD/bin:$PATH %s repair -w out demo-*.whl"):format(sandbox.quote(sandbox.judge "auditwheel")))
    box:ok "rm -r found && unzip -q out/*.whl -d site"
    assert.same({ "$ORIGIN/../demo.libs" }, judge.entries(box, "site/demo/libdemo.so", "RPATH"))
    local call = "import ctypes; print(ctypes.CDLL('site/demo/libdemo.so').f())"
    assert.equal("42\n", box:ok { sandbox.judge "python", "-c", call })
  end)
end)
