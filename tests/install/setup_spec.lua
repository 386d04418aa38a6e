-- `make setup`, with stand-ins for apt and dpkg that change nothing on this machine.
local sandbox = require "support.sandbox"

describe("make setup", function()
  local box = sandbox.each()

  before_each(function()
    box:write {
      ["bin/dpkg-query"] = '#!/bin/sh\n[ "$4" = gcc ] && echo install ok installed\n',
      ["bin/apt-cache"] = '#!/bin/sh\n[ "$2" = "$ABSENT" ] || echo "  Candidate: 1.0"\n',
      ["bin/apt-get"] = '#!/bin/sh\necho "$* " >>asked\n',
      ["bin/id"] = '#!/bin/sh\necho "${USER_ID:-0}"\n',
    }
    box:ok "chmod +x bin/* && for x in sh env grep cut tr sort cmp; do ln -s $(command -v $x) bin; done"
    box:ok { "cp", "-r", sandbox.root .. "/tools", sandbox.root .. "/Makefile", sandbox.root .. "/pyproject.toml", "." }
    box:write("build/venv/requirements.txt", box:read "tools/requirements.txt")
    box:write("build/devpi/requirements.txt", box:read "tools/devpi-requirements.txt")
    box:ok "install -D bin/id build/nginx/usr/sbin/nginx"
  end)

  local function setup_for(goal, env)
    env.PATH, env.CI = box:path "bin", env.CI or false
    return box:run { "tools/setup.sh", goal, env = env }
  end

  it("installs for the demo only what it needs", function()
    sandbox.contains(box:ok "make -n -o build/pkgrun setup demo", "tools/setup.sh demo\n")
    box:ok "rm -r build"
    assert.equal(0, setup_for("demo", { ABSENT = "libclang-rt-dev" }).status)
    assert.matches(" libyaml%-dev ", box:read "asked")
    assert.not_matches(" gcc ", box:read "asked")
    assert.not_matches("clang", box:read "asked")
    assert.is_false(box:exists "build")
  end)

  it("skips, and names, a package for the tests that the system does not offer, except in CI", function()
    local result = setup_for("test", { ABSENT = "libclang-rt-dev" })
    assert.equal(0, result.status, result.output)
    sandbox.contains(result.stderr, "Skipping libclang-rt-dev")
    assert.matches(" clang ", box:read "asked")
    assert.not_matches("libclang", box:read "asked")
    assert.equal(1, setup_for("test", { ABSENT = "libclang-rt-dev", CI = "true" }).status)
    sandbox.contains(setup_for("test", { ABSENT = "libzip-dev" }).stderr, "libzip-dev is needed")
  end)

  it("asks for a package that newer systems have split off only if its program is missing", function()
    box:ok "cp bin/id bin/7zz"
    assert.equal(0, setup_for("test", { ABSENT = "7zip-standalone", CI = "true" }).status)
    assert.matches(" binutils%-gold ", box:read "asked")
    assert.not_matches("standalone", box:read "asked")
  end)

  it("asks for micromamba before it installs anything for the release", function()
    local result = setup_for("dist", {})
    assert.equal(1, result.status)
    sandbox.contains(result.stderr, "Install micromamba first")
    assert.is_false(box:exists "asked")
  end)

  it("tells a user without sudo what to ask root for", function()
    local result = setup_for("demo", { USER_ID = 1000 })
    assert.equal(1, result.status)
    assert.matches("Have root run this.*apt%-get install .* libzip%-dev", result.stderr)
    assert.is_false(box:exists "asked")
  end)
end)
