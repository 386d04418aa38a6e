-- What a release has downloaded, cloned, indexed and packed stays usable.
local checkout = require "support.checkout"
local json = require "pkgrun.json"
local judge = require "support.wheel_judge"
local releases = require "support.releases"
local sandbox = require "support.sandbox"
local server = require "support.server"

local FETCH = [[return rule.fetch "sdk" { url = option "URL", sha256 = option "SHA256", into = "sdk" }]]
local CLONE = [[return rule.git "dep" { url = "../upstream", commit = option("PIN", "v1"), into = "dep" }]]
local INDEX = [[
local built = rule.wheel "wheel" { name = "demo", version = option("VERSION", "1"), files = { "demo.py" } }
return step "index" { needs = { built }, run = function() release.index { built.result, into = "simple" } end }
]]
local GRAFT = [[
return rule.wheel "wheel" {
  name = "demo", version = "1", files = { { "libdemo.so", into = "demo" } }, repair = { search = { "system" } },
}
]]

releases.describe("after release %s, #slow", function(release)
  local box = sandbox.each()

  local function run(program, ...)
    local result = box:pkgrun({ ... }, program)
    assert.equal(0, result.status, result.output)
    return result.stdout
  end

  local function released(...)
    return run(release.pkgrun, ...)
  end

  local function today(...)
    return run(sandbox.pkgrun, ...)
  end

  -- Serves an archive of one file, and returns the arguments that fetch it.
  local function offer(www, name)
    box:write("../packed/" .. name, name)
    box:ok { "tar", "-C", "../packed", "-czf", "../www/" .. name .. ".tar.gz", name }
    local digest = box:ok({ "sha256sum", "../www/" .. name .. ".tar.gz" }):match "%x+"
    return { "r.lua", ("-DURL=%s/%s.tar.gz"):format(www.url, name), "-DSHA256=" .. digest }
  end

  it("its downloads need no network", function()
    local www <close> = server.start(box, "files", "../www")
    local first, second = offer(www, "first"), offer(www, "second")
    box:write("r.lua", FETCH)
    released(first)
    released(second)
    box:ok "rm -r sdk ../www/*"
    today(second)
    assert.equal("second", box:read "sdk/second")
    today(first)
    assert.equal("first", box:read "sdk/first")
    assert.equal(2, www:count "GET ")
  end)

  for _, has_state in ipairs { true, false } do
    it("a directory that it fetched is replaced whole" .. (has_state and "" or ", even without .pkgrun"), function()
      local www <close> = server.start(box, "files", "../www")
      box:write("r.lua", FETCH)
      released(offer(www, "first"))
      box:ok(has_state and "true" or "rm -r .pkgrun")
      local second = offer(www, "second")
      today(second)
      assert.equal("second\n", box:ok "ls sdk")
      today(second, "--clean")
      assert.same({}, box:files "sdk")
    end)
  end

  it("its clone moves to another pin without the remote, and keeps the user's work", function()
    for _, tag in ipairs { "v1", "v2" } do
      box:write("../upstream/version", tag)
      checkout.commit(box, "../upstream")
      box:ok { "git", "-C", "../upstream", "tag", tag }
    end
    box:write("r.lua", CLONE)
    released "r.lua"
    box:write("dep/untracked", "mine")
    box:ok "rm -rf ../upstream"
    today "r.lua"
    assert.equal("v1", box:read "dep/version")
    today("r.lua", "-DPIN=v2")
    assert.equal("v2", box:read "dep/version")
    today("r.lua", "--clean")
    assert.equal("?? untracked\n", box:ok "git -C dep fsck --no-progress && git -C dep status --porcelain")
  end)

  it("its index serves old wheels beside a new one, and --clean removes none", function()
    box:write { ["r.lua"] = INDEX, ["demo.py"] = "" }
    released "r.lua"
    released("r.lua", "-DVERSION=2")
    today("r.lua", "-DVERSION=3")
    for version = 1, 3 do
      box:ok { sandbox.judge "uv", "--quiet", "--no-cache", "--no-config", "pip", "install", "demo==" .. version,
        "--python", sandbox.judge "python", "--index-url", "file://" .. box:path "simple", "--target", version }
      assert.is_true(box:exists(("%d/demo-%d.dist-info"):format(version, version)))
    end
    today("r.lua", "--clean")
    assert.equal("3\n", box:ok "ls simple/demo/*.whl | wc -l")
  end)

  describe("its repaired wheel", function()
    local wheel

    local function sbom(file)
      return json.decode(box:ok { "unzip", "-p", file, "*/sboms/pkgrun.cdx.json" })
    end

    local function assert_has_graft(file)
      local graft, found = sbom(wheel).components[1], nil
      for _, component in ipairs(sbom(file).components) do
        if component["bom-ref"] == graft["bom-ref"] then
          found = component
        end
      end
      assert.same({ "libanswer.so", graft.hashes }, { found.name, found.hashes })
      judge.read(box, file)
      box:ok { "unzip", "-qo", file, "-d", "site" }
      assert.equal("42\n", box:ok { sandbox.judge "python", "-ISc",
        "import ctypes; print(ctypes.CDLL('site/demo/libdemo.so').demo())" })
    end

    before_each(function()
      box:cc("system/libanswer.so", "int answer(void) { return 42; }", "-Wl,-soname,libanswer.so")
      box:cc("libdemo.so", "int answer(void); int demo(void) { return answer(); }", "system/libanswer.so")
      box:write("r.lua", GRAFT)
      released "r.lua"
      box:ok "rm -r system"
      wheel = "dist/" .. box:files("dist")[1]
    end)

    it("passes the check, is shown, and unpacks and packs again", function()
      today("check", wheel)
      sandbox.contains(today("show", wheel), wheel:match "manylinux_2_%d+")
      today("unpack", wheel)
      assert_has_graft(today("pack", "demo-1", "-d", "packed"):match "[^\n]+")
    end)

    it("keeps its SBOM's entries through a second repair", function()
      assert_has_graft(today("repair", wheel):match "[^\n]+")
    end)

    it("keeps them under a new version", function()
      local edited = today("edit", wheel, "--version", "2", "-w", "edited"):match "[^\n]+"
      assert.equal("2", sbom(edited).metadata.component.version)
      assert_has_graft(edited)
    end)
  end)
end)
