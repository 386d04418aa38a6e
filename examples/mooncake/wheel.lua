-- Packages a build tree of Mooncake. See README.md.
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
    local build = compile and compile.result or build_dir
    local w = wheel.new { pyproject = "mooncake-wheel/pyproject.toml", python = py }
    -- Adds files to the package, and tells whether there were any.
    local function add(from, files)
      files.from, files.into, files.flatten, files.replace = from, "mooncake", true, true
      return #w:add(files) > 0
    end
    local source, engine = "mooncake-integration", path.join(build, "mooncake-transfer-engine")

    w:add { "mooncake/**/*.py", from = "mooncake-wheel" }
    add(source, { "fabric_allocator_utils.py" })
    add(build, { "mooncake-integration/engine" .. py.ext_suffix, as = "engine.so" })
    add(build, { "mooncake-common/libasio.so", "mooncake-transfer-engine/example/transfer_engine_bench" })
    if add(build, { "mooncake-integration/store" .. py.ext_suffix, as = "store.so", optional = true }) then
      add(build, { "mooncake-store/src/mooncake_{master,client}" })
      add(source, { "store/async_store.py" })
    end
    add(build, {
      "mooncake-common/{src/libmooncake_common,etcd/libetcd_wrapper,k8s-lease/libk8s_lease_wrapper}.so",
      "mooncake-store/src/libmooncake_store.so",
      "mooncake-transfer-engine/src/libtransfer_engine.so",
      "mooncake-transfer-engine/src/transport/ascend_transport/**/{ascend_transport,libascend_transport_mem}.so",
      optional = true,
    })
    local barex = fs.exists "/usr/lib/libaccl_barex.so" or fs.exists "/usr/lib64/libaccl_barex.so"
    if add(engine, { "nvlink-allocator/nvlink_allocator.so", optional = true }) or barex then
      add(source, { "allocator.py" })
    end
    if add(engine, { "ubshmem-allocator/ubshmem_fabric_allocator.so", optional = true }) then
      add(source, { "allocator_ascend_npu.py" })
    end
    add(build, { "ep_pg_staging/*.so", optional = true, frozen = true })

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

rule.smoke "smoke" { wheel = built, python = py, deps = false, import = "mooncake.engine" }
local free = step "free" { needs = { built }, run = function() fs.remove(path.escape(build_dir)) end }

return { built, free_build_dir and free }
