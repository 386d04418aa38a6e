-- Real uploaders against real indexes. Every run gives `url`, a server of the test's own on loopback.
local json = require "pkgrun.json"
local sandbox = require "support.sandbox"
local server = require "support.server"

local PASSWORD = "hunter22"

local WHEELS = [[
import sys, wheel.wheelfile
for path in sys.argv[1:]:
    name, version = path.split("/")[-1].split("-")[:2]
    with wheel.wheelfile.WheelFile(path, "w") as archive:
        info = f"{name}-{version}.dist-info/"
        archive.writestr(info + "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(info + "WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")]]

describe("rule.publish #slow", function()
  local box = sandbox.each()

  -- Makes dist/ hold just these wheels, given as "NAME-VERSION", and returns their file names.
  local function wheels(...)
    local names = {}
    for index, release in ipairs { ... } do
      names[index] = release .. "-py3-none-any.whl"
    end
    box:ok "rm -rf dist && mkdir dist"
    box:ok { sandbox.judge "python", "-c", WHEELS, names, cwd = "dist" }
    return names
  end

  -- Gives the file names in the step's result, or nil if it failed, and all that was printed.
  local function publish(tool, url)
    assert.matches("^http://127%.0%.0%.1:%d+", url)
    box:write("wheel.lua", ('return rule.publish "up" { files = "dist", tool = %q, url = %q }'):format(tool, url))
    box:write("bin/sleep", "#!/bin/sh\n")
    box:ok "chmod +x bin/sleep"
    local prefix = tool == "uv" and "UV_PUBLISH_" or "TWINE_"
    local result = box:pkgrun { "wheel.lua", "up", "--json", env = {
      PATH = ("%s:%s:%s"):format(box:path "bin", sandbox.judge "", os.getenv "PATH"),
      [prefix .. "USERNAME"] = "root", [prefix .. "PASSWORD"] = PASSWORD, UV_NO_CONFIG = 1, UV_NO_CACHE = 1,
    } }
    local uploaded = json.decode(result.stdout).steps[1].result
    if result.status ~= 0 then
      return nil, result.stderr
    end
    for index, name in ipairs(uploaded) do
      uploaded[index] = name:match "[^/]+$"
    end
    return uploaded, result.stderr
  end

  local function publishes(expected, tool, url)
    local uploaded, printed = publish(tool, url)
    assert.same(expected, uploaded, printed)
    return printed
  end

  for _, tool in ipairs { "uv", "twine" } do
    it("uploads through " .. tool .. " what only pypiserver's fallback has, and needs no fallback", function()
      local names = wheels "a-1+cu130"
      local digest = box:ok({ "sha256sum", "dist/" .. names[1] }):sub(1, 64)
      box:write("other/simple/a/index.html", ('<a href="/%s#sha256=%s">'):format(names[1], digest))
      local other <close> = server.start(box, "files", "other")
      local pypi <close> = server.start(box, "open-pypi", "held", other.url .. "/simple/")
      publishes(names, tool, pypi.url)
      assert.same(names, box:files "held")
      sandbox.contains(publishes({}, tool, pypi.url), "is already published")
      assert.equal(0, other:count "GET")
    end)

    it("says what is left after " .. tool .. " fails halfway, and a second try sends just that", function()
      local names = wheels("a-1", "b-1", "c-1")
      local other <close> = server.start(box, "files", "other")
      local pypi <close> = server.start(box, "open-pypi", "held", other.url)
      box:write("held.fault", "refuse " .. names[2])
      local left = table.concat(names, ", ", 2)
      sandbox.contains(publishes(nil, tool, pypi.url), "1 of 3 uploaded; still to do: " .. left .. "\n")
      assert.same({ names[1] }, box:files "held")
      box:write("held.fault", "drop " .. names[2])
      sandbox.contains(publishes(nil, tool, pypi.url), "the server accepted " .. names[2])
      assert.same({ names[1] }, box:files "held")
      box:write("held.fault", "keep " .. names[2])
      sandbox.contains(publishes({ names[2], names[3] }, tool, pypi.url), "all the same")
      assert.same(names, box:files "held")
    end)
  end

  it("stops before uv would skip a name that is not in normal form, which twine uploads", function()
    local other <close> = server.start(box, "files", "other")
    local pypi <close> = server.start(box, "open-pypi", "held", other.url)
    for _, odd in ipairs { "b.c-1", "b-1.0.POST1", "MegEngine-1.0" } do
      wheels("a-1", odd)
      sandbox.contains(publishes(nil, "uv", pypi.url), "uv would skip dist/" .. odd)
    end
    assert.same({}, box:files "held")
    local names = wheels "MegEngine-1.0"
    publishes(names, "twine", pypi.url)
    assert.same(names, box:files "held")
    publishes({}, "uv", pypi.url)
    box:ok "rm held/*"
    local advised = publishes(nil, "uv", pypi.url):match "rename it to (%S+)"
    box:ok { "mv", names[1], advised, cwd = "dist" }
    publishes({ advised }, "uv", pypi.url)
    box:install("held/" .. advised)
  end)

  it("finds devpi's listing, and takes no inherited file for the index's own", function()
    if not sandbox.has(sandbox.root .. "/build/devpi/bin/devpi-server") then
      return pending "devpi is not installed"
    end
    local devpi <close> = server.start(box, "devpi", "devpi", PASSWORD)
    local function held(index, project)
      local page = box:ok { "curl", "-sf", ("%s/root/%s/+simple/%s/"):format(devpi.url, index, project) }
      return select(2, page:gsub('href="%.%./%.%./%+f/', ""))
    end
    for project, tool in pairs { a = "uv", b = "twine" } do
      local names = wheels(project .. "-1", project .. "-2+cu130")
      box:ok { "mv", "dist/" .. names[2], "." }
      publishes({ names[1] }, tool, devpi.url .. "/root/base/")
      box:ok { "mv", names[2], "dist" }
      assert.not_matches("cannot confirm", publishes(names, tool, devpi.url .. "/root/dev/"))
      assert.same({ 1, 2 }, { held("base", project), held("dev", project) })
      publishes({}, tool, devpi.url .. "/root/dev/")
      box:write("dist/" .. names[1], "another build")
      sandbox.contains(publishes(nil, tool, devpi.url .. "/root/dev/"), "with other contents")
    end
  end)
end)
