local sandbox = require "support.sandbox"
local server = require "support.server"

local MARK = ".pkgrun/fetched"

describe("rule.fetch", function()
  local box = sandbox.each()

  local function sha256(name)
    return box:ok({ "sha256sum", name }):sub(1, 64)
  end

  -- Runs Python with `add(name, kind, data or link target)` on a new archive, and returns its digest.
  local function tarball(name, members)
    box:ok { "mkdir", "-p", "www" }
    box:ok { sandbox.judge "python", "-c", ([[
import io, tarfile
tar = tarfile.open("www/%s", "w:gz")
def add(name, kind=tarfile.REGTYPE, text="x"):
    info = tarfile.TarInfo(name)
    info.type, info.mode = kind, 0o755
    if kind == tarfile.REGTYPE:
        info.size = len(text)
    else:
        info.linkname = text
    tar.addfile(info, io.BytesIO(text.encode()))
%s
tar.close()]]):format(name, members) }
    return sha256("www/" .. name)
  end

  local function fetch(url, digest, fields, ...)
    box:write("p/wheel.lua", ('return rule.fetch "get" { url = %q, sha256 = %q, %s }'):format(url, digest,
      fields or 'into = "sdk"'))
    return box:pkgrun { "wheel.lua", { ... }, cwd = "p" }
  end

  local function succeeds(result)
    assert.equal(0, result.status, result.output)
    return result.output
  end

  local function fails(part, result)
    assert.equal(1, result.status, result.output)
    sandbox.contains(result.output, part)
    assert.equal("./wheel.lua\n", box:ok "cd p; find . -name .pkgrun -prune -o ! -name . -print")
    return result.output
  end

  local function local_url(name)
    return "file://" .. box:path("www/" .. name)
  end

  it("extracts and prunes, is then fresh, and works offline once cached", function()
    local digest = tarball("sdk.tar.gz", [[
add("v1/lib/libx.so.1"); add("v1/lib/libx.so", tarfile.SYMTYPE, "libx.so.1"); add("v1/lib/share/doc"); add("v1/a.a")
add("v1/lib/top", tarfile.SYMTYPE, ".."); add("v1/lib/gone", tarfile.SYMTYPE, "nowhere")]])
    local www <close> = server.start(box, "files", "www")
    local url = www.url .. "/moved/sdk.tar.gz"
    local fields = 'into = "sdk", strip_components = 1, exclude = { "lib/share", "*.a" }'
    succeeds(fetch(url, digest:upper(), fields))
    assert.same({ MARK, "lib/gone", "lib/libx.so", "lib/libx.so.1", "lib/top" }, box:files "p/sdk")
    assert.equal("libx.so.1\n", box:ok "readlink p/sdk/lib/libx.so")
    sandbox.contains(succeeds(fetch(url, digest:upper(), fields, "--json")), '"fresh"')
    www:stop()
    box:ok "rm p/sdk/lib/libx.so.1"
    succeeds(fetch(url, digest:upper(), fields))
    assert.equal("x", box:read "p/sdk/lib/libx.so")
    succeeds(fetch(url, digest:upper(), fields, "--clean"))
    assert.same({}, box:files "p/sdk")
    succeeds(fetch(local_url "sdk.tar.gz", digest, fields))
  end)

  it("keeps what ! takes out of `exclude`", function()
    local digest = tarball("sdk.tgz", 'add("lib/a/keep"); add("lib/a/drop"); add("lib/b/drop")')
    succeeds(fetch(local_url "sdk.tgz", digest, 'into = "sdk", exclude = { "lib", "!**/keep" }'))
    assert.same({ MARK, "lib/a/keep" }, box:files "p/sdk")
    assert.is_false(box:exists "p/sdk/lib/b")
  end)

  it("prints the real digest for a wrong or a missing one, and keeps nothing", function()
    local digest = tarball("sdk.tgz", 'add("a")')
    local www <close> = server.start(box, "files", "www")
    sandbox.contains(fails("is not the file that was pinned", fetch(www.url .. "/sdk.tgz", ("0"):rep(64))), digest)
    fails(('sha256 = "%s"'):format(digest), fetch(www.url .. "/sdk.tgz", false))
    assert.is_nil(box:ok("find p -type f -exec sha256sum {} +"):find(digest))
  end)

  it("tries again after a cut connection or a 503, but not after a 404", function()
    local digest = tarball("sdk.tgz", 'add("a")')
    local www <close> = server.start(box, "files", "www")
    fails("404", fetch(www.url .. "/absent.tgz", digest))
    assert.equal(1, www:count "GET /absent.tgz")
    fails("in 2 tries", fetch(www.url .. "/busy/9/sdk.tgz", digest, 'into = "sdk", retries = 1'))
    sandbox.contains(succeeds(fetch(www.url .. "/cut/1/sdk.tgz", digest)), "trying again")
    assert.same({ MARK, "a" }, box:files "p/sdk")
  end)

  it("does not trust a damaged cache, or show a password", function()
    local digest = tarball("sdk.tgz", 'add("a")')
    local www <close> = server.start(box, "files", "www")
    local private = www.url:gsub("//", "//me:hunter2@")
    assert.is_nil(fails("404", fetch(private .. "/absent.tgz", digest)):find "hunter2")
    local token = ("hunter2"):rep(4)
    assert.is_nil(fails("404", fetch(www.url:gsub("//", "//" .. token .. "@") .. "/absent.tgz", digest)):find "hunter2")
    succeeds(fetch(www.url .. "/sdk.tgz", digest))
    local cached = fetch(private .. "/sdk.tgz", digest, "strip_components = 1").output
    sandbox.contains(cached, "me:***@")
    box:write(box:ok({ "find", "p", "-name", digest }):gsub("\n", ""), "damaged")
    succeeds(fetch(www.url .. "/sdk.tgz", digest, nil, "-B"))
    assert.equal(2, www:count "GET /sdk.tgz")
  end)

  it("replaces an older version whole, but no directory that it did not make", function()
    local old, new = tarball("1.tgz", 'add("old")'), tarball("2.tgz", 'add("new")')
    box:write("p/mine/notes", "keep")
    sandbox.contains(fetch(local_url "1.tgz", old, 'into = "mine"').output, "did not put there")
    assert.same({ "notes" }, box:files "p/mine")
    succeeds(fetch(local_url "1.tgz", old))
    box:ok "rm -r p/.pkgrun"
    assert.equal(1, fetch(local_url "2.tgz", old:reverse()).status)
    assert.same({ MARK, "old" }, box:files "p/sdk")
    succeeds(fetch(local_url "2.tgz", new))
    assert.same({ MARK, "new" }, box:files "p/sdk")
    box:ok "rm -r p/sdk && mv p/mine p/sdk"
    sandbox.contains(fetch(local_url "2.tgz", new).output, "did not put there")
    assert.same({ "notes" }, box:files "p/sdk")
  end)

  it("refuses by name what would reach outside the destination", function()
    box:write("outside/kept", "safe")
    local outside = box:path "outside"
    for part, members in pairs {
      ["../../outside/up"] = 'add("../../outside/up")',
      [outside .. "/absolute"] = ('add("%s/absolute")'):format(outside),
      ["way/through"] = ('add("way", tarfile.SYMTYPE, "%s"); add("way/through")'):format(outside),
      ["out links outside"] = 'add("out", tarfile.SYMTYPE, "../../outside")',
      ["b links outside"] = 'add("a", tarfile.SYMTYPE, "."); add("b", tarfile.SYMTYPE, "a/..")',
      ["c links outside"] = 'add("a", tarfile.SYMTYPE, "."); add("c", tarfile.SYMTYPE, "a/../absent")',
      ["hard"] = ('add("hard", tarfile.LNKTYPE, "%s/kept"); add("hard")'):format(outside),
      ["pipe is a device"] = 'add("pipe", tarfile.FIFOTYPE)',
    } do
      fails(part, fetch(local_url "bad.tgz", tarball("bad.tgz", members)))
      assert.same({ "kept" }, box:files "outside")
      assert.equal("safe", box:read "outside/kept")
    end
  end)

  it("takes zip archives and single files, into the step's own directory by default", function()
    box:write { ["www/top/é x.txt"] = "text" }
    box:ok "cd www && zip -qr 'a b.zip' top"
    box:write("p/wheel.lua", ([[
local url, sha256 = %q, %q
local tree = rule.fetch "tree" { url = url, sha256 = sha256, strip_components = 1 }
local whole = rule.fetch "whole" { url = url, sha256 = sha256, extract = false, into = "bin", executable = true }
return step "use" { needs = { tree, whole }, run = function()
  fs.write("seen", fs.read(tree.result .. "/é x.txt") .. " " .. whole.result)
end }]]):format(local_url "a%20b.zip", sha256 "www/a b.zip"))
    succeeds(box:pkgrun { "p/wheel.lua" })
    assert.equal("text bin/a b.zip", box:read "p/seen")
    box:ok "test -x 'p/bin/a b.zip' && cmp 'p/bin/a b.zip' 'www/a b.zip'"
    assert.is_nil(succeeds(box:pkgrun { "p/wheel.lua", "--json" }):find '"ran"')
  end)
end)
