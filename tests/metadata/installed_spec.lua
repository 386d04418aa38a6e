local judge = require "support.wheel_judge"
local sandbox = require "support.sandbox"

describe("a wheel with the whole [project] table and .data directories #slow", function()
  local box = sandbox.each()
  local file = "dist/my_demo_kit-1.0b2-py3-none-any.whl"

  before_each(function()
    box:write(judge.PROJECT)
    box:write { tool = "#!python\nprint('a script')\n", ["notes.txt"] = "notes" }
    box:write("wheel.lua", [[
      return rule.wheel "wheel" {
        pyproject = "pyproject.toml",
        files = {
          "demo",
          { "tool", into = ".data/scripts", executable = true },
          { "notes.txt", into = ".data/data/share" },
        },
      }
    ]])
    assert.equal(0, box:pkgrun({ "wheel.lua" }).status)
  end)

  local function check_installed(bin)
    assert.equal("hello from demo\n", box:ok { bin .. "/demo-cli" })
    assert.equal("a script\n", box:ok { bin .. "/tool" })
    assert.equal("notes", box:read(bin .. "/../share/notes.txt"))
    assert.equal("demo\n", box:ok { bin .. "/python", "-I", "-c",
      "from importlib.metadata import *; print(*(e.value for e in entry_points(group='demo.plugins')))" })
  end

  it("passes twine check --strict", function()
    sandbox.contains(box:ok { sandbox.judge "twine", "--no-color", "check", "--strict", file }, "PASSED")
  end)

  it("installs with uv", function()
    check_installed(box:install(file))
  end)

  it("installs with pip", function()
    box:ok { sandbox.judge "python", "-m", "venv", "--without-pip", "../venv" }
    box:ok { sandbox.judge "pip", "--python", "../venv/bin/python", "install", "--no-index", "--no-deps", file }
    check_installed(box:path "../venv/bin")
  end)
end)
