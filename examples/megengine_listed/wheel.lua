-- MegEngine for several Pythons from one CMake tree, with a list of libraries in place of a repair. See README.md.
local pythons = option("ALL_PYTHON", nil, { type = "list", help = "such as 38 310" }) or { python.find() }
local sdk = option("SDK_NAME", "cpu", "names the wheelhouse and the local version, such as cu111")
local local_version = option("LOCAL_VERSION", nil, "what setup.py adds to the version")
local cuda = not option("BUILD_WHL_CPU_ONLY", sdk == "cpu", "leave out CUDA")
local cuda_root = option("CUDA_ROOT_DIR", "/usr/local/cuda", "the CUDA toolkit")
local listed = option("CUDA_COPY_LIB_LIST", {}, { separator = ":", help = "libraries to ship, such as cuDNN's" })
local cmake_flags = {
  option("EXTRA_CMAKE_ARGS", {}, { separator = " ", help = "more arguments for CMake" }),
  option("EXTRA_CMAKE_FLAG", {}, { separator = " ", help = "the SDK's arguments for CMake" }),
}
local platform = option("AUDITWHEEL_PLAT", "manylinux2014", "the tag, which is checked")
local owner = option("UID", nil, "the user who gets the output of a build in a container")

local tree = ("build_dir/host/MGE_WITH_CUDA_%s/MGE_INFERENCE_ONLY_OFF/Release/build"):format(cuda and "ON" or "OFF")
local output, lib = "scripts/whl/manylinux2014/output", "megengine/core/lib"
local libatomic = exec.output { "cc", "-print-file-name=libatomic.so.1" }

---A tree that several Pythons share must follow each change of Python.
local function check_headers(commands, version)
  assert(commands:find("include/python" .. version, 1, true), "the build ignores the headers of Python " .. version)
  for used in commands:gmatch "include/python(3%.%d+)" do
    assert(used == version, ("the build for Python %s uses the headers of Python %s"):format(version, used))
  end
end

local wheels, previous = {}, nil
for _, spec in ipairs(pythons) do
  local py = python.find(spec)
  local built = rule.cmake("compile-" .. py.abi_tag) {
    needs = { previous },
    build = tree, generator = "Ninja", build_type = "RelWithDebInfo", python = py, flags = cmake_flags,
    defines = {
      MGE_WITH_CUDA = cuda, MGE_WITH_ATLAS = true, MGE_INFERENCE_ONLY = false,
      PYTHON_LIBRARY = py.prefix .. "/lib", CMAKE_EXPORT_COMPILE_COMMANDS = true,
    },
    -- The kernels take hours, and a change of Python is no reason to compile them again.
    never_rebuild = previous and "**/*.cu.o",
    discard = "imperative/python/megengine", -- The sources are copied there only when the extension is linked.
    install = false,
    copy = {
      { "megengine", "setup.py", "requires*.txt", from = "imperative/python", into = "python" },
      { "src/libmegengine_export.so", cuda and "dnn/cuda-stub/libcuda_stub.so", into = "lib" },
      { "compile_commands.json", "LICENSE", "ACKNOWLEDGMENTS" },
    },
  }
  previous = built

  wheels[#wheels + 1] = step("wheel-" .. py.abi_tag) {
    needs = { built },
    inputs = {}, -- setup.py reads only what the step above copied
    run = function()
      check_headers(fs.read(built.out .. "/compile_commands.json"), py.short_version)
      local variables = { SDK_NAME = sdk, LOCAL_VERSION = local_version }
      local w = wheel.build { built.out .. "/python", python = py, env = variables }
      w:add { "*", from = built.out .. "/lib", into = lib }
      w:patch("megengine/core/_imperative_rt*.so", { rpath = "$ORIGIN/lib" })
      w:patch(lib .. "/libmegengine_export.so", { rpath = "$ORIGIN" })
      w:strip("**", { level = "all", debug_into = output .. "/debug" })
      w:add { libatomic, cuda and cuda_root .. "/lib64/libnvToolsExt.so.1", into = lib }
      if cuda and #listed > 0 then
        -- These find each other with dlopen, which no repair can see.
        w:patch(w:add { listed, into = lib }, { add_rpath = "$ORIGIN" })
      end
      w:set { platform = platform }
      return w:write(output .. "/wheelhouse/" .. sdk, { check = { exclude = "libcuda.so.1" } })
    end,
  }
end

return step "wheelhouse" {
  needs = wheels,
  run = owner and function()
    exec { "chown", "-R", owner .. ":" .. owner, output }
    exec { "chmod", "-R", "a+rwX", output } -- Rootless Docker maps the owner to another user of the host.
  end,
}
