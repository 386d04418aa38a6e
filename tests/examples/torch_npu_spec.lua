local example = require "support.example"
local judge = require "support.wheel_judge"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"

local contains = sandbox.contains

describe("examples/torch_npu #slow", function()
  local box = sandbox.each()
  local interpreters = pythons.some(2)
  local git = { "git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always" }

  before_each(function()
    example.copy(box, "torch_npu")
  end)

  local function build(env)
    env.PYTHON = env.PYTHON or interpreters[1]
    local steps = example.run(box, { env = env })
    return steps.wheel.result, steps
  end

  -- Installs the wheel beside PyTorch and CANN, and returns what its command prints.
  local function run_installed(wheel, python)
    box:ok "rm -rf ../site && mkdir ../site && cp -r torch third_party/acl/libs ../site"
    local env = { PYTHONPATH = box.outer .. "/site", LD_LIBRARY_PATH = box.outer .. "/site/libs" }
    return box:ok { box:install(wheel, python or interpreters[1]) .. "/torch_npu_run", cwd = "..", env = env }
  end

  local function commit(directory)
    box:ok { git, "init", "--quiet", cwd = directory }
    box:ok { git, "add", "--all", cwd = directory }
    box:ok { git, "commit", "--quiet", "--allow-empty", "--message", "Work", cwd = directory }
    return box:ok({ git, "rev-parse", "HEAD", cwd = directory }):match "%x+"
  end

  it("turns a fresh clone into a repaired wheel, and follows the revision", function()
    if sandbox.emulated then
      return pending "the recipe chooses torch by pkgrun's processor, which is not the compiler's"
    end
    box:ok "mv third_party/op-plugin ../op-plugin && git init --quiet"
    commit "../op-plugin"
    box:ok { git, "submodule", "--quiet", "add", box.outer .. "/op-plugin", "third_party/op-plugin" }
    local revision = commit "."
    box:ok "mv ../work ../origin && git clone --quiet ../origin ../work"
    assert.same({}, box:files "third_party/op-plugin")

    local env = {
      AUDITWHEEL_PLAT = "manylinux_2_35_" .. example.arch,
      GIT_CONFIG_COUNT = "1", GIT_CONFIG_KEY_0 = "protocol.file.allow", GIT_CONFIG_VALUE_0 = "always",
    }
    local wheel = build(env)
    local info = ("torch_npu-2.7.1+git%s.dist-info/"):format(revision:sub(1, 7))
    local extension = "torch_npu/_C" .. example.ext_suffix(box, interpreters[1])
    contains(wheel, env.AUDITWHEEL_PLAT)
    example.has_members(box, wheel, {
      extension,
      "torch_npu/__init__.py",
      "torch_npu/acl_default.json",
      "torch_npu/distributed/run.py",
      "torch_npu/dynamo/torchair/__init__.py",
      "torch_npu/include/ATen/Patched.h",
      "torch_npu/include/third_party/acl/inc/acl/acl.h",
      "torch_npu/include/third_party/hccl/inc/hccl/hccl.h",
      "torch_npu/include/third_party/op-plugin/op_plugin/include/ops.h",
      "torch_npu/include/torch_npu/csrc/aten/NPUNativeFunctions.h",
      "torch_npu/include/torch_npu/csrc/core/Device.h",
      "torch_npu/lib/libtensorpipe.so",
      "torch_npu/lib/libtorch_npu.so",
      "torch_npu/op_plugin/meta/shapes.py",
      "torch_npu/version.py",
      "torchnpugen/__init__.py",
      "torchnpugen/gen.py",
      "torchnpugen/structs.py",
      "torchnpugen/templates/Register.cpp",
    })
    local output = run_installed(wheel)
    contains(output, "4 devices; add matmul; CMAKE_BUILD_TYPE=Release TORCH_VERSION=2.7.1+git")
    contains(output, "BUILD_TORCHAIR=ON BUILD_TENSORPIPE=ON GLIBCXX_USE_CXX11_ABI=1 extension_abi=1")
    assert.is_true(box:exists "build/build.ninja")
    assert.equal("", box:ok "git status --porcelain")

    local unpacked = example.unpack(box, wheel)
    assert.equal(box:read "torchnpugen/__init__.py", box:read(unpacked .. "torchnpugen/__init__.py"))
    contains(box:read(unpacked .. "torch_npu/version.py"), revision)
    contains(box:read(unpacked .. info .. "entry_points.txt"), "[torch.backends]\ntorch_npu = torch_npu:_autoload")
    contains(box:read(unpacked .. info .. "METADATA"),
      "Requires-Dist: torch==2.7.1" .. (example.arch == "x86_64" and "+cpu\n" or "\n"))

    local library = "torch_npu/lib/libtorch_npu.so"
    contains(box:ok { "readelf", "-dV", "build/packages/" .. library }, "libgomp.so.1")
    assert.is_nil(box:ok({ "readelf", "-dV", unpacked .. library }):find "libgomp")
    example.has_debug_file(box, unpacked, library, "build/dbg", "npu_device_count")
    example.has_debug_file(box, unpacked, extension, "build/dbg", "PyInit__C")

    local _, again = build(env)
    assert.same({ "fresh", "fresh" }, { again.extension.status, again.wheel.status })
    local next_revision = commit "."
    contains(build(env), next_revision:sub(1, 7))
    assert.equal(1, #box:files "dist")
  end)

  it("builds for debugging with Make, another Python and the options changed", function()
    local python = interpreters[#interpreters]
    local wheel = build {
      PYTHON = python, DEBUG = "yes", CMAKE_GENERATOR = "Unix Makefiles", MAX_JOBS = "1", BUILD_WITHOUT_SHA = "1",
      TORCH_NPU_PACKAGE_NAME = "torch_npu_nightly", ENABLE_LTO = "TRUE", PGO_MODE = "2", _ABI_VERSION = "16",
      _GLIBCXX_USE_CXX11_ABI = "0", CXX = sandbox.has "clang++" and "clang++",
    }
    assert.matches("^dist/torch_npu_nightly%-2%.7%.1%-cp3%d+%-cp3%d+%-linux_[%w_]+%.whl$", wheel)
    contains(run_installed(wheel, python), "CMAKE_BUILD_TYPE=Debug TORCH_VERSION=2.7.1 BUILD_TORCHAIR=ON "
      .. "BUILD_TENSORPIPE=ON ENABLE_LTO=ON PGO_MODE=2 ABI_VERSION=16 extension_abi=0")
    contains(box:ok { "readelf", "-S", example.unpack(box, wheel) .. "torch_npu/lib/libtorch_npu.so" }, ".debug_info")
    assert.is_true(box:exists "build/Makefile")
    assert.is_false(box:exists "build/dbg")
  end)

  it("leaves out features that an earlier run built, and then cleans up", function()
    box:write("version.txt", "\u{FEFF}2.7.1 \r\n\r\n")
    local sources = box:files()
    local first = build {}
    contains(first, "2.7.1+gitunknown")
    local all_names = table.concat(judge.read(box, first).names, " ")
    assert.truthy(all_names:find "torchair" and all_names:find "tensorpipe")
    local wheel = build { DISABLE_INSTALL_TORCHAIR = "TRUE", DISABLE_RPC_FRAMEWORK = "on", REL_WITH_DEB_INFO = "1" }
    local names = table.concat(judge.read(box, wheel).names, " ")
    assert.is_nil(names:find "torchair" or names:find "tensorpipe")
    contains(run_installed(wheel), "=RelWithDebInfo TORCH_VERSION=2.7.1+gitUnknown GLIBCXX_USE_CXX11_ABI=1 ")

    box:write(".vscode/settings.json", "{}")
    example.run(box, { "clean", env = { PYTHON = interpreters[1] } })
    assert.is_true(box:exists ".vscode/settings.json")
    box:ok "rm -r .vscode .pkgrun third_party/acl/libs/*.so"
    assert.same(sources, box:files())
  end)

  it("refuses a CMake older than 3.18", function()
    box:write("../old/cmake", "#!/bin/sh\necho cmake version 3.17.5\n")
    box:ok "chmod +x ../old/cmake && cp ../old/cmake ../old/cmake3"
    local env = { PYTHON = interpreters[1], PATH = box.outer .. "/old:" .. os.getenv "PATH" }
    local result = box:pkgrun { "wheel.lua", env = env }
    assert.equal(1, result.status)
    contains(result.stderr, "CMake 3.18 or later is needed")
  end)
end)
