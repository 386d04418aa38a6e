local fs = require "pkgrun.fs"
local sandbox = require "support.sandbox"

local raises = sandbox.raises

describe("fs", function()
  local box = sandbox.each { enter = true }

  before_each(function()
    box:write { ["pkg/a.py"] = "a", ["pkg/sub/b.py"] = "b", ["pkg/__pycache__/a.pyc"] = "", ["build/x/one.so"] = "1" }
  end)

  describe("glob", function()
    it("sorts, lets a directory stand for its files, and removes with !", function()
      assert.same({ "build/x/one.so", "pkg/a.py", "pkg/sub/b.py" }, fs.glob { "pkg", "build", "!**/__pycache__/**" })
    end)

    it("names each pattern that matches nothing", function()
      raises("no file matches nope/*.so, pkg/c.py", fs.glob, { "nope/*.so", "pkg/{a,c}.py" })
      assert.same({}, fs.glob { "nope/*.so", optional = true })
      assert.same({ "pkg/a.py" }, fs.glob "pkg/*.{py,pyi}")
    end)

    it("refuses slips that would select too little", function()
      raises('** must be a whole name', fs.glob, "pkg/**.py")
      raises("only removes matches", fs.glob, { "!pkg", optional = true })
      raises('fs.glob has one argument too many, "build"', fs.glob, "pkg", "build")
      assert.equal(4, #fs.glob { "{pkg/**,build}", "!**/none" })
    end)

    it("passes over .git and .pkgrun unless they are named", function()
      box:write { [".git/HEAD"] = "", [".pkgrun/x.py"] = "", [".hidden.py"] = "" }
      assert.same({ ".hidden.py", "pkg/a.py", "pkg/sub/b.py" }, fs.glob { "**/*.py", "**/HEAD", optional = true })
      assert.same({ ".git/HEAD" }, fs.glob "**/.git/*")
    end)

    it("follows symlinks, but not in circles", function()
      box:ok "ln -s .. pkg/sub/up && ln -s ../build pkg/linked"
      assert.same({ "pkg/linked/x/one.so" }, fs.glob "pkg/**/*.so")
    end)

    it("takes the base directory literally", function()
      box:write { ["job [1] {a,b}/x.so"] = "", ["job [1] {a,b}/y.so"] = "" }
      local base = box:path "job [1] {a,b}"
      require("lfs").chdir(base)
      assert.same({ base .. "/x.so" }, fs.glob { base .. "/*.so", "!" .. base .. "/y.so" })
    end)

    it("takes `from` literally, and absolute patterns", function()
      box:write("we[i]rd {dir}/中文.py", "")
      assert.same({ "we[i]rd {dir}/中文.py" }, fs.glob { "??.py", from = "we[i]rd {dir}" })
      assert.same({ box:path "pkg/a.py" }, fs.glob(box:path "pkg/*.py"))
    end)
  end)

  describe("copy", function()
    local NAMES = {
      { { "build/x/*.so" }, { "one.so" } },
      { { "pkg/**/*.py" }, { "a.py", "sub/b.py" } },
      { { "pkg/sub/" }, { "sub/b.py" } },
      { { "./pkg/sub/b.py" }, { "b.py" } },
      { { "x/*.so", from = "build" }, { "x/one.so" } },
      { { "**", "!__pycache__", from = "pkg" }, { "a.py", "sub/b.py" } },
      { { "pkg/**/*.py", flatten = true }, { "a.py", "b.py" } },
      { { "build/*/one.*", as = "two.so" }, { "two.so" } },
    }
    for _, case in ipairs(NAMES) do
      it("names the copies of " .. case[1][1], function()
        case[1].into = "out"
        fs.copy(case[1])
        assert.same(case[2], box:files "out")
      end)
    end

    it("keeps bytes and the executable bit", function()
      box:ok "chmod 700 pkg/a.py"
      fs.copy { "pkg/a.py", as = "tool" }
      assert.equal("a", box:read "tool")
      assert.equal("755\n", box:ok "stat -c %a tool")
    end)

    it("refuses an ambiguous copy before it writes", function()
      box:write("pkg/sub/a.py", "")
      raises("would become out/a.py", fs.copy, { "pkg/**/*.py", flatten = true, into = "out" })
      raises("names one file, but 3 match", fs.copy, { "pkg/**/*.py", as = "out/x.py" })
      raises('write { "**", from = "build/x", into = "out" }', fs.copy, { "build/x", as = "out" })
      box:ok "ln -s gone pkg/z.py"
      raises("pkg/z.py is a symlink that leads nowhere", fs.copy, { "pkg/*.py", into = "out" })
      assert.is_false(box:exists "out")
    end)
  end)

  it("moves files", function()
    assert.same({ "lib/one.so" }, fs.move { "build/x/*.so", into = "lib" })
    assert.same({}, box:files "build")
    assert.equal("1", box:read "lib/one.so")
  end)

  it("moves nothing onto a file that is yet to move, nor out of a linked directory elsewhere", function()
    box:write { ["pkg/b.py"] = "new", ["../elsewhere/c"] = "c" }
    raises("pkg/b.py would overwrite pkg/sub/b.py", fs.move, { "pkg/**/*.py", into = "pkg/sub" })
    box:ok "ln -s pkg alias"
    for _, from in ipairs { "./pkg", box:path "pkg", "alias" } do
      raises("which is selected too", fs.move, { "**/*.py", from = from, into = "pkg/sub" })
    end
    assert.equal("b", box:read "pkg/sub/b.py")
    box:ok "ln -s ../../elsewhere build/link"
    raises("will not move what is in build/link", fs.move, { "build", into = "out" })
    assert.is_false(box:exists "out")
  end)

  describe("remove", function()
    it("removes trees, and is content with nothing", function()
      fs.remove { "build", "**/__pycache__", "missing" }
      assert.same({ "pkg/a.py", "pkg/sub/b.py" }, box:files())
      assert.is_false(box:exists "build")
    end)

    it("spares what ! names", function()
      fs.remove { "pkg", "!**/b.py" }
      assert.same({ "sub/b.py" }, box:files "pkg")
    end)

    it("refuses an empty path, the base directory and what holds it", function()
      raises("an empty path", fs.remove, "")
      raises("not nil", fs.remove, nil)
      for _, name in ipairs { ".", "..", "pkg/..", box.dir } do
        raises("it is or holds the base directory", fs.remove, { "build", name })
      end
      assert.equal(4, #box:files())
    end)

    it("never follows a symlink out", function()
      box:ok "ln -s ../pkg build/link && ln -s pkg alias"
      fs.remove "build/**/*.py"
      fs.remove { "build", "!**/*.so" }
      fs.remove { "alias/", "build" }
      assert.same({ "pkg/__pycache__/a.pyc", "pkg/a.py", "pkg/sub/b.py" }, box:files())
    end)

    it("removes what lies outside only by its own name", function()
      box:write("../elsewhere/data/x", "")
      box:ok "ln -s ../elsewhere link"
      for _, name in ipairs { "link/*", "link/data", "link/**/x" } do
        raises("a symlink leads from there to " .. box.outer .. "/elsewhere", fs.remove, name)
      end
      assert.same({ "../elsewhere/data" }, fs.remove "../elsewhere/*")
    end)
  end)

  it("writes through a symlink, and keeps the mode", function()
    box:ok "chmod 750 pkg/a.py && ln -s pkg/a.py link"
    fs.write("link", "new")
    assert.equal("new", box:read "pkg/a.py")
    assert.equal("750\n", box:ok "stat -c %a pkg/a.py")
  end)

  it("reads lines as any editor saves them", function()
    for _, bytes in ipairs { "é\n\nb\n", "é\r\n\r\nb", "\239\187\191é\n\nb\n", "é \r\t\rb\r\r" } do
      box:write("list", bytes)
      assert.same({ "é", "", "b" }, fs.lines "list")
    end
    box:write("list", "\255\254a\0")
    raises("list is not UTF-8 text", fs.lines, "list")
    box:write("list", "a\0b\0")
    raises("list is not UTF-8 text", fs.text, "list")
  end)

  it("points to path.escape when a path is taken for a pattern", function()
    box:write("run [2]/a.so", "")
    raises("pass it through path.escape", fs.glob, "run [2]/a.so")
    raises("correct it, or set optional = true", fs.glob, "run [2]/b.so")
  end)

  it("reads a text without what an editor puts around it", function()
    box:write("version.txt", "\u{FEFF}\r\n 1.2 \r\nbeta\t\r\n\r\n")
    assert.equal("1.2 \nbeta", fs.text "version.txt")
    box:write("version.txt", "1.2\rbeta\r")
    assert.equal("1.2\nbeta", fs.text "version.txt")
  end)

  it("replaces plain text, and fails when there is none", function()
    box:write("v", "a.b a.b axb")
    assert.equal(2, fs.replace("v", "a.b", "100%"))
    assert.equal("100% 100% axb", box:read "v")
    assert.equal(2, fs.replace("v", "(%d+)%%", "<%1>", { pattern = true }))
    raises("put the gsub in parentheses", fs.write, "v", ("a"):gsub("a", "b"))
    raises('v does not contain "a.b"', fs.replace, "v", "a.b", "")
    assert.equal("<100> <100> axb", box:read "v")
  end)

  it("replaces several lines of a file with CRLF, which keeps its endings", function()
    box:write("v", "a\r\nb\r\nc\r\n")
    assert.equal(1, fs.replace("v", "a\nb", "x"))
    assert.equal(1, fs.replace("v", "c", "y\nz"))
    assert.equal(1, fs.replace("v", "(y)\r\n", "%1!\r\n", { pattern = true }))
    assert.equal("x\r\ny!\r\nz\r\n", box:read "v")
  end)

  it("hashes as sha256sum does", function()
    box:write("big", ("0123456789"):rep(20000))
    assert.equal(box:ok("sha256sum big"):sub(1, 64), fs.sha256 "big")
  end)

  it("makes links and directories, and changes modes", function()
    fs.mkdir "a/b"
    fs.symlink("gone", "a/b/link")
    fs.symlink("../../pkg/a.py", "a/b/link")
    assert.equal("a", fs.read "a/b/link")
    assert.same({ true, false, false }, { fs.is_dir "a/b", fs.is_dir "a/b/link", fs.exists "a/c" })
    fs.chmod("pkg/*.py", "640")
    fs.chmod("pkg/*.py", "+x")
    assert.equal("750\n", box:ok "stat -c %a pkg/a.py")
    raises('a string such as "755"', fs.chmod, "pkg/a.py", 755)
  end)

  it("says what is wrong with a file that it cannot read", function()
    raises("cannot read nope: No such file or directory", fs.read, "nope")
    raises("cannot read pkg: it is a directory", fs.read, "pkg")
    box:ok "mkfifo pipe"
    raises("not a regular file", fs.read, "pipe")
    raises("NUL byte", fs.read, "pkg/a.py\0x")
  end)
end)
