local pythons = require "support.pythons"
local sandbox = require "support.sandbox"

describe("python.venv in a checkout that was copied or moved #slow", function()
  local box = sandbox.each()

  local RECIPE = [[
return step "env" { inputs = {}, run = function()
  python.venv(".venv", { packages = "where" })
  fs.write("prefix", exec.output { ".venv/bin/where" })
end }]]

  -- A wheel whose command prints the environment that runs it.
  local function make_tool()
    box:write {
      ["tool/where.py"] = "import sys\ndef main():\n    print(sys.prefix)\n",
      ["tool/wheel.lua"] = [[return rule.wheel "w" { name = "where", version = "1", files = "where.py",
        scripts = { where = "where:main" }, into = "../../links" }]],
    }
    box:ok { sandbox.pkgrun, "tool/wheel.lua" }
  end

  for installer, places in pairs { uv = { "plain", "a copy", "it's moved" }, pip = { "a b", "copy", "moved 100%" } } do
    it("is mended in place, under " .. installer, function()
      local env = pythons.offline(box)
      env.PKGRUN_INSTALLER = installer
      make_tool()
      local function run(place)
        box:ok { sandbox.pkgrun, "wheel.lua", cwd = place, env = env }
        local venv = box:path(place .. "/.venv")
        assert.equal(venv, box:read(place .. "/prefix"))
        assert.equal(venv, box:ok { "sh", "-c", '. .venv/bin/activate && printf %s "$VIRTUAL_ENV"', cwd = place })
      end
      local function origin_of_own_module(place)
        return box:ok { place .. "/.venv/bin/python", "-IBc", "import own; print(own.__file__, end='')" }
      end
      local first, copy, moved = table.unpack(places)
      box:write(first .. "/wheel.lua", RECIPE)
      run(first)
      local site = box:ok { "find", first .. "/.venv/lib", "-name", "site-packages" }:match "[^\n]+"
      box:write { [site .. "/own.pth"] = box:path(first .. "/src\n"), [first .. "/src/own.py"] = "" }
      local digest = { "sh", "-c", "find .venv -type f ! -name '*.pyc' -exec cat {} + | cksum", cwd = first }
      local before = box:ok(digest)

      box:ok { "cp", "-a", first, copy }
      run(copy)
      assert.equal(box:path(copy .. "/src/own.py"), origin_of_own_module(copy))
      assert.is_nil(box:read(copy .. "/.venv/pyvenv.cfg"):find(box:path(first), 1, true))
      assert.equal(before, box:ok(digest))

      box:ok { "mv", copy, moved }
      run(moved)
      assert.equal(box:path(moved .. "/src/own.py"), origin_of_own_module(moved))
    end)
  end
end)
