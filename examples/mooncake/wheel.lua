-- Packages a build tree of Mooncake at commit af26a48c0. See README.md.
local add_products = require "products"

local py = python.find(option("PYTHON_VERSION", nil, "the interpreter to build for, such as 3.12"))
local build_dir = option("BUILD_DIR", "build", "the CMake build tree")
local output_dir = option("OUTPUT_DIR", "dist", "where the wheel goes")
local platform = option("PLATFORM_TAG", host.manylinux, "the newest platform that the wheel may need")
local free_build_dir = option("FREE_BUILD_DIR", false, "delete the build tree once the wheel is written")

local efa, no_cuda = { "aws", "efa", "libfabric" }, { "libcuda*" }
local variant = option.one_of {
  NON_CUDA_BUILD = { suffix = "non-cuda", label = "Non-CUDA", keywords = "non-cuda", forbid = no_cuda, cuda = "none" },
  CU13_BUILD = { suffix = "cuda13", label = "CUDA 13", keywords = "cuda13", cuda = 13 },
  NPU_BUILD = { suffix = "npu", label = "Ascend NPU", keywords = { "ascend", "npu" }, npu = true },
  EFA_BUILD = { suffix = "efa", label = "AWS EFA, CUDA", keywords = { efa, "cuda" } },
  EFA_NON_CUDA_BUILD = {
    suffix = "efa-non-cuda", label = "AWS EFA, Non-CUDA", keywords = { efa, "non-cuda" }, forbid = no_cuda,
    cuda = "none",
  },
  MUSA_BUILD = { suffix = "musa", label = "MUSA", keywords = { "musa", "moore-threads" } },
} or {}

-- A real checkout comes with its build tree. The stand-in project is compiled on the spot.
local compile = fs.exists "stand-in" and build_dir == "build" and not fs.exists(build_dir) and rule.cmake "compile" {
  build = ".pkgrun/stand-in/" .. (variant.suffix or "default"),
  python = py,
  defines = { USE_CUDA = not (variant.forbid or variant.npu), USE_ASCEND = variant.npu == true },
  install = false,
}

local built = step "wheel" {
  needs = { compile },
  run = function()
    local w = wheel.new { pyproject = "mooncake-wheel/pyproject.toml", python = py }
    w:add { "mooncake/**/*.py", from = "mooncake-wheel" }
    add_products(w, compile and compile.result or build_dir, py)

    if variant.suffix then
      w:set {
        name = w.metadata.name .. "-" .. variant.suffix,
        description = ("%s (%s version)"):format(w.metadata.description, variant.label),
        keywords = { w.metadata.keywords, variant.keywords },
      }
    end
    if variant.npu then
      w:strip "mooncake/*.so"
    end
    w:repair {
      platform = platform, older_tags = true, search = "/usr/local/lib",
      exclude = require "excludes", forbid = variant.forbid, into = variant.npu and "mooncake",
    }
    if variant.npu then
      w:patch("mooncake/**", { rpath = "$ORIGIN" })
    end
    return w:write(output_dir, { check = { cuda = variant.cuda } })
  end,
}

-- Once the build tree is freed, no wheel can be made, and the one that is there is tried.
local function written()
  local name = ("mooncake-transfer-engine" .. (variant.suffix and "-" .. variant.suffix or "")):gsub("-", "_")
  return fs.glob { ("%s-*-%s-*.whl"):format(name, py.abi_tag), from = output_dir }
end
local has_tree = compile or fs.exists(build_dir)

rule.smoke "smoke" { wheel = has_tree and built or written, python = py, deps = false, import = "mooncake.engine" }
local free = step "free" { needs = { built }, run = function() fs.remove(path.escape(build_dir)) end }

return { built, free_build_dir and free }
