-- Packages a build tree of Mooncake at commit 3b5a59413, where setup.py compiles an extension. See README.md.
local add_products = require "products"

local py = python.find(option("PYTHON_VERSION", nil, "the interpreter to build for, such as 3.12"))
local build_dir = option("BUILD_DIR", "build", "the CMake build tree")
local output_dir = option("OUTPUT_DIR", "dist", "where the wheel goes")
local platform = option("PLATFORM_TAG", host.manylinux, "the newest platform that the wheel may need")

-- `gpu` has the classifiers that take the place of NVIDIA's.
local NVIDIA, OTHER = "Environment :: GPU :: NVIDIA CUDA", "Environment :: GPU"
local efa = { "aws", "efa", "libfabric" }
local variant = option.one_of {
  NON_CUDA_BUILD = { suffix = "non-cuda", label = "Non-CUDA", keywords = "non-cuda", gpu = {}, cuda = "none" },
  CU13_BUILD = { suffix = "cuda13", label = "CUDA 13", keywords = "cuda13", cuda = 13 },
  NPU_BUILD = { suffix = "npu", label = "Ascend NPU", keywords = { "ascend", "npu" }, gpu = OTHER, python = "3.9" },
  EFA_BUILD = { suffix = "efa", label = "AWS EFA, CUDA", keywords = { efa, "cuda" } },
  EFA_CU13_BUILD = { suffix = "efa-cuda13", label = "AWS EFA, CUDA 13", keywords = { efa, "cuda13" }, cuda = 13 },
  EFA_NON_CUDA_BUILD = {
    suffix = "efa-non-cuda", label = "AWS EFA, Non-CUDA", keywords = { efa, "non-cuda" }, gpu = {}, cuda = "none",
  },
  MUSA_BUILD = { suffix = "musa", label = "MUSA", keywords = { "musa", "moore-threads" }, gpu = OTHER, python = "3.9" },
  HIP_BUILD = { suffix = "rocm", label = "AMD ROCm", keywords = { "rocm", "amd", "hip" }, gpu = OTHER },
} or {}
local is_npu = variant.suffix == "npu"

-- A real checkout comes with its build tree. The stand-in project is compiled on the spot.
local compile = fs.exists "stand-in" and build_dir == "build" and not fs.exists(build_dir) and rule.cmake "compile" {
  build = ".pkgrun/stand-in/newer-" .. (variant.suffix or "default"),
  python = py,
  defines = { USE_CUDA = not variant.gpu, USE_ASCEND = is_npu, WITH_HOST_EP = true },
  install = false,
}

local function describe_variant(w)
  local classifiers = {}
  for i, classifier in ipairs(w.metadata.classifiers) do
    classifiers[i] = classifier == NVIDIA and variant.gpu or classifier
  end
  w:set {
    name = w.metadata.name .. "-" .. variant.suffix,
    description = ("%s (%s version)"):format(w.metadata.description, variant.label),
    keywords = { w.metadata.keywords, variant.keywords },
    classifiers = { classifiers, variant.python and "Programming Language :: Python :: " .. variant.python },
    requires_python = variant.python and ">=" .. variant.python,
  }
end

-- Most parts are optional, so a build tree without one would give a smaller wheel, and no error.
local expected = {
  "mooncake/{_fast_copy.*.so,engine.so,store.so,mooncake_master,reshard/__init__.py}",
  not variant.gpu and "mooncake/{_ep.*.so,libmooncake_pg.so}",
}

local built = step "wheel" {
  needs = { compile },
  run = function()
    local build = compile and compile.result or build_dir
    local w = wheel.build { "mooncake-wheel", python = py, isolated = not is_npu }
    -- setuptools ships whatever the script has once copied into the package.
    w:remove { "mooncake/{*.so,mooncake_master,mooncake_client}", "!mooncake/_fast_copy.*", optional = true }
    w:set { readme = "README.md" }
    w:add { "mooncake/reshard/**/*.py", from = "mooncake-reshard/python" }
    w:add { "mooncake-integration/shared_segment.py", into = "mooncake", replace = true }
    w:add {
      "mooncake-pg/src/libmooncake_pg.so", "mooncake-ep/src/_ep" .. py.ext_suffix,
      from = build, into = "mooncake", flatten = true, optional = true,
    }
    add_products(w, build, py)

    if variant.suffix then
      describe_variant(w)
    end
    if is_npu then
      w:strip "mooncake/*.so"
    end
    w:repair {
      platform = platform, older_tags = true, search = "/usr/local/lib", into = is_npu and "mooncake",
      exclude = { require "excludes", "libmpcomm.so*" }, forbid = variant.cuda == "none" and "libcuda*",
    }
    if is_npu then
      w:patch("mooncake/**", { rpath = "$ORIGIN" })
    end
    return w:write(output_dir, { check = { cuda = variant.cuda, expect = expected } })
  end,
}

rule.smoke "smoke" {
  wheel = built, python = py, deps = false, import = { "mooncake.engine", "mooncake._fast_copy", "mooncake.reshard" },
}

return built
