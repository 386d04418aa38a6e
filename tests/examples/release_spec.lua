local example = require "support.example"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"
local server = require "support.server"
local tables = require "pkgrun.base.tables"

local PASSWORD = [[s3cret "pass\word]]
local IN_URL = "s3cret%20%22pass%5Cword"

describe("examples/release #slow", function()
  local box = sandbox.new()
  local interpreters, env = pythons.some(2), nil

  local function pkgrun(status, arguments)
    local result = box:pkgrun { "wheel.lua", arguments, cwd = arguments.cwd, env = tables.merge(env, arguments.env) }
    assert.equal(status, result.status, result.output)
    assert.is_nil(result.output:find "s3cret")
    return result
  end

  -- Installs with pip for the first Python, and returns the version and what it computes.
  local function pip_install(index, requirement)
    box:ok "rm -rf target"
    box:ok { sandbox.judge "pip", "--isolated", "--python", interpreters[1], "install", "-q", "--no-cache-dir",
      "--disable-pip-version-check", "--index-url", index, "--target", "target", requirement }
    return box:ok { interpreters[1], "-c", "import importlib.metadata as m, saxpy\n"
      .. "print(m.version('saxpy'), saxpy.saxpy(3, [1], [4]))", cwd = "target" }
  end

  setup(function()
    example.copy(box, "release")
    env = pythons.offline(box)
    env.PYTHONS, env.VERSION = "", "v1.2.0"
    for _, executable in ipairs(interpreters) do
      env.PYTHONS = env.PYTHONS .. box:ok({ executable, "--version" }):match " %d+%.%d+"
    end
    -- As the workflow does: each step that --list names on its own, then the rest from the wheels alone.
    local count = 0
    for name in pkgrun(0, { "--list", "--json" }).stdout:gmatch '"name": ?"(test%-[^"]+)"' do
      pkgrun(0, { name })
      count = count + 1
    end
    assert.equal(2 * #interpreters, count)
    box:ok "mkdir gather && cp -r wheel.lua dist gather"
    pkgrun(0, { "index", "-DPREBUILT", cwd = "gather" })
  end)

  teardown(function()
    box:close()
  end)

  it("builds its library once, and another runner packages it", function()
    box:ok "for runner in first second; do mkdir $runner; cp -r wheel.lua CMakeLists.txt saxpy* core $runner; done"
    pkgrun(0, { "core", "--cache", box:path "cache", "--cache-write", cwd = "first" })
    local wheel_step = ("wheel-%s-openmp"):format(env.PYTHONS:match "%S+")
    local printed = pkgrun(0, { wheel_step, "--cache", box:path "cache", cwd = "second" }).stderr
    sandbox.contains(printed, "cached compile-core-openmp")
    assert.is_false(box:exists "second/build/compile-core-openmp")
    box:ok "unzip -Z1 second/dist/*.whl | grep saxpy/libcore.so"
  end)

  it("builds each Python by each variant, and a whole run then builds no wheel again", function()
    local report = pkgrun(0, { "--json", "-j2" }).stdout
    assert.equal("checksums index\n", box:ok { sandbox.judge "python", "-c", [[import json, sys
print(*(s["name"] for s in json.loads(sys.argv[1])["steps"] if s["status"] == "ran" and "compile" not in s["name"]))]],
      report })
    assert.equal(2 * #interpreters, select(2, box:ok("cd dist && sha256sum -c SHA256SUMS"):gsub("OK\n", "")))
    assert.equal(box:read "dist/SHA256SUMS", box:read "gather/dist/SHA256SUMS")
    assert.equal(#interpreters .. "\n", box:ok "for w in dist/*.whl; do unzip -Z1 $w; done | grep -c libs/libgomp")
  end)

  it("does not release when a runner's wheel is missing", function()
    box:ok "mkdir -p short/dist && cp wheel.lua short && cp dist/*openmp*.whl short/dist"
    sandbox.contains(pkgrun(1, { "-DPREBUILT", cwd = "short" }).output, "no file matches dist/saxpy-1.2.0-")
  end)

  it("serves pip from the static index, metadata files included", function()
    local www <close> = server.start(box, "files", "gather/dist")
    assert.equal("1.2.0+openmp [7.0]\n", pip_install(www.url .. "/simple/", "saxpy==1.2.0+openmp"))
    assert.equal(1, www:count '.whl.metadata HTTP/1.1" 200')
  end)

  for tool, prefix in pairs { uv = "UV_PUBLISH_", twine = "TWINE_" } do
    it("publishes to pypiserver through " .. tool .. " only when asked, and safely again", function()
      local pypi <close> = server.start(box, "pypi", tool, "releaser", PASSWORD)
      local function publish(status, step, password)
        local account = { [prefix .. "USERNAME"] = "releaser", [prefix .. "PASSWORD"] = password or PASSWORD }
        account.UPLOAD_URL = pypi.url
        return pkgrun(status, { step, "-v", "-DPREBUILT", cwd = "gather", env = account }).output
      end
      publish(0, false)
      sandbox.contains(publish(1, "publish", "s3cret but wrong"), "403")
      assert.same({}, box:files(tool))
      sandbox.contains(publish(0, "publish"), tool .. (tool == "uv" and " publish" or " upload"))
      assert.equal(#interpreters, #box:files(tool))
      sandbox.contains(publish(0, "publish"), "is already published")
      assert.equal(#interpreters, pypi:count "POST /")
      assert.equal(1, box:run("grep -r s3cret gather").status)
      assert.equal("1.2.0 [7.0]\n", pip_install(pypi.url:gsub("//", function()
        return "//releaser:" .. IN_URL .. "@"
      end) .. "/simple/", "saxpy"))

      box:write(tool .. "/" .. box:files(tool)[1], "another build")
      sandbox.contains(publish(1, "publish"), "with other contents; nothing was uploaded")
    end)
  end
end)
