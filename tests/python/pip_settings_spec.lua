local pythons = require "support.pythons"
local sandbox = require "support.sandbox"
local server = require "support.server"
local tables = require "pkgrun.base.tables"

describe("pip's settings, when uv installs #slow", function()
  local box, env = sandbox.each(), nil

  before_each(function()
    env = tables.merge(pythons.offline(box), {
      PIP_NO_INDEX = false, PIP_FIND_LINKS = false, PIP_INDEX_URL = false, PIP_EXTRA_INDEX_URL = false,
      PIP_CONFIG_FILE = false, UV_CONFIG_FILE = false, UV_NO_CACHE = "1", HOME = box.outer, XDG_CONFIG_HOME = false,
    })
    box:ok "rm ../uv.toml"
    box:write("make.lua", [[return step "s" { run = function()
      for version, into in pairs { ["1"] = "one", ["2"] = "two,2" } do
        release.index { wheel.new { name = "demo", version = version }:write(into), into = "index" .. version }
      end
    end }]])
    box:ok { sandbox.pkgrun, "make.lua" }
    box:write("r.lua", 'return step "s" { run = function() python.venv("env", { packages = "demo" }) end }')
  end)

  local function installed(variables)
    box:ok "rm -rf env"
    local result = box:pkgrun { "r.lua", "-v", env = tables.merge(env, variables) }
    assert.equal(0, result.status, result.output)
    sandbox.contains(result.output, "uv pip install")
    return box:ok("ls env/lib/*/site-packages"):match "demo%-(%d)", result.output
  end

  it("apply from its variables, without showing a password", function()
    local index <close> = server.start(box, "files", ".")
    local version, output = installed { PIP_INDEX_URL = index.url:gsub("//", "//me:hunter2@") .. "/index1/" }
    assert.equal("1", version)
    assert.is_nil(output:find "hunter2")
    local both = { PIP_INDEX_URL = index.url .. "/index2/", PIP_EXTRA_INDEX_URL = index.url .. "/index1/" }
    assert.equal("2", (installed(both)))
    assert.equal("2", (installed { PIP_NO_INDEX = "1", PIP_FIND_LINKS = "missing one two,2" }))
  end)

  it("apply from pip.conf, unless uv has its own", function()
    box:write("../.config/pip/pip.conf", "# mine\r\n[global]\r\nno_index = yes\r\nfind-links = two,2\r\n"
      .. "[install]\rfind-links\u{A0}=\r\n    missing\r\n    one\r\n")
    assert.equal("1", (installed()))
    box:write("uv.toml", ('no-index = true\nfind-links = [%q]\n'):format(box:path "two,2"))
    assert.equal("2", (installed()))
  end)

  it("give way only to the file that uv reads: the nearest, or that of the workspace", function()
    local PROJECT = '[project]\nname = "%s"\nversion = "1"\n[tool.uv]\n'
    local pips = { PIP_NO_INDEX = "1", PIP_FIND_LINKS = "one", UV_OFFLINE = "1" }
    local above = PROJECT:format "above" .. ('no-index = true\nfind-links = [%q]\n'):format(box:path "two,2")
    box:write("../pyproject.toml", above)
    assert.equal("2", (installed(pips)))
    box:write("pyproject.toml", PROJECT:format "p")
    assert.equal("1", (installed(pips)))
    box:write("../pyproject.toml", above .. 'workspace.members = ["./w*"]\n')
    assert.equal("2", (installed(pips)))
    box:write("../pyproject.toml", above .. 'workspace = { members = ["w*"], exclude = ["work"] }\n')
    assert.equal("1", (installed(pips)))
  end)
end)
