local check = require "pkgrun.check.check"
local fatbins = require "support.fatbins"
local json = require "pkgrun.json"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"

describe("the check of GPU code", function()
  local box = sandbox.each { enter = true }

  -- A line for each finding about GPUs or CUDA, with its level first.
  local function findings(w, options)
    local lines = {}
    for _, found in ipairs(check.inspect(w.add and w or fatbins.wheel(box, w), options)) do
      if found.kind == "gpu" or found.kind == "cuda" then
        lines[#lines + 1] = (found.note and "note" or found.warning and "warning" or "error") .. ": " .. found.message
      end
    end
    return table.concat(lines, "\n")
  end

  local function linked_to(soname)
    box:cc("lib/" .. soname, "int x;", "-Wl,-soname," .. soname)
    return { flags = { "-Wl,--no-as-needed", "lib/" .. soname } }
  end

  it("follows the driver's rules", function()
    for _, case in ipairs {
      { "sm_80", runs = "8.0 8.6 8.9", fails = "7.5 8.7 9.0" },
      { "sm_80", runs = "8.7", fails = "9.0", toolkit = "13.2" },
      { "sm_86", runs = "8.6 8.9", fails = "8.0" },
      { "sm_87", runs = "8.7", fails = "8.6 8.9" },
      { "sm_101", runs = "11.0", fails = "10.3" },
      { "sm_100a", runs = "10.0", fails = "10.3 12.0" },
      { "sm_100f", runs = "10.0 10.3", fails = "11.0 12.0" },
      { "sm_103f", runs = "10.3 10.7", fails = "10.0" },
      { "compute_86", runs = "8.6 8.7 9.0 12.1", fails = "8.0" },
      { "compute_90a", runs = "9.0", fails = "10.0" },
      { "compute_120f", runs = "12.1", fails = "13.0" },
    } do
      local w = fatbins.wheel(box, { ["a.so"] = { { "sm_50", case[1], toolkit = case.toolkit } } })
      assert.is_nil(findings(w, { gpus = case.runs }):find "error", case[1])
      for gpu in case.fails:gmatch "%S+" do
        assert.matches("^error: a.so has no code for sm_" .. gpu:gsub("%.", ""), findings(w, { gpus = gpu }))
      end
    end
  end)

  it("names the file that lacks a GPU, whatever the link command had", function()
    if not sandbox.demangles then
      return pending "there is no libstdc++ for pkgrun's machine"
    end
    local w = fatbins.wheel(box, { ["a.so"] = {
      { "sm_75", kernel = false }, { "sm_80", "sm_90" }, { "sm_80", source = "attention.cu" },
      { "sm_80", kernel = "_Z3addv" }, { "sm_80", kernel = "_ZN30_INTERNAL_0123abcd_9_q_gemm_cu_00004gemmEv" },
    } })
    assert.equal("", findings(w, { gpus = 8.0 }))
    assert.equal("error: a.so has no code for sm_90 in 3 source files, only sm_80: attention.cu, the file of kernel "
      .. "add(), q_gemm.cu", findings(w, { gpus = { 8.0, 9.0 } }))
    assert.matches("^error: a.so has no code for sm_75, ", findings(w, { gpus = 7.5 }))
    assert.equal("", findings(w, { gpus = 9.0, allow = { "gpu:a.so" } }))
  end)

  it("notes special code, PTX and what it cannot judge", function()
    local w = fatbins.wheel(box, { ["a.so"] = { { "sm_80", "compute_80", toolkit = "12.9", source = "a.cu" } },
      ["b.so"] = { { "sm_90a", source = "b.cu", toolkit = "12.9" } } })
    assert.equal("note: b.so has code that is special to sm_90a, and does not run on sm_80: b.cu",
      findings(w, { gpus = "8.0+PTX", strict = true }))
    assert.matches("^note: a.so serves sm_90 only through .* CUDA 12.9: a.cu$", findings(w, { gpus = "9.0" }))
    assert.equal("note: b.so has no PTX for the GPUs after sm_90: b.cu", findings(w, { gpus = "90-virtual" }))
    assert.matches("^note: a.so has GPU code that pkgrun cannot judge for sm_90",
      findings({ ["a.so"] = { { "sm_80", "tile_90" } } }, { gpus = "9.0" }))
  end)

  it("does not pass a wheel in which nothing runs", function()
    assert.matches("^warning: no kernel in the wheel runs on sm_80\n", findings({ ["a.so"] = { { "sm_90a" } } },
      { gpus = "8.0" }))
    assert.equal("error: no program or library in the wheel has CUDA kernels",
      findings({ ["a.so"] = { { "sm_80", kernel = false } } }, { gpus = "8.0 9.0" }))
  end)

  it("judges a graft by its union", function()
    local w = fatbins.wheel(box, { ["demo.libs/liba-0123abcd.so.1"] = { { "sm_80" }, { "sm_90" } } })
    assert.equal("", findings(w, { gpus = "8.0 9.0" }))
    assert.matches("^error: demo.libs/liba.* has no code for sm_100, only sm_80 sm_90", findings(w, { gpus = "10.0" }))
  end)

  it("counts on the driver to link relocatable code only if all of it suits", function()
    local function linked(last)
      return findings({ ["a.so"] = { { "sm_80" }, relocatable = { { "sm_80", "compute_80" }, last } } }, { gpus = 90 })
    end
    assert.matches("^note: a.so serves sm_90 only through", linked { "sm_80", "compute_80", kernel = false })
    assert.matches("^error: a.so has no code for sm_90", linked { "sm_80", kernel = false })
  end)

  it("looks for AMD's GPUs in ROCm's bundles", function()
    local w = fatbins.wheel(box, { ["a.so"] = { rocm = { fatbins.bundle(box, { "gfx90a:xnack-", "gfx942" }) } } })
    assert.equal("", findings(w, { gpus = "gfx90a;gfx942" }))
    assert.matches("^error: a.so has no code for gfx1100", findings(w, { gpus = "gfx1100" }))
    assert.equal("", findings(w, { cuda = "none" }))
  end)

  it("holds code and needs to one major version of CUDA", function()
    local w = fatbins.wheel(box, { ["a.so"] = { { "sm_90", toolkit = "12.9" } }, ["b.so"] = linked_to "libcudart.so.13",
      ["c.so"] = linked_to "libcublas-0123abcd.so.12.1.3", ["d.so"] = linked_to "libcufft.so.11" })
    assert.equal("warning: the wheel has members for CUDA 12 (a.so, c.so) and for CUDA 13 (b.so)", findings(w, {}))
    assert.equal("error: b.so needs libcudart.so.13, but the wheel is for CUDA 12", findings(w, { cuda = 12 }))
    assert.matches("^error: a.so was compiled with CUDA 12.9, but .*\nerror: c.so", findings(w, { cuda = "cu130" }))
    assert.equal("note: a.so also has code from CUDA 11.8, which newer drivers still run",
      findings({ ["a.so"] = { { "sm_80" }, { "sm_80", toolkit = "11.8" } } }, { cuda = 13 }))
    assert.matches("^warning: no member shows", findings({ ["a.so"] = {} }, { cuda = 13 }))
  end)

  it("holds it to the oldest driver, if that is given", function()
    local w = fatbins.wheel(box, { ["a.so"] = { { "sm_80", "compute_80", toolkit = "12.9", compression = "zstd" } } })
    assert.equal("", findings(w, { cuda = 12 }) .. findings(w, { cuda = 12.4, gpus = "8.6" }))
    assert.equal("error: a.so needs a driver for CUDA 12.4, which is newer than 12.0", findings(w, { cuda = 12.0 }))
    assert.matches("^error: a.so needs a driver for CUDA 12.9", findings(w, { cuda = "12.4.1", gpus = "9.0" }))
  end)

  it("finds the static runtime in a wheel that is to have no CUDA", function()
    if not sandbox.has "nvcc" then
      return pending "nvcc is not installed"
    end
    local runtime = box:ok("nvcc --dryrun x.cu 2>&1"):match 'LIBRARIES=[^\n]*"(%-L[^"]+)"'
    local w = fatbins.wheel(box, { ["a.so"] = linked_to "libcuda.so.1", ["plain.so"] = {} })
    w:add { box:cc("b.so", "int cudaFree(void *); int f(void) { return cudaFree(0); }", runtime, "-lcudart_static",
      "-s"), as = "b.so" }
    assert.matches("^error: a.so needs libcuda.so.1, [^\n]*\nerror: b.so has the CUDA runtime linked in[^\n]*$",
      findings(w, { cuda = "none" }))
  end)

  it("finds the libraries that do not show a toolkit, in a wheel that is to have no CUDA", function()
    local w = fatbins.wheel(box, { ["a.so"] = linked_to "libcufft.so.11", ["b.so"] = linked_to "libcudnn_ops.so.9",
      ["c.so"] = linked_to "libcurl.so.4" })
    assert.matches("^error: a.so needs libcufft.so.11, [^\n]*\nerror: b.so needs libcudnn_ops.so.9[^\n]*$",
      findings(w, { cuda = "none" }))
  end)

  it("passes over plain data", function()
    local w = fatbins.wheel(box, { ["a.so"] = { { "sm_90" } }, ["data/b.so"] = { { "sm_50", toolkit = "11.8" } } })
    assert.equal("", findings(w, { plain_data = { "data/*" }, gpus = 90, cuda = 13 }))
  end)

  it("knows a graft that kept its name from the SBOM, and does not prune it", function()
    fatbins.library(box, "sys/libblas.so", { { "sm_80" }, { "sm_90", "sm_100" } })
    local w = fatbins.wheel(box, { ["a.so"] = { { "sm_90" }, flags = { "-Wl,--no-as-needed", "-Lsys", "-lblas" } } })
    w:repair { search = { "sys" }, keep_name = { "libblas.so" }, into = "lib" }
    assert.equal("", findings(w, { gpus = 90 }))
    local pruned = box:pkgrun({ "prune", w:write "dist", "--gpus", "9.0", "-w", "out" }).stdout:match "[^\n]+"
    box:ok { "unzip", "-q", pruned, "-d", "site" }
    box:ok "grep -q sm_100 site/lib/libblas.so"
  end)

  it("warns of a variant that claims too much", function()
    local w = fatbins.wheel(box, { ["a.so"] = { { "sm_90" } } })
    w:set { variant = { label = "a", properties = { "nvidia :: sm_arch :: 80_real", "nvidia :: sm_arch :: 90_real",
      "nvidia :: cuda_version_lower_bound :: 12" } } }
    assert.matches("^warning: .* name sm_80, where .*\nwarning: .* CUDA 12, but the wheel needs 13.0$", findings(w, {}))
    sandbox.contains(box:pkgrun({ "check", "--pypi", w:write "dist" }).stdout, "the variant label a")
  end)

  it("has flags, and refuses a bad value before any work", function()
    local file = fatbins.wheel(box, { ["a.so"] = { { "sm_80", "sm_90" } } }):write "dist"
    assert.equal(0, box:pkgrun({ "check", "--gpus", "8.0,9.0", "--cuda", "13", file }).status)
    local errors = json.decode(box:pkgrun({ "check", "--json", "--gpus=80", "--gpus=100", "--cuda=12", file }).stdout)
      .wheels[1].errors
    assert.same({ "gpu", { "kernel" }, "cuda", "a.so" }, { errors[1].kind, errors[1].symbols, errors[2].kind,
      errors[2].member })
    assert.equal(2, box:pkgrun({ "check", "--gpus", "H100", file }).status)
    assert.equal(2, box:pkgrun({ "check", "--cuda", "130", file }).status)
    box:write("r.lua", 'return rule.wheel "w" { name = "a", version = "1", check = { gpus = "native" } }')
    sandbox.contains(recipes.run(box, { "--list" }).stderr, 'r.lua:1: gpus: what "native" means')
  end)

  it("is shown as a table", function()
    local file = fatbins.wheel(box, {
      ["a.so"] = { { "sm_80", "compute_80", toolkit = "12.9" } },
      ["bb.so"] = { { "sm_86", "sm_90a" }, { "sm_86" } },
      ["c.so"] = { "junk" },
    }):write "dist"
    sandbox.contains(box:pkgrun({ "show", file }).stdout:gsub("%d+ B +", "N  "), [[
GPU code:
         size   CUDA     driver   sm_80  sm_86  sm_90
  a.so   N  12.9     12.0+    yes    yes    PTX
    sm_80 compute_80
  bb.so  N  13.0     13.0+    -      yes    some
    sm_86 sm_90a
  c.so   N  unknown  unknown  ?      ?      ?
    unknown
]])
    local shown = json.decode(box:pkgrun({ "show", "--json", file }).stdout)
    assert.same({ { "sm_86" }, "12.9", "ptx", "some" }, { shown.gpus, shown.gpu_code["a.so"].toolkit,
      shown.gpu_code["a.so"].architectures[2].kind, shown.gpu_code["bb.so"].runs.sm_90 })
  end)
end)
