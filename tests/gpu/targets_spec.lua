local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local targets = require "pkgrun.gpu.targets"

describe("a list of GPUs", function()
  local function parse(given)
    return table.concat(tables.map(targets.parse("gpus", given), function(gpu)
      return gpu.name .. (gpu.wants_only_ptx and "=ptx" or gpu.wants_ptx and "+ptx" or "")
    end), " ")
  end

  it("is read as nvcc, CMake, PyTorch and ROCm write it", function()
    for _, given in ipairs { "8.0,9.0,10.0", { 10.0, 80, "sm_90", "9.0a" }, " 100f-real;90-real;80;\r\n",
      '"8.0 9.0a 10.0"', { "SM_80", { "sm90", false }, "10.0f" } } do
      assert.equal("sm_80 sm_90 sm_100", parse(given))
    end
    assert.equal("sm_86+ptx sm_90=ptx sm_120+ptx", parse "8.6+PTX;90-virtual;compute_120;120-real")
    assert.equal("sm_80 sm_86+ptx sm_90+ptx", parse "Hopper+PTX;Ampere")
    assert.equal("sm_90 gfx90a gfx1100", parse { "gfx1100;gfx90a:xnack+;gfx90a:xnack-", 9.0 })
  end)

  it("is refused where it could mean something else", function()
    for _, word in ipairs { "9", "12", "9.0.1", "90b", "H100", "9.0+", "1000" } do
      sandbox.raises(('gpus: "%s" is not a GPU'):format(word), parse, word)
    end
    sandbox.raises('what "all-major" means depends on the machine', parse, "all-major")
    sandbox.raises("the list of GPUs is empty", parse, " ; ")
  end)
end)
