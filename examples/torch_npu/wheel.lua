-- torch_npu, from a fresh clone to a wheel. See README.md.
local py = python.find(option("PYTHON", nil, "the interpreter to build for; it must have torch"))
local name = option("TORCH_NPU_PACKAGE_NAME", "torch_npu", "the name of the distribution")
local without_sha = option("BUILD_WITHOUT_SHA", false, "leave the git revision out of the version")
local build_type = option.one_of({ DEBUG = "Debug", REL_WITH_DEB_INFO = "RelWithDebInfo" }, "the build type")
local no_torchair = option("DISABLE_INSTALL_TORCHAIR", false, "leave out the graph compiler")
local no_rpc = option("DISABLE_RPC_FRAMEWORK", false, "leave out Tensorpipe")
local lto = option("ENABLE_LTO", false, "optimise at link time")
local pgo_mode = option("PGO_MODE", 0, "1 collects a profile, and 2 uses it")
local cxx11_abi = option("_GLIBCXX_USE_CXX11_ABI", true, "use the C++11 ABI of libstdc++") and 1 or 0
local abi_version = option("_ABI_VERSION", nil, { type = "integer", help = "the compiler's -fabi-version" })
local generator = option("CMAKE_GENERATOR", nil, "by default Ninja if it is installed, else Make")
local jobs = option("MAX_JOBS", nil, { type = "integer", help = "compilers at once; by default one for each core" })
local cxx = option("CXX", { "c++" }, "the C++ compiler")
local cxx_flags = option("CXXFLAGS", {}, { separator = " ", help = "more flags for compiling" })
local link_flags = option("LDFLAGS", {}, { separator = " ", help = "more flags for linking" })
local platform = option("AUDITWHEEL_PLAT", nil, "repair the wheel for this manylinux tag")

local debugging = build_type == "Debug"
local revision = git.revision() or "Unknown"
local version = fs.text "version.txt" .. (without_sha and "" or "+git" .. revision:sub(1, 7))
local built = path.absolute "build/packages/torch_npu"
local extension = "build/_C" .. py.ext_suffix

---As for an import, a torch in the checkout comes first. The stand-in project has one.
local function find_torch()
  return fs.is_dir "torch" and path.absolute "torch" or python.locate("torch", { python = py })
end

local submodules = step "submodules" { run = function() git.submodules() end }

local generate = step "generate" {
  needs = { submodules },
  run = function()
    fs.write("torch_npu/version.py", ("__version__ = %q\ngit_version = %q\n"):format(version, revision))
    -- The generator imports torch, which would otherwise import the torch_npu that is being built.
    exec { "bash", "generate_code.sh", py.executable, version, env = { TORCH_DEVICE_BACKEND_AUTOLOAD = 0 } }
  end,
}

local stubs = step "stubs" {
  needs = { submodules },
  run = function()
    if fs.exists "third_party/Tensorpipe/third_party/acl/libs" then
      exec { "sh", "third_party/Tensorpipe/third_party/acl/libs/build_stub.sh" }
    end
    exec { "sh", "third_party/acl/libs/build_stub.sh" }
  end,
}

local libraries = rule.cmake "libraries" {
  needs = { generate, stubs },
  min_version = "3.18",
  build = "build",
  build_type = build_type or "Release",
  python = py,
  generator = generator,
  jobs = jobs,
  env = { TORCH_DEVICE_BACKEND_AUTOLOAD = 0 },
  defines = function()
    local torchair = not no_torchair and #fs.glob { "third_party/torchair/torchair/*", optional = true } > 0
    local tensorpipe = not no_rpc and fs.exists "third_party/Tensorpipe/tensorpipe"
    return {
      CMAKE_INSTALL_PREFIX = built .. "/lib",
      CMAKE_LIBRARY_OUTPUT_DIRECTORY = built .. "/lib",
      CMAKE_ARCHIVE_OUTPUT_DIRECTORY = built .. "/lib",
      TORCHNPU_INSTALL_LIBDIR = built .. "/lib",
      TORCH_VERSION = version,
      PYTORCH_INSTALL_DIR = find_torch(),
      TORCHAIR_INSTALL_PREFIX = built .. "/dynamo/torchair",
      TORCHAIR_TARGET_PYTHON = py.executable,
      -- The project asks whether these are defined, so one that is off is left out.
      BUILD_TORCHAIR = torchair or nil,
      BUILD_TENSORPIPE = tensorpipe or nil,
      ENABLE_LTO = lto or nil,
      PGO_MODE = pgo_mode ~= 0 and pgo_mode or nil,
      GLIBCXX_USE_CXX11_ABI = cxx11_abi == 1 and 1 or nil,
      ABI_VERSION = abi_version,
    }
  end,
  install = false,
  outputs = { "build/packages" },
}

