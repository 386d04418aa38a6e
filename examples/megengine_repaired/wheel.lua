-- MegEngine with a build tree for each Python, repaired into its own package. See README.md.
local pythons = option("ALL_PYTHON", { "python3" }, "the interpreters, such as 38 310")
local imperative = option.choice("LAYOUT", { "classic", "imperative" }, "the runtime to package") == "imperative"
local cuda_root = option("CUDA_ROOT_DIR", "/usr/local/cuda", "the CUDA toolkit")
local output = option("OUTPUT_DIR", "output", "gets the wheelhouse, the debug files and what CMake installs")
local owner = option("UID", nil, { help = "the user who gets the output of a build in a container" })

local project = imperative and "imperative/python" or "python_module"
local lib = imperative and "megengine/core/lib" or "megengine/_internal/lib"

local wheels = {}
for _, spec in ipairs(pythons) do
  local py = python.find(spec)
  local tree = "build/" .. py.abi_tag
  local built = rule.cmake("compile-" .. py.abi_tag) {
    build = tree, python = py, install = output .. "/" .. py.abi_tag,
    defines = {
      MGE_WITH_CUDA = true, MGE_WITH_DISTRIBUTED = true, MGE_BUILD_IMPERATIVE_RT = imperative,
      CMAKE_PREFIX_PATH = py.prefix, PYTHON_LIBRARY = py.prefix .. "/lib",
    },
  }
  wheels[#wheels + 1] = step("wheel-" .. py.abi_tag) {
    needs = { built },
    inputs = { tree .. "/" .. project },
    run = function(ctx)
      local w = wheel.build { tree .. "/" .. project, python = py, env = { LOCAL_VERSION = env.get "LOCAL_VERSION" } }
      w:add { tree .. "/third_party/MegRay/third_party/ucx/lib/ucx/*.so", into = lib .. "/ucx" }
      w:strip("**", { level = "all", debug_into = output .. "/debug" })
      w:add { "libnvrtc-builtins.so", from = cuda_root .. "/lib64", into = lib }
      -- Under the driver's name, the stub is what the repair finds and grafts.
      elf.strip(tree .. "/dnn/cuda-stub/libcuda.so", { level = "all", output = ctx.tmp .. "/libcuda.so.1" })
      w:repair { search = ctx.tmp, into = lib }
      return w:write(output .. "/wheelhouse")
    end,
  }
end

return step "wheelhouse" { needs = wheels, run = owner and { "chown", "-R", owner .. ":" .. owner, output } }
