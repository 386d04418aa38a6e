local fatbins = require "support.fatbins"
local json = require "pkgrun.json"
local judge = require "support.wheel_judge"
local name = require "pkgrun.metadata.name"
local pythons = require "support.pythons"
local recipes = require "support.recipes"
local release = require "pkgrun.release"
local sandbox = require "support.sandbox"
local variants = require "support.variants"
local wheel = require "pkgrun.wheel"

describe("a wheel variant", function()
  local box = sandbox.each { enter = true }

  local function write(variant, directory, version)
    local w = wheel.new { name = "My.Demo", version = version or "1.0", variant = variant }
    w:put("demo.py", "")
    return w:write(directory or "dist")
  end

  local function for_cuda(label, version)
    return { label = label, properties = { "nvidia :: cuda_version_lower_bound :: " .. version } }
  end

  local function document(file)
    return json.decode(box:ok { "unzip", "-p", file, "*.dist-info/variant.json" })
  end

  it("has its label after the platform, with or without a build tag", function()
    for file, expected in pairs {
      ["a-1-py3-none-any-cu13.0.whl"] = { nil, "cu13.0" },
      ["a-1-2b-py3-none-any.whl"] = { "2b" },
      ["a-1-2b-py3-none-any-13.whl"] = { "2b", "13" },
    } do
      local parts = name.parse(file)
      assert.same(expected, { parts.build, parts.label })
      assert.equal(file, name.format(parts))
    end
    sandbox.raises("is not named as a wheel", name.parse, "a-1-py3-none-any-CU13.whl")
    sandbox.raises("is not named as a wheel", name.parse, "a-1-py3-none-any-a-b.whl")
  end)

  it("is written with sorted properties, and its providers", function()
    local blas = { ["static-properties"] = { library = { "mkl" } } }
    local file = write { label = "big", providers = { blas = blas }, properties = {
      "nvidia::sm_arch::90_real", " blas :: library :: mkl", "nvidia :: sm_arch :: 100_real",
      "nvidia :: sm_arch :: 90_real" } }
    assert.equal("dist/my_demo-1.0-py3-none-any-big.whl", file)
    local read = document(file)
    assert.same({ big = { nvidia = { sm_arch = { "100_real", "90_real" } }, blas = { library = { "mkl" } } } },
      read.variants)
    assert.same({ { "nvidia", "blas" }, blas }, { read["default-priorities"].namespace, read.providers.blas })
    release.index { file, into = "simple" }
    assert.equal("big", variants.install(box, "file://" .. box:path "simple", "my-demo", "13.0", "9.0"))
  end)

  it("is refused by what is wrong with it", function()
    sandbox.raises('wheel.new: variant: the label "CU-13" is invalid', write, "CU-13")
    sandbox.raises('"nvidia :: sm_arch" is invalid', write, { label = "a", properties = "nvidia :: sm_arch" })
    sandbox.raises('which package knows the namespace "x"', write, { label = "a", properties = "x :: y :: z" })
    sandbox.raises('has the label "null"', write, for_cuda("null", "13"))
    sandbox.raises('has the label "null"', write, { label = "a", properties = {} })
    sandbox.raises("no member has CUDA code or links to CUDA", write, "a")
    assert.same({}, box:files "dist")
  end)

  it("takes its properties from the binaries as they are written", function()
    local function derived(libraries, gpus)
      local w = fatbins.wheel(box, libraries)
      w:set { variant = "gpu" }
      if gpus then
        w:prune("**", { gpus = gpus })
      end
      local nvidia = document(w:write "dist").variants.gpu.nvidia
      return nvidia.cuda_version_lower_bound[1] .. " " .. table.concat(nvidia.sm_arch, " ")
    end
    local wide = { "sm_80", "sm_90", "compute_90", toolkit = "12.9" }
    assert.equal("12.0 80_real 90_real", derived { ["a.so"] = { wide, { "sm_75", kernel = false, toolkit = "12.9" } } })
    assert.equal("12.0 90_real", derived({ ["a.so"] = { wide } }, "9.0"))
    assert.equal("12.9 100_virtual 110_virtual 120_virtual 90_virtual", derived({ ["a.so"] = { wide } }, "12.0"))
    assert.equal("13.0 90_real", derived { ["a.so"] = { wide, { "sm_90" }, { "sm_120a" } } })
    assert.equal("13.0 80_real", derived { ["a.so"] = { wide }, ["demo.libs/b.so"] = { { "sm_75" }, { "sm_80" } } })
    sandbox.raises("no GPU runs all of the wheel's code", derived, { ["a.so"] = { { "sm_80" }, { "sm_90" } } })
  end)

  it("keeps its label and its properties through every command", function()
    local w = fatbins.wheel(box, { ["demo/a.so"] = { { "sm_80", "sm_90" } } })
    w:set { variant = for_cuda("cu13", "13.0") }
    local file = w:write "dist"
    local function made(...)
      local result = box:pkgrun { ... }
      assert.equal(0, result.status, result.output)
      return result.stdout:match "([^\n]*)\n?$"
    end
    made("repair", file, "-w", "repaired")
    for _, copy in ipairs {
      "repaired/" .. box:files "repaired"[1],
      made("pack", made("unpack", file), "--build-number", "3"),
      "dist/" .. made("tags", "--python-tag", "py38", file),
      made("edit", file, "--version", "2.0", "-w", "edited"),
      made("prune", file, "--gpus", "9.0", "-w", "pruned"),
    } do
      assert.matches("_[%w_]+%-cu13%.whl$", copy)
      assert.same(document(file), document(copy))
      made("check", copy)
      made("show", copy)
    end
    assert.equal(0, box:pkgrun({ "diff", file, file }).status)
    local hopper = made("prune", file, "--gpus", "9.0", "--variant", "hopper", "-w", "dist")
    assert.same({ "90_real" }, document(hopper).variants.hopper.nvidia.sm_arch)
    local plain = made("edit", file, "--variant", "", "-w", "plain")
    assert.is_nil(table.concat(judge.read(box, plain).names):find "variant")
  end)

  it("must agree with its file name", function()
    box:ok { "cp", write(for_cuda("cu13", "13")), "my_demo-1.0-py3-none-any-cu12.whl" }
    sandbox.raises("must describe just the variant cu12, but has cu13", wheel.open, "my_demo-1.0-py3-none-any-cu12.whl")
    local labelled = "demo-1.0-py3-none-any-a.whl"
    sandbox.raises("but there is no .dist-info/variant.json", wheel.open, judge.forge(box, {}, labelled))
    for _, source in ipairs { "[]", "7", '{"default-priorities": {"namespace": ["a"]}, "variants": {"a": [1]}}' } do
      judge.forge(box, { ["demo-1.0.dist-info/variant.json"] = source }, labelled)
      sandbox.raises("is not laid out as PEP 825 says", wheel.open, labelled)
    end
  end)

  it("is chosen from an index that grows, by the driver", function()
    release.index { write(for_cuda("cu12", "12.0")), write(), into = "simple" }
    release.index { write(for_cuda("cu13", "13.0")), write "null", write(for_cuda("cu12", "12.8"), "dist", "0.9"),
      into = "simple" }
    for driver, label in pairs { ["11.8"] = "null", ["12.4"] = "cu12", ["13.1"] = "cu13" } do
      assert.equal(label, variants.install(box, "file://" .. box:path "simple", "my-demo", driver, "9.0"))
    end
    assert.same({ "cu12" }, { (next(json.decode(box:read "simple/my-demo/my_demo-0.9-variants.json").variants)) })
  end)

  it("does not enter an index where its label means something else", function()
    release.index { write(for_cuda("cu12", "12.0")), into = "simple" }
    local before, other = box:files "simple", wheel.open(write(for_cuda("cu12", "12.8"), "other"))
    other:set { python_tag = "py38" }
    sandbox.raises('about the properties of the label "cu12"', release.index, { other:write "other", into = "simple" })
    assert.same(before, box:files "simple")
  end)

  it("can be tried on a machine that it is not for, and may have markers", function()
    box:write { ["demo.py"] = "", ["r.lua"] = [[
      local built = rule.wheel "w" { name = "demo", version = "1", files = "demo.py",
        dependencies = { 'cupy; "nvidia" in variant_namespaces' },
        variant = { label = "cu13", properties = { "nvidia :: cuda_version_lower_bound :: 13.0" } } }
      return rule.smoke "s" { wheel = built, import = "demo", deps = false }]] }
    assert.matches("s: ", recipes.reruns(box, { env = pythons.offline(box) }))
  end)
end)
