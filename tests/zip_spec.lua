local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local zip = require "pkgrun.zip"
local zips = require "support.zips"

local raises = sandbox.raises

describe("zip", function()
  local box = sandbox.each { enter = true }

  it("packs with the naming rules of fs.copy", function()
    box:write { ["build/include/a.h"] = "a", ["build/include/a.inc"] = "", ["build/lib/b.so"] = "b" }
    assert.equal("sdk.zip", zip.pack("sdk.zip", { "include", "lib/*.so", "!**/*.inc", from = "build", into = "sdk" }))
    assert.same({ "sdk/include/a.h", "sdk/lib/b.so" }, tables.pluck(zips.judge(box, "sdk.zip"), "name"))
    zip.pack("lib.zip", "build/lib")
    assert.same({ "lib/b.so" }, tables.pluck(zip.list "lib.zip", "name"))
    raises('did you mean "level"', zip.pack, "lib.zip", { "build", levl = 1 })
  end)

  it("leaves the earlier archive out of the new one", function()
    box:write("sdk/a.h", "a")
    zip.pack("sdk/all.zip", { "**", from = "sdk" })
    local first = box:read "sdk/all.zip"
    zip.pack("./sdk/all.zip", { "**", from = "sdk" })
    assert.equal(first, box:read "sdk/all.zip")
    raises("would have no members", zip.pack, "sdk/all.zip", "sdk/*.zip")
    assert.equal(first, box:read "sdk/all.zip")
  end)

  it("does not take an empty name for the current directory", function()
    zips.make(box, "a.zip", "z.writestr('file', 'new')")
    box:write("file", "old")
    raises("the name of the directory is empty", zip.unpack, "a.zip", "")
    assert.equal("old", box:read "file")
  end)

  it("unpacks what it packed, for random trees", function()
    local words = { "a", "b c", "-d", "[e]*", "é", "中", "'f\"", ".g" }
    for seed = 1, 4 do
      local tree = "tree" .. seed
      for i = 1, 40 do
        local data = zips.data(i % 8 == 0 and 0 or (seed * i * 7919) % 40000, seed * 100 + i)
        local path = ("%s/%s/%s%d"):format(tree, words[math.random(#words)], words[math.random(#words)], i)
        box:write(path, data)
        if i % 20 == 0 then
          box:ok { "chmod", "755", path }
        end
      end
      zip.pack("tree.zip", { "**", from = tree, level = seed })
      assert.equal(40, #zip.unpack("tree.zip", "out" .. seed))
      box:ok { "diff", "-r", tree, "out" .. seed }
      local executables = { "sh", "-c", "find . -type f -perm -100 | sort" }
      assert.equal(box:ok { executables, cwd = tree }, box:ok { executables, cwd = "out" .. seed })
    end
  end)

  it("unpacks several members that are too large to inflate at once", function()
    local data = zips.data(1000003)
    box:write { ["src/a"] = data:rep(9), ["src/b"] = data:reverse():rep(9):sub(1, 34 << 18) }
    zip.pack("out.zip", { "**", from = "src", level = 1 })
    zip.unpack("out.zip", "out")
    box:ok "diff -r src out"
  end)

  it("unpacks only the members that match", function()
    zips.make(box, "a.zip", "for name in 'd/a.h', 'd/b.c', 'e.h': z.writestr(name, name)")
    assert.same({ "out/d/a.h" }, zip.unpack("a.zip", "out", { "d", "!**/*.c" }))
    assert.same({ "d/a.h" }, box:files "out")
    raises("nothing in a.zip matches *.py", zip.unpack, "a.zip", "out", "*.py")
  end)

  it("never writes through a link that is already in the destination", function()
    zips.make(box, "a.zip", "z.writestr('file', 'new'); z.writestr('d/e/a', 'new')")
    box:write("outside/file", "old")
    box:ok "mkdir out && ln -s ../outside out/d && ln -s ../outside/file out/file"
    raises("cannot unpack through the symbolic link out/d", zip.unpack, "a.zip", "out")
    os.remove "out/d"
    zip.unpack("a.zip", "out")
    assert.equal("new", box:read "out/file")
    assert.same({ "file" }, box:files "outside")
    assert.equal("old", box:read "outside/file")
  end)
end)
