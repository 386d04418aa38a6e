local pythons = require "support.pythons"
local sandbox = require "support.sandbox"
local server = require "support.server"

describe("release", function()
  local box = sandbox.each()

  local function run(status, body, ...)
    box:write("wheel.lua", ('return step "s" { run = function() %s end }'):format(body))
    local result = box:pkgrun { "wheel.lua", { ... } }
    assert.equal(status, result.status, result.output)
    return result.output
  end

  local function wheel(fields)
    return ('wheel.new({ %s }):write "dist" '):format(fields)
  end

  it("writes checksums that sha256sum accepts, whatever the names", function()
    box:write { ["dist/a b.whl"] = "1", ["dist/back\\slash"] = "2", ["dist/new\nline"] = "3", ["dist/sub/中"] = "4" }
    run(0, 'release.checksums "dist"')
    sandbox.contains(run(0, 'release.checksums "dist"', "--json"), '"fresh"')
    box:write("dist/a b.whl", "changed")
    run(0, 'release.checksums "dist"')
    assert.equal(4, select(2, box:ok("cd dist && sha256sum --strict -c SHA256SUMS"):gsub(": OK\n", "")))
    sandbox.contains(run(1, 'release.checksums "dist/*.zip"'), "no file matches dist/*.zip")
  end)

  it("writes an index whose links and digests hold, and keeps earlier releases", function()
    local index = 'release.index { "dist/*.whl", into = "site" }'
    run(0, wheel 'name = "My.Pkg", version = "1"' .. index)
    local rebuilt = run(0, wheel 'name = "My.Pkg", version = "1", description = "Again"' .. index)
    sandbox.contains(rebuilt, "replacing site/my-pkg/my_pkg-1-py3-none-any.whl with other contents")
    box:ok "rm dist/*"
    run(0, wheel 'name = "My.Pkg", version = "2+cu130", requires_python = ">=3.9,<4"' .. index)
    assert.equal("my_pkg-1-py3-none-any.whl None\nmy_pkg-2+cu130-py3-none-any.whl >=3.9,<4\n", box:ok {
      sandbox.judge "python", "-c", [[
import hashlib, html.parser, pathlib, urllib.parse, zipfile
def links(directory):
    found, parser = [], html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tag == "a" and found.append(dict(attributes))
    parser.feed((directory / "index.html").read_text())
    return found
site = pathlib.Path("site")
assert links(site) == [{"href": "my-pkg/"}]
for link in links(site / "my-pkg"):
    name, digest = link["href"].split("#sha256=")
    wheel = site / "my-pkg" / urllib.parse.unquote_plus(name)
    assert hashlib.sha256(wheel.read_bytes()).hexdigest() == digest
    metadata = pathlib.Path(f"{wheel}.metadata").read_bytes()
    assert metadata == zipfile.ZipFile(wheel).read("-".join(wheel.name.split("-")[:2]) + ".dist-info/METADATA")
    assert link["data-core-metadata"] == "sha256=" + hashlib.sha256(metadata).hexdigest()
    print(wheel.name, link.get("data-requires-python"))]],
    })
  end)

  it("keeps a wheel's text out of the index's markup, and refuses a damaged wheel", function()
    box:write("x-1.dist-info/METADATA", 'Name: x\r\nRequires-Python: "><script>&\r\n')
    box:ok "mkdir dist; zip -qr dist/x-1-py3-none-any.whl x-1.dist-info"
    run(0, 'release.index { "dist", into = "site" }')
    sandbox.contains(box:read "site/x/index.html", 'data-requires-python="&quot;&gt;&lt;script&gt;&amp;"')
    box:write("dist/y-1-py3-none-any.whl", "cut short")
    sandbox.contains(run(1, 'release.index { "dist", into = "site" }'), "y-1-py3-none-any.whl")
    assert.is_false(box:exists "site/y")
  end)

  it("starts no uploader unless the step is named, the URL is clean and PyPI could take the files", function()
    box:write { ["bin/uv"] = '#!/bin/sh\necho "$*" >>../uploads\n', ["dist/x-1+cpu-py3-none-any.whl"] = "" }
    box:write("dist/x-1-py3-none-any.whl", "")
    box:ok "chmod +x bin/uv"
    local function publish(fields, named)
      box:write("wheel.lua", ('return rule.publish "up" { tool = "uv", %s }'):format(fields))
      return box:pkgrun({ "wheel.lua", named, env = { PATH = box:path "bin", UV_PUBLISH_URL = false } }).output
    end
    sandbox.contains(publish('files = "dist/x-1-*"', false), "unless this step is named")
    sandbox.contains(publish('files = "dist/*"', "up"), "PyPI refuses the local version of dist/x-1+cpu")
    sandbox.contains(publish('files = "dist/*", url = "http://a:b@127.0.0.1/"', "up"), "must not hold a password")
    assert.is_false(box:exists "uploads")
    publish('files = "dist/x-1-*"', "up")
    assert.equal("publish --no-progress ./x-1-py3-none-any.whl\n", box:read "uploads")
  end)

  describe("takes the destination from the variables of either tool", function()
    local UNSET = { "UV_PUBLISH_URL", "UV_PUBLISH_INDEX", "UV_PUBLISH_TOKEN", "UV_PUBLISH_PASSWORD",
      "TWINE_REPOSITORY_URL", "TWINE_REPOSITORY", "TWINE_PASSWORD" }

    -- Gives what was printed, and how the uploader was started.
    local function publish(variables)
      local uploader = '#!/bin/sh\necho "${0##*/} $*" >../uploads\n'
      box:write { ["bin/uv"] = uploader, ["bin/twine"] = uploader, ["dist/x-1-py3-none-any.whl"] = "", uploads = "" }
      box:write("wheel.lua", 'return rule.publish "up" { files = "dist" }')
      box:ok "chmod +x bin/*"
      for _, name in ipairs(UNSET) do
        variables[name] = variables[name] or false
      end
      variables.PATH = box:path "bin:" .. os.getenv "PATH"
      return box:pkgrun({ "wheel.lua", "up", env = variables }).output, box:read "uploads"
    end

    it("whichever tool uploads, and says where to", function()
      local www <close> = server.start(box, "files", "www")
      local printed, started = publish { TWINE_REPOSITORY_URL = www.url }
      sandbox.contains(printed, "publishing to " .. www.url .. " with uv")
      sandbox.contains(started, "--publish-url " .. www.url)
      printed, started = publish { UV_PUBLISH_URL = www.url, TWINE_PASSWORD = "hunter22" }
      sandbox.contains(printed, "publishing to " .. www.url .. " with twine")
      sandbox.contains(started, "--repository-url " .. www.url)
      sandbox.contains(select(2, publish { UV_PUBLISH_URL = www.url, TWINE_REPOSITORY_URL = www.url .. "/" }), www.url)
      sandbox.contains(publish {}, "publishing to PyPI with uv")
    end)

    it("and uploads nothing if they disagree, or name an index that the tool does not know", function()
      local here = "http://127.0.0.1/"
      local printed, started = publish { UV_PUBLISH_URL = here .. "a", TWINE_REPOSITORY_URL = here .. "b" }
      sandbox.contains(printed, "name different places")
      assert.equal("", started)
      printed, started = publish { UV_PUBLISH_INDEX = "private", TWINE_PASSWORD = "hunter22" }
      sandbox.contains(printed, "UV_PUBLISH_INDEX is set, which twine does not read")
      assert.equal("", started)
      printed, started = publish { TWINE_REPOSITORY = "private" }
      sandbox.contains(printed, 'the index that twine knows as "private"')
      assert.matches("^twine upload", started)
    end)
  end)

  it("knows a published wheel in an index that writes + as a character reference", function()
    box:write { ["dist/x-1+a-py3-none-any.whl"] = "", ["dist/x-1+b-py3-none-any.whl"] = "", ["bin/uv"] = "#!/bin/sh\n" }
    box:ok "chmod +x bin/uv"
    local link = ('<a href="/x-1%%s-py3-none-any.whl#sha256=%s">'):format(box:ok "sha256sum /dev/null":sub(1, 64))
    box:write("www/simple/x/index.html", link:format "&#43;a" .. link:format "&#x2B;b")
    local www <close> = server.start(box, "files", "www")
    box:write("wheel.lua", ('return rule.publish "up" { tool = "uv", files = "dist", url = %q }'):format(www.url))
    local output = box:pkgrun({ "wheel.lua", "up", env = { PATH = box:path "bin:" .. os.getenv "PATH" } }).output
    assert.equal(2, select(2, output:gsub("is already published\n", "")), output)
  end)

  it("smoke-tests the wheel alone, not what lies beside the recipe or on PYTHONPATH", function()
    local env = pythons.offline(box)
    env.PYTHONPATH = box.dir
    box:write { ["app.py"] = "import helper\ndef main(): print('app says', 42)\n", ["helper.py"] = "" }
    box:write("wheel.lua", [[
local built = rule.wheel "wheel" { name = "app", version = "1", files = option("FILES", "*.py"),
  scripts = { app = "app:main" } }
return rule.smoke "smoke" { wheel = built, import = "app", command = "app" }]])
    sandbox.contains(box:pkgrun({ "wheel.lua", env = env }).output, "app says 42")
    assert.is_nil(box:pkgrun({ "wheel.lua", "--json", env = env }).stdout:find '"ran"')
    local result = box:pkgrun { "wheel.lua", "-DFILES=app.py", env = env }
    assert.equal(1, result.status)
    sandbox.contains(result.output, "No module named 'helper'")
  end)
end)
