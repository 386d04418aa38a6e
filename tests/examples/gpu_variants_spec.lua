local example = require "support.example"
local fatbins = require "support.fatbins"
local judge = require "support.gpu_judge"
local sandbox = require "support.sandbox"
local server = require "support.server"
local variants = require "support.variants"

describe("examples/gpu_variants #slow", function()
  local box = sandbox.each()

  it("gives each machine its wheel", function()
    if not sandbox.has "nvcc" then
      return pending "nvcc is not installed"
    end
    example.copy(box, "gpu_variants")
    example.run(box, {})
    local site <close> = server.start(box, "files", "dist/simple")
    local major = tonumber(box:ok({ "nvcc", "--version" }):match "release (%d+)")
    local everything = "sm_75 compute_75 sm_80 sm_86 sm_100 sm_120 sm_90"
    for _, machine in ipairs {
      { major .. ".0", "8.0", "ampere", "sm_80 sm_86" },
      { major .. ".2", "8.9", "ampere", "sm_80 sm_86" },
      { major .. ".0", "9.0", "hopper", "sm_90" },
      { major + 1 .. ".0", "10.3", "blackwell", "sm_100 sm_120" },
      { major .. ".1", "12.0", "blackwell", "sm_100 sm_120" },
      { major .. ".0", "7.5", nil, everything },
      { major - 1 .. ".8", "9.0", nil, everything },
    } do
      local label, installed = variants.install(box, site.url, "scale", machine[1], machine[2])
      assert.equal(machine[3], label)
      assert.equal(machine[4], fatbins.layout(judge.read(box, installed .. "/scale/libscale.so"))[2])
      box:ok { sandbox.judge "python", "-Bc", "import scale", cwd = installed }
    end
    box:ok { sandbox.judge "pip", "--isolated", "download", "--index-url", site.url, "-d", "pip", "scale" }
    assert.matches("^scale%-1%.0%-py3%-none%-[^-]+%.whl$", table.concat(box:files "pip"))
    assert.equal("fresh", example.run(box, {}).index.status)
  end)
end)
