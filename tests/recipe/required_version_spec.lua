local build = require "pkgrun.native.build"
local sandbox = require "support.sandbox"

describe("a recipe that names a version of pkgrun", function()
  local box = sandbox.each()

  local function run(status, wanted)
    box:write("r.lua", ('require %q\nreturn step "s" {}'):format(wanted))
    local result = box:pkgrun { "r.lua" }
    assert.equal(status, result.status, result.output)
    return result.output
  end

  it("runs with that one or a newer one", function()
    run(0, "pkgrun >= " .. build.version)
    run(0, "pkgrun>=0.1")
  end)

  it("stops an older one, which names both", function()
    for _, least in ipairs { "0.100", "1", build.version .. ".1" } do
      local message = ("r.lua:1: this recipe needs pkgrun %s or later, and this is %s"):format(least, build.version)
      sandbox.contains(run(2, "pkgrun >= " .. least), message)
    end
  end)

  it("is told how to write it", function()
    for _, wanted in ipairs { "pkgrun 0.2", "pkgrun == 0.2", "pkgrun >= 0..2", "pkgrun>=" } do
      sandbox.contains(run(2, wanted), 'as in require "pkgrun >= ' .. build.version)
    end
  end)
end)
