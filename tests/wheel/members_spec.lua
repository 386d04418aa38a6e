local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"
local wheel = require "pkgrun.wheel"

describe("the members of a wheel", function()
  local box, w = sandbox.each { enter = true }, nil

  before_each(function()
    box:write { ["src/pkg/a.py"] = "a", ["src/pkg/sub/b.py"] = "b", ["src/pkg/sub/c.txt"] = "c", ["other/a.py"] = "o" }
    w = wheel.new { name = "demo", version = "1.0" }
  end)

  it("are named by the pattern that added them", function()
    assert.same({ "pkg/a.py", "pkg/sub/b.py" }, w:add { "src/pkg", "!**/*.txt" })
    assert.same({ "x/a.py", "x/sub/b.py" }, w:add { "src/pkg/**/*.py", into = "x" })
    assert.same({ "pkg/sub/c.txt" }, w:add { "pkg/sub/*.txt", from = "src" })
    assert.same({ "b.py", "c.txt" }, w:add { "src/pkg/sub", flatten = true })
    assert.same({ "y/z.py" }, w:add { "other/*.py", as = "y/z.py" })
    assert.same({}, w:add { "none/*", optional = true })
    assert.same({ size = 1, executable = false, frozen = false, source = "other/a.py" }, w:stat "y/z.py")
    assert.is_nil(w:stat "z.py")
  end)

  it("never include the wheel that is being replaced", function()
    w:add "**"
    local first = box:read(w:write "dist")
    w = wheel.new { name = "demo", version = "1.0" }
    assert.equal("dist/demo-1.0-py3-none-any.whl", w:add("**")[1])
    assert.equal(first, box:read(w:write "./dist"))
  end)

  it("are written in order, with a RECORD that holds, whatever their names", function()
    w:put('z, "quoted" [1] 中文.txt', "")
    w:put("-tool", "#!/bin/sh\n", { executable = true })
    w:put(".data/scripts/run", "#!python\n")
    w:put(".dist-info/sboms/a.json", "{}")
    local written = judge.read(box, w:write "out dir")
    assert.same({
      "-tool", "demo-1.0.data/scripts/run", 'z, "quoted" [1] 中文.txt', "demo-1.0.dist-info/sboms/a.json",
      "demo-1.0.dist-info/METADATA", "demo-1.0.dist-info/WHEEL", "demo-1.0.dist-info/RECORD",
    }, written.names)
    assert.same({ "-tool" }, written.executables)
    assert.same(w:files(), wheel.open("out dir/demo-1.0-py3-none-any.whl"):files())
  end)

  it("refuse a second source for a name, unless told to replace", function()
    w:add "src/pkg/a.py"
    w:add "src/pkg/*.py"
    sandbox.raises("a.py has two sources, src/pkg/a.py", w.add, w, "other/a.py")
    sandbox.raises("a.py has two sources", w.put, w, "a.py", "text")
    sandbox.raises("is not frozen there", w.add, w, { "src/pkg/a.py", frozen = true })
    sandbox.raises("two sources", w.add, w, { "other/a.py", "src/**/*.py", into = "f", flatten = true, replace = true })
    assert.same({ "a.py" }, w:files())
    w:add { "other/a.py", replace = true }
    assert.equal("o", w:read "a.py")
  end)

  it("can be moved, renamed and removed", function()
    w:add "src/pkg"
    assert.same({ "lib/sub/b.py" }, w:move({ "pkg/**/*.py", "!pkg/a.py" }, "lib/"))
    assert.same({ "sub/c.txt" }, w:move("pkg/sub", "."))
    w:rename("pkg/a.py", ".data/data/a.py")
    sandbox.raises("src/pkg/sub/b.py", w.rename, w, "sub/c.txt", "lib/sub/b.py")
    assert.same({ "lib/sub/b.py" }, w:remove "lib")
    assert.same({ "demo-1.0.data/data/a.py", "sub/c.txt" }, w:files())
    assert.same({ "demo-1.0.data/data/a.py" }, w:files ".data/**/*.py")
    sandbox.raises('no member matches "sub/c.tx"; did you mean "sub/c.txt"?', w.remove, w, "sub/c.tx")
    assert.same({}, w:remove { "none", optional = true })
  end)

  it("have the digests of their bytes, wherever those are", function()
    w = wheel.open(judge.forge(box))
    w:add "other/a.py"
    w:put("t", "text")
    local expected = box:ok "printf text | sha256sum; sha256sum < ../forged/demo.py; sha256sum < other/a.py"
    assert.equal(expected, table.concat(w:sha256 { "t", "demo.py", "a.py" }, "  -\n") .. "  -\n")
  end)

  it("cannot have a name that installs elsewhere or not at all", function()
    for _, name in ipairs { "/x", "../x", "a/../x", "a//b", "a/", "", "a\\b", "a\nb", "\233", ".dist-info/RECORD" } do
      sandbox.raises('the wheel: member "', w.put, w, name, "")
    end
    w:put("a", "")
    for name, message in pairs {
      ["a/b"] = '"a" is both a file and a directory',
      [".data/bin/x"] = ".data holds only the directories",
      ["other-1.dist-info/METADATA"] = "would be taken for the wheel's own .dist-info",
    } do
      w:put(name, "")
      sandbox.raises(message, w.write, w, "dist")
      w:remove(name)
    end
    assert.same({}, box:files "dist")
  end)

  it("are an error at write if their source changed or vanished", function()
    w:add "src/pkg"
    box:write("src/pkg/a.py", "longer")
    sandbox.raises("src/pkg/a.py changed after it was added as pkg/a.py", w.write, w, "dist")
    os.remove "src/pkg/a.py"
    sandbox.raises("src/pkg/a.py vanished after it was added", w.write, w, "dist")
    assert.same({}, box:files "dist")
  end)

  it("blame a changed source when a binary is read, and not for another error that names it", function()
    w:add(box:cc("libx.so", "int x;"))
    assert.same({ "libx.so" }, w:elves())
    box:write("libx.so", "other")
    sandbox.raises("libx.so changed after it was added", w.elf, w, "libx.so")
    sandbox.raises("has two sources", w.put, w, "libx.so", "")
  end)

  it("explain a call with a dot", function()
    sandbox.raises("call it with a colon, as w:add", w.add, { "src/pkg" })
  end)

  it("are not written under tags that no installer takes", function()
    w:set { python_tag = "3.12" }
    sandbox.raises("is not a Python tag", w.write, w, "dist")
    w:set { python_tag = "py3", abi_tag = "cp312", platform = "linux_x86_64" }
    sandbox.raises("the ABI cp312 goes with the Python tag cp312", w.write, w, "dist")
  end)

  it("refuse calls that Lua would quietly take for something else", function()
    w:add "src/pkg"
    sandbox.raises("w:add has one argument too many, a table", w.add, w, "other/a.py", { into = "x" })
    sandbox.raises('w:remove has one argument too many, "pkg/sub"', w.remove, w, "pkg/a.py", "pkg/sub")
    sandbox.raises("only removes matches", w.strip, w, "!pkg/a.so")
    sandbox.raises('no member matches "pkg/z.py"', w.remove, w, "pkg/{a,z}.py")
    sandbox.raises("pkg/a.py is not an ELF file", w.strip, w, "pkg/{a.py,sub}")
    sandbox.raises("with another mode", w.add, w, { "src/pkg/a.py", into = "pkg", executable = true })
    sandbox.raises('as in w:strip("**", { level = ... })', w.strip, w, { level = "all" })
    sandbox.raises("the edits must be a table", w.patch, w, "**")
    sandbox.raises("would be a directory", w.write, w, "dist/demo.whl")
    sandbox.raises("change it with w:set", function()
      w.version = "2"
    end)
    sandbox.raises('did you mean "strip"?', function()
      w:stirp()
    end)
    assert.equal(3, #w:files())
  end)
end)
