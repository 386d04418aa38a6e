-- MegEngine with a build tree for each Python, repaired into its own package. See README.md.
local pythons = option("ALL_PYTHON", nil, { type = "list", help = "such as 38 310" }) or { python.find() }
local imperative = option.choice("LAYOUT", { "classic", "imperative" }, "the runtime to package") == "imperative"
local cuda_root = option("CUDA_ROOT_DIR", nil, "the CUDA toolkit; by default the stand-in's, else /usr/local/cuda")
local output = option("OUTPUT_DIR", "output", "gets the wheelhouse, the debug files and what CMake installs")
local owner = option("UID", nil, "the user who gets the output of a build in a container")

local project = imperative and "imperative/python" or "python_module"
local lib = imperative and "megengine/core/lib" or "megengine/_internal/lib"

local wheels = {}
for _, spec in ipairs(pythons) do
  local py = python.find(spec)
  local tree = "build/" .. py.abi_tag
  local built = rule.cmake("compile-" .. py.abi_tag) {
    build = tree, generator = "Unix Makefiles", build_type = "RelWithDebInfo", install = output .. "/" .. py.abi_tag,
    python = py, discard = project .. "/megengine", -- The sources are copied there only when the extension is linked.
    defines = {
      MGE_BUILD_IMPERATIVE_RT = imperative, MGE_WITH_PYTHON_MODULE = not imperative, MGE_WITH_DISTRIBUTED = true,
      MGE_WITH_CUDA = true, CMAKE_PREFIX_PATH = py.prefix, PYTHON_LIBRARY = py.prefix .. "/lib",
    },
    copy = { { project .. "/{megengine,setup.py,requires*.txt}", into = "python" }, { "LICENSE", "ACKNOWLEDGMENTS" } },
  }
  wheels[#wheels + 1] = step("wheel-" .. py.abi_tag) {
    needs = { built },
    inputs = {}, -- setup.py reads only what the step above copied
    run = function(ctx)
      local toolkit = cuda_root or fs.is_dir(tree .. "/stand-in") and tree .. "/stand-in" or "/usr/local/cuda"
      local w = wheel.build { built.out .. "/python", python = py, env = { LOCAL_VERSION = env.get "LOCAL_VERSION" } }
      w:add { tree .. "/third_party/MegRay/third_party/ucx/lib/ucx/*.so", into = lib .. "/ucx" }
      w:strip("**", { level = "all", debug_into = output .. "/debug" })
      w:add { "lib*/libnvrtc-builtins.so", from = toolkit, into = lib, flatten = true, replace = true }
      -- Under the driver's name, the stub is what the repair finds and grafts.
      elf.strip(tree .. "/dnn/cuda-stub/libcuda.so", { level = "all", output = ctx.tmp .. "/libcuda.so.1" })
      w:repair { search = ctx.tmp, into = lib }
      return w:write(output .. "/wheelhouse")
    end,
  }
end

return step "wheelhouse" { needs = wheels, run = owner and { "chown", "-R", owner .. ":" .. owner, output } }
