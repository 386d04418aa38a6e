local fs = require "pkgrun.fs"
local json = require "pkgrun.json"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local tar = require "pkgrun.tar"
local zips = require "support.zips"

local raises = sandbox.raises

local LIST = [[
import json, sys, tarfile
print(json.dumps([[m.name, m.linkname or m.size, oct(m.mode), m.uid, m.uname, m.mtime]
                  for m in tarfile.open(sys.argv[1], encoding="utf-8")]))
]]
local SDK = [[
mkdir -p sdk/lib sdk/bin sdk/empty && cd sdk && echo code >lib/libe.so.1.2 && echo tool >bin/tool && chmod 700 bin/tool
ln -s libe.so.1.2 lib/libe.so.1 && ln -s libe.so.1 lib/libe.so && ln -s lib lib64 && ln -s . current
]]

local function in_step(code)
  return 'return step "sdk" { run = function(ctx) ' .. code .. " end }"
end

local function run(box, code, env)
  box:write("r.lua", in_step(code))
  local result = recipes.run(box, { env = env })
  assert.equal(0, result.status, result.output)
  return result.output
end

describe("tar.pack", function()
  local box = sandbox.each { enter = true }

  local function listed(archive)
    return json.decode(box:ok { sandbox.judge "python", "-c", LIST, archive })
  end

  local function assert_unpacks_to(archive, tree)
    box:ok "rm -rf out && mkdir out"
    assert.equal("", box:run({ "tar", "-xf", archive, "-C", "out", env = { LC_ALL = "C.UTF-8" } }).output)
    box:ok { "diff", "-r", "--no-dereference", "-x", "empty", tree, "out" }
  end

  it("keeps symlinks and the executable bit, and nothing of the machine", function()
    box:ok(SDK)
    for _, name in ipairs { "a.tar", "a.tar.gz", "a.tgz" } do
      assert.equal(name, tar.pack(name, { "**", from = "sdk" }))
      assert_unpacks_to(name, "sdk")
      assert.equal(name ~= "a.tar", box:run({ "gzip", "-t", name }).status == 0)
    end
    assert.same({
      { "bin/tool", 5, "0o755", 0, "", 315532800 },
      { "current", ".", "0o777", 0, "", 315532800 },
      { "lib/libe.so", "libe.so.1", "0o777", 0, "", 315532800 },
      { "lib/libe.so.1", "libe.so.1.2", "0o777", 0, "", 315532800 },
      { "lib/libe.so.1.2", 5, "0o644", 0, "", 315532800 },
      { "lib64", "lib", "0o777", 0, "", 315532800 },
    }, listed "a.tar.gz")
    tar.pack("a.tar", { "sdk/lib64/*.so", into = "x", links = false })
    assert.same({ { "x/libe.so", 5, "0o644", 0, "", 315532800 } }, listed "a.tar")
  end)

  it("holds long and foreign names", function()
    -- Around 89 and 989 bytes, the length of an extended record gains a digit.
    local names = { "back\\slash", "new\nline", "中文/é.h", ("a"):rep(100), ("a"):rep(101) }
    for length = 86, 92 do
      tables.append(names, { "é" .. ("b"):rep(length), (("c"):rep(224) .. "/"):rep(4) .. ("d"):rep(length) })
    end
    for index, name in ipairs(names) do
      box:write("tree/" .. name, name)
      box:ok { "ln", "-s", name, "tree/link" .. index }
    end
    tar.pack("a.tar.gz", { "**", from = "tree" })
    assert_unpacks_to("a.tar.gz", "tree")
    local members = listed "a.tar.gz"
    assert.same({}, tables.without(names, tables.pluck(members, 1)))
    assert.same({}, tables.without(names, tables.pluck(members, 2)))
  end)

  it("gives the same bytes whatever the threads, times and umask, for members that straddle chunks", function()
    local data = zips.data(300007)
    for index, size in ipairs { (2 << 20) - 1024, 0, 511, 512, 513, 7 << 20, 1 } do
      box:write("tree/" .. index, data:rep(size // #data + 1):sub(1, size))
    end
    run(box, 'tar.pack("a.tgz", { "**", from = "tree", level = 1 })', { PKGRUN_THREADS = 1 })
    box:ok "touch -d 2001-01-01 tree/1 && chmod 600 tree/3"
    tar.pack("b.tgz", { "**", from = "tree", level = 1 })
    box:ok "cmp a.tgz b.tgz"
    assert_unpacks_to("a.tgz", "tree")
    run(box, 'tar.pack("a.tar", "tree/2")', { SOURCE_DATE_EPOCH = 1700000000 })
    assert.equal(1700000000, listed("a.tar")[1][6])
  end)

  if os.getenv "PKGRUN_HUGE" then -- the judges each inflate 8 GiB
    it("holds a member over 8 GiB", function()
      box:ok "mkdir tree && truncate -s 8589934593 tree/huge && echo end >tree/last"
      tar.pack("a.tgz", { "tree/*", level = 1 })
      assert.same({ 8589934593, 4 }, tables.pluck(listed "a.tgz", 2))
      assert.equal("end\n", box:ok "tar -xOf a.tgz last")
    end)
  end

  it("leaves the earlier archive out, and in place after a refusal", function()
    box:write { ["sdk/a/x"] = "", ["sdk/b/x"] = "", ["odd/caf\xe9"] = "" }
    tar.pack("sdk/all.tar", "sdk")
    local first = box:read "sdk/all.tar"
    tar.pack("./sdk/all.tar", "sdk")
    raises("would have no members", tar.pack, "sdk/all.tar", "sdk/*.tar")
    raises('"x" appears twice', tar.pack, "sdk/all.tar", { "sdk", flatten = true })
    raises("must have a relative name", tar.pack, "sdk/all.tar", { "sdk", into = "../up" })
    raises("must have a relative name", tar.pack, "sdk/all.tar", { "sdk", into = "/opt" })
    raises("is not UTF-8", tar.pack, "sdk/all.tar", "odd")
    raises("is not compressed", tar.pack, "sdk/all.tar", { "sdk", level = 9 })
    raises("from 0 to 12", tar.pack, "a.tgz", { "sdk", level = 13 })
    raises("must end in .tar, .tar.gz or .tgz", tar.pack, "a.tar.xz", "sdk")
    raises("one argument too many", tar.pack, "a.tgz", "sdk", { into = "x" })
    assert.equal(first, box:read "sdk/all.tar")
    assert.same({ "odd/caf\xe9", "sdk/a/x", "sdk/all.tar", "sdk/b/x" }, box:files())
  end)

  it("warns of links that leave the archive, and zip.pack of a tar's name", function()
    box:ok(SDK .. "ln -s lib64/libe.so through && ln -s ../bin/tool lib/up")
    assert.is_nil(run(box, 'tar.pack("a.tgz", "sdk")'):find "warning")
    sandbox.contains(run(box, 'tar.pack("a.tgz", "sdk/lib/*.so")'), "libe.so -> libe.so.1 leads to nothing")
    box:ok "ln -s /sdk sdk/absolute"
    sandbox.contains(run(box, 'tar.pack("a.tgz", { "sdk", "!**/bin" })'), "absolute -> /sdk, like 1 more,")
    sandbox.contains(run(box, 'zip.pack("sdk.tar.gz", "sdk/bin")'), "use tar.pack")
  end)

  it("runs again when a file, a mode or a link changes", function()
    box:ok(SDK)
    recipes.settle(box, in_step 'return tar.pack("dist/a.tgz", "sdk")')
    for _, change in ipairs {
      "echo more >>sdk/bin/tool", "chmod -x sdk/bin/tool", "ln -sfn libe.so.1.2 sdk/lib/libe.so",
      "ln -sfn bin sdk/lib64", "ln -s empty sdk/new", "rm sdk/lib64 && cp -r sdk/bin sdk/lib64",
    } do
      local before = box:read "dist/a.tgz"
      box:ok(change)
      assert.are_not.equal("", recipes.reruns(box), change)
      assert.are_not.equal(before, box:read "dist/a.tgz", change)
      assert.equal("", recipes.reruns(box))
    end
  end)
end)

describe("fs.copy with links", function()
  local box = sandbox.each { enter = true }

  it("keeps them, and follows a link that becomes a directory and back", function()
    box:ok(SDK .. "ln -s nowhere dangling && rmdir empty")
    recipes.settle(box, in_step 'fs.copy { "**", from = "sdk", into = "stage", links = true }')
    for _, change in ipairs { "true", "rm lib64 && cp -r bin lib64", "rm -r lib64 && ln -s bin lib64", "rm current" } do
      box:ok { "sh", "-c", change, cwd = "sdk" }
      recipes.reruns(box)
      box:ok "diff -r --no-dereference sdk stage"
      assert.equal("", recipes.reruns(box))
    end
  end)

  it("loses no file to a link", function()
    box:ok(SDK)
    box:write("stage/lib64/mine", "mine")
    raises("a directory with files", fs.copy, { "sdk/lib64", into = "stage", links = true })
    raises("its own target", fs.copy, { "sdk/lib/libe.so", as = "sdk/lib/libe.so.1.2", links = true })
    raises("through the copy of the link", fs.copy, { "lib64", "lib64/*", from = "sdk", into = "x", links = true })
    assert.equal("minecode\n", box:read "stage/lib64/mine" .. box:read "sdk/lib/libe.so")
  end)
end)
