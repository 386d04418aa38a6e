local fatbins = require "support.fatbins"
local judge = require "support.gpu_judge"
local sandbox = require "support.sandbox"

local SOURCE = [[
namespace {
__global__ void twice(float *values) { values[threadIdx.x] *= 2; }
}
extern "C" void launch(float *values) { twice<<<1, 32>>>(values); }
]]

local function gencode(arch, code)
  return ("-gencode=arch=compute_%s,code=[%s]"):format(arch, code)
end

-- Each has nvcc's flags, what the source's container holds, and what it holds after pruning to 9.0.
local BUILDS = {
  ["with suffixes"] = {
    { gencode("90a", "sm_90a,compute_90a"), gencode("100f", "sm_100f,compute_100f"), "-lineinfo" },
    "sm_90a compute_90a sm_100f compute_100f", "sm_90a",
  },
  ["as PTX"] = { { gencode(80, "sm_80,compute_80") }, "sm_80 compute_80", "compute_80" },
  ["as relocatable code and for LTO"] = {
    { gencode(80, "sm_80,lto_80"), gencode(90, "sm_90,lto_90,compute_90"), "-rdc=true" },
    "sm_80 lto_80 sm_90 compute_90 lto_90", "sm_90 lto_90",
  },
}
for _, mode in ipairs { "default", "size", "speed", "balance", "none" } do
  BUILDS["compressed for " .. mode] = {
    { gencode(90, "sm_90,compute_90"), "-compress-mode=" .. mode, mode ~= "none" and "-Xfatbin=-compress-all" },
    "sm_90 compute_90", "sm_90",
  }
end

local function sorted(words)
  local list = require("pkgrun.base.text").split(words, " ")
  table.sort(list)
  return list
end

describe("nvcc's output #slow", function()
  local box = sandbox.each()

  for name, build in require("pkgrun.base.tables").sorted(BUILDS) do
    it(name .. " is listed and pruned as cuobjdump sees it", function()
      if not sandbox.has "nvcc" then
        return pending "nvcc is not installed"
      end
      box:write("scale.cu", SOURCE)
      box:ok { "nvcc", "-c", "-Xcompiler=-fPIC", build[1], "scale.cu" }
      box:ok { "nvcc", "-shared", "-Xcompiler=-fPIC", gencode(80, "sm_80"), gencode(90, "sm_90"), "scale.o", "-o",
        "a.so" }
      assert.is_true(judge.same_listing(box, "scale.o") < judge.same_listing(box, "a.so"))
      local code = judge.read(box, "a.so")
      local linker, own = table.unpack(code.containers)
      assert.same(sorted(build[2]), sorted(fatbins.layout(code)[2]))
      assert.equal(box:ok({ "nvcc", "--version" }):match "release (%d+%.%d+)", code.toolkit)
      assert.same({ "scale.cu", not own.relocatable, own.relocatable }, { own.source, linker.idle, linker.linked })
      assert.matches("^_.*5twiceEPf$", own.kernel)

      assert.is_true(judge.prune(box, "a.so", "9.0", "pruned.so") >= 2)
      assert.same(sorted(build[3]), sorted(fatbins.layout(judge.read(box, "pruned.so"))[2]))
      assert.is_true(judge.loads(box, "pruned.so"))
    end)
  end
end)