local bindings = step "extension" {
  needs = { libraries },
  -- Another PyTorch changes the libraries, and so reruns this step too.
  inputs = { "torch_npu/csrc/InitNpuBindings.cpp", "{torch_npu/csrc,patch,third_party}/**/*.{h,hpp}", optional = true },
  outputs = { extension },
  run = function()
    local torch = find_torch()
    exec {
      cxx, "torch_npu/csrc/InitNpuBindings.cpp", "-o", extension, "-shared", "-fPIC", "-std=c++17", "-g",
      debugging and "-O0" or { "-O2", "-DNDEBUG" }, "-fstack-protector-all", cxx_flags, link_flags,
      "-Wno-sign-compare", "-Wno-deprecated-declarations", "-Wno-return-type",
      cxx[#cxx]:find "clang" ~= nil and { "-Wno-macro-redefined", "-Wno-return-std-move" },
      '-D__FILENAME__="InitNpuBindings.cpp"',
      "-D_GLIBCXX_USE_CXX11_ABI=" .. cxx11_abi, "-DGLIBCXX_USE_CXX11_ABI=" .. cxx11_abi,
      "-I.", "-Ipatch/include", "-Ithird_party/hccl/inc", "-Ithird_party/acl/inc", "-I" .. py.include,
      "-I" .. torch .. "/include", "-I" .. torch .. "/include/torch/csrc/api/include",
      "-L" .. built .. "/lib", "-ltorch_npu", "-Lthird_party/acl/libs", "-lhccl",
      "-L" .. torch .. "/lib", "-lc10", "-ltorch", "-ltorch_cpu", "-ltorch_python",
      "-Wl,-z,now,-Bsymbolic-functions,-rpath,$ORIGIN/lib",
    }
  end,
}

local codegen_files = "**/*.{py,yaml,json,cpp,h}"

local wheel_step = rule.wheel "wheel" {
  needs = { bindings },
  name = name,
  version = version,
  python = py,
  description = "NPU bridge for PyTorch",
  readme = "README.md",
  license = { text = "BSD License" },
  classifiers = {
    "Development Status :: 5 - Production/Stable",
    "Intended Audience :: Developers",
    "License :: OSI Approved :: BSD License",
    "Operating System :: POSIX :: Linux",
    "Topic :: Scientific/Engineering",
    "Topic :: Scientific/Engineering :: Mathematics",
    "Topic :: Scientific/Engineering :: Artificial Intelligence",
    "Topic :: Software Development",
    "Topic :: Software Development :: Libraries",
    "Topic :: Software Development :: Libraries :: Python Modules",
    "Programming Language :: Python",
    "Programming Language :: Python :: 3 :: Only",
    "Programming Language :: Python :: " .. py.short_version,
  },
  dependencies = { host.arch == "x86_64" and "torch==2.7.1+cpu" or "torch==2.7.1" },
  scripts = { torch_npu_run = "torch_npu.distributed.run:_main" },
  entry_points = {
    ["torch.backends"] = { torch_npu = "torch_npu:_autoload" },
    torch_dynamo_backends = {
      npu = "torch_npu.dynamo:_npu_backend_entrypoint",
      npugraph_ex = "torch_npu.dynamo:_npugraph_ex_backend_entrypoint",
      npugraphs = "torch_npu.dynamo:_npugraphs_backend_entrypoint",
    },
  },
  files = {
    { "torch_npu/**/*.{py,yaml}", extension, into = "torch_npu" },
    { "acl*.json", "contrib/apis_config.json", "_inductor/codegen/aoti_runtime/*.cpp",
      from = "torch_npu", into = "torch_npu", optional = true },
    "build/packages/**",
    { "third_party/op-plugin/op_plugin/python/**/*.py", into = "torch_npu/op_plugin", optional = true },
    { "torch_npu/csrc/**/*.h", "torch_npu/csrc/*/*.hpp", "third_party/{acl,hccl}/inc/*/**/*.h",
      "third_party/op-plugin/op_plugin/{include,utils,ops/dvm}/*.h", "third_party/dvm/dvm/include/*.h",
      from = ".", into = "torch_npu/include", optional = true },
    { "patch/include/**/*.h", into = "torch_npu/include", optional = true },
    { codegen_files, from = "torchnpugen", into = "torchnpugen" },
    { codegen_files, "!__init__.py", from = "third_party/op-plugin/torchnpugen", into = "torchnpugen",
      replace = true, optional = true },
  },
  -- PyTorch brings its own OpenMP, and a process should have only one.
  patch = { { "torch_npu/lib/**/*.so", remove_needed = "libgomp.so.1" } },
  repair = platform ~= nil and {
    platform = platform,
    older_tags = true,
    exclude = {
      "lib{c10,torch,torch_cpu,torch_python}.so", "libgomp.so.1",
      "lib{hccl,ascendcl,acl_op_compiler,ge_runner,graph,acl_tdt_channel,fmk_parser}.so",
      "lib{ascend_protobuf,ascend_ml,npu_profiler,atb}.so",
    },
  },
  strip = not debugging and { "torch_npu/**/*.so", debug_into = "build/dbg" },
  into = "dist",
}

step "clean" {
  help = "remove the generated sources, and the directories that .gitignore lists above its marker",
  always = true,
  run = function()
    for _, line in ipairs(fs.lines ".gitignore") do
      if line:find "^# BEGIN NOT%-CLEAN%-FILES" then
        break
      end
      local matches = line:find "^[^#!]" and fs.glob { "./" .. line, directories = true, optional = true }
      for _, match in ipairs(matches or {}) do
        -- Patterns for files, such as */**/*.so*, are too broad to delete by.
        if fs.is_dir(match) then
          fs.remove(path.escape(match))
        end
      end
    end
    fs.remove {
      "torch_npu/csrc/aten/{Register{CPU,NPU,AutogradNPU},CustomRegisterSchema,ForeachRegister}.cpp",
      "torch_npu/csrc/aten/NPUNativeFunctions.h", "torch_npu/utils/custom_ops.py", "torch_npu/version.py",
    }
  end,
}

return wheel_step
