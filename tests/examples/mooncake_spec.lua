local example = require "support.example"
local fatbins = require "support.fatbins"
local json = require "pkgrun.json"
local judge = require "support.wheel_judge"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local RECIPE = sandbox.root .. "/examples/mooncake/wheel.lua"
local SUMMARY = "Python binding of a Mooncake library using pybind11"

describe("examples/mooncake #slow", function()
  if sandbox.emulated then
    return pending "the recipe asks for binaries of pkgrun's processor, which the compiler does not make"
  end
  local box, trees = sandbox.each(), nil

  -- Build trees as a real checkout would have them, shared by the tests.
  lazy_setup(function()
    trees = sandbox.new()
    example.copy(trees, "mooncake")
    for name, flags in pairs {
      cuda = {},
      npu = { "-DUSE_CUDA=OFF", "-DUSE_ASCEND=ON" },
      least = { "-DUSE_CUDA=OFF", "-DWITH_STORE=OFF", "-DWITH_SHARED=OFF" },
    } do
      trees:ok { "cmake", "-G", "Ninja", "-B", name, "-DPython3_EXECUTABLE=" .. sandbox.judge "python", flags }
      trees:ok { "ninja", "-C", name }
    end
  end)

  lazy_teardown(function()
    trees:close()
  end)

  before_each(function()
    example.copy(box, "mooncake")
  end)

  local function run(tree, ...)
    return box:pkgrun { RECIPE, "-C", box.dir, "--json", "-DBUILD_DIR=" .. trees:path(tree), { ... }, cwd = "..",
      env = { PKGRUN_PYTHON = sandbox.judge "python" } }
  end

  local function wheel_of(result)
    assert.equal(0, result.status, result.stderr)
    return tables.filter(json.decode(result.stdout).steps, function(step)
      return step.name == "wheel"
    end)[1].result
  end

  local function members(wheel)
    return tables.filter(judge.read(box, wheel).names, function(name)
      return not name:find "%.dist%-info/"
    end)
  end

  local function assert_works(wheel)
    local bin = box:install(wheel)
    assert.matches("^engine with libasio and libyaml %d",
      box:ok { bin .. "/python", "-I", "-c", "from mooncake import engine; print(engine.describe())" })
    assert.matches("^transfer_engine_bench with libasio", box:ok { bin .. "/transfer_engine_bench" })
  end

  it("runs as it is, and changes nothing but dist/ and its state", function()
    local snapshot = "find . -name dist -prune -o -name .pkgrun -prune -o -type f -exec sha256sum {} + | sort"
    local before = box:ok(snapshot)
    local steps = example.run(box, { "smoke", "-D", "NON_CUDA_BUILD=1", env = pythons.offline(box) })
    assert.equal("ran", steps.smoke.status)
    assert_works(steps.wheel.result)
    assert.equal(before, box:ok(snapshot))
  end)

  local VARIANTS = {
    { "cuda", nil, "", "", "" },
    { "least", "NON_CUDA_BUILD", "-non-cuda", " (Non-CUDA version)", ",non-cuda" },
    { "cuda", "CU13_BUILD", "-cuda13", " (CUDA 13 version)", ",cuda13" },
    { "npu", "NPU_BUILD", "-npu", " (Ascend NPU version)", ",ascend,npu" },
    { "cuda", "EFA_BUILD", "-efa", " (AWS EFA, CUDA version)", ",aws,efa,libfabric,cuda" },
    { "least", "EFA_NON_CUDA_BUILD", "-efa-non-cuda", " (AWS EFA, Non-CUDA version)", ",aws,efa,libfabric,non-cuda" },
    { "npu", "MUSA_BUILD", "-musa", " (MUSA version)", ",musa,moore-threads" },
  }
  for _, variant in ipairs(VARIANTS) do
    local tree, flag, suffix, label, keywords = table.unpack(variant, 1, 5)
    it("builds " .. (flag or "the default"), function()
      local wheel = wheel_of(run(tree, flag and "-D" .. flag .. "=1"))
      sandbox.contains(wheel, "dist/mooncake_transfer_engine" .. suffix:gsub("-", "_") .. "-0.3.0-cp3")
      local metadata = box:ok { "unzip", "-p", wheel, "*/METADATA" }
      sandbox.contains(metadata, "Name: mooncake-transfer-engine" .. suffix .. "\n")
      sandbox.contains(metadata, "Summary: " .. SUMMARY .. label .. "\n")
      sandbox.contains(metadata, "Keywords: mooncake,data transfer,kv cache,llm inference" .. keywords .. "\n")
      assert_works(wheel)
    end)
  end

  it("ships only what was built, and nothing from an earlier build", function()
    box:write { ["mooncake-wheel/mooncake/mooncake_master"] = "stale", ["mooncake-wheel/mooncake/store.so"] = "stale" }
    local names = members(wheel_of(run "least"))
    assert.matches("^mooncake_transfer_engine%.libs/libyaml%-0%-%x+%.so", table.remove(names))
    assert.same({ "mooncake/__init__.py", "mooncake/cli.py", "mooncake/engine.so", "mooncake/fabric_allocator_utils.py",
      "mooncake/libasio.so", "mooncake/transfer_engine_bench" }, names)
  end)

  it("ships the CUDA extension byte for byte", function()
    local wheel = wheel_of(run("cuda", "-DCU13_BUILD=true"))
    box:ok { "unzip", "-q", wheel, "mooncake/*", "-d", "../out" }
    box:ok { "cmp", "../out/mooncake/ep.so", trees:path "cuda/ep_pg_staging/ep.so" }
    assert.is_true(box:exists "../out/mooncake/nvlink_allocator.so" and box:exists "../out/mooncake/allocator.py")
    box:ok { box:install(wheel) .. "/python", "-I", "-c",
      "import ctypes, mooncake; ctypes.CDLL(mooncake.__path__[0] + '/ep.so')" }
  end)

  it("lays the NPU wheel out in one directory, with rpath $ORIGIN", function()
    local wheel, binaries = wheel_of(run("npu", "-DNPU_BUILD")), 0
    box:ok { "unzip", "-q", wheel, "-d", "../out" }
    for _, name in ipairs(members(wheel)) do
      assert.matches("^mooncake/[^/]+$", name)
      if not name:find "%.py$" then
        local report = box:ok { "readelf", "-dS", "../out/" .. name }
        sandbox.contains(report, "Library rpath: [$ORIGIN]")
        assert.is_nil(name:find "%.so$" and report:find "%.symtab", name)
        binaries = binaries + 1
      end
    end
    assert.equal(15, binaries)
  end)

  it("refuses a non-CUDA wheel that needs CUDA", function()
    local result = run("cuda", "-DNON_CUDA_BUILD=1")
    assert.equal(1, result.status)
    sandbox.contains(result.stderr, "nvlink_allocator.so")
    sandbox.contains(result.stderr, "libcuda.so.1")
    assert.same({}, box:files "dist")
  end)

  it("refuses a CUDA 13 wheel over a CUDA 12 build tree, and a non-CUDA one with kernels", function()
    box:ok { "cp", "-r", trees:path "least", "build" }
    fatbins.library(box, "build/ep_pg_staging/ep.so", { { "sm_90", toolkit = "12.9" } })
    for flag, complaint in pairs { CU13_BUILD = "is for CUDA 13", NON_CUDA_BUILD = "is to be without CUDA" } do
      local result = run(box:path "build", "-D" .. flag .. "=1")
      assert.equal(1, result.status)
      sandbox.contains(result.stderr, "mooncake/ep.so was compiled with CUDA 12.9, but the wheel " .. complaint)
    end
    assert.same({}, box:files "dist")
  end)

  it("deletes the build tree only when asked, and only after the wheel", function()
    local tree = box:path "build"
    box:ok { "cp", "-r", trees:path "least", tree }
    assert.equal(2, run(tree, "-DFREE_BUILD_DIR", "-DCU13_BUILD", "-DNPU_BUILD").status)
    assert.equal(1, run(tree, "-DFREE_BUILD_DIR", "-DPLATFORM_TAG=manylinux_2_17").status)
    wheel_of(run(tree))
    assert.is_true(box:exists "build")
    local wheel = wheel_of(run(tree, "-DFREE_BUILD_DIR"))
    assert.is_false(box:exists "build")
    local steps, said = example.run(box, { "smoke", "-DBUILD_DIR=" .. tree, env = pythons.offline(box) })
    assert.equal("ran", steps.smoke.status)
    assert.is_nil(said:find "warning", said)
    assert_works(wheel)
  end)

  it("builds the newer form, with setup.py's extension and the variant's classifiers", function()
    local env = pythons.offline(box, { "setuptools" })
    box:write("mooncake-wheel/mooncake/libetcd_wrapper.so", "stale")
    local result = box:pkgrun { "newer.lua", "smoke", "--json", "-DMUSA_BUILD", "-DBUILD_DIR=" .. trees:path "npu",
      env = env }
    local metadata = box:ok { "unzip", "-p", wheel_of(result), "*/METADATA" }
    sandbox.contains(metadata, "Name: mooncake-transfer-engine-musa\n")
    sandbox.contains(metadata, "Requires-Python: >=3.9\n")
    assert.same({ "Environment :: GPU", "Programming Language :: C++", "Programming Language :: Python :: 3.9" },
      text.matches(metadata, "Classifier: ([^\n]+)"))

    result = box:pkgrun { "newer.lua", "-DBUILD_DIR=" .. trees:path "cuda", env = env }
    assert.equal(1, result.status)
    sandbox.contains(result.stderr, 'no member matches "mooncake/_ep.*.so", which is expected')
  end)
end)
