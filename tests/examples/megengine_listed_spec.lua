local example = require "support.example"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

local contains = sandbox.contains

describe("examples/megengine_listed #slow", function()
  local box = sandbox.each()
  local interpreters = pythons.some(2)
  local output, lib = "scripts/whl/manylinux2014/output/", "megengine/core/lib/"

  before_each(function()
    example.copy(box, "megengine_listed")
  end)

  local function environment(env)
    env.ALL_PYTHON = env.ALL_PYTHON or table.concat(interpreters, " ")
    return tables.merge(pythons.offline(box, { "setuptools" }), env)
  end

  -- A toolkit, and a cuDNN whose main library needs one beside it.
  local function with_cuda(env)
    box:cc("../cuda/lib64/libnvToolsExt.so.1", "int nvtx;")
    local ops = box:cc("../cudnn/libcudnn_ops.so.8", "int ops(void) { return 8; }", "-Wl,-soname,libcudnn_ops.so.8")
    local main = box:cc("../cudnn/libcudnn.so.8", "int ops(void); int cudnn(void) { return ops(); }", ops,
      "-Wl,-rpath,$ORIGIN/../vendor")
    env.SDK_NAME, env.CUDA_ROOT_DIR, env.CUDA_COPY_LIB_LIST = "cu111", box:path "../cuda", main .. ":" .. ops
    return environment(env)
  end

  local function wheel_for(steps, python)
    return steps["wheel-" .. example.abi_tag(box, python)].result
  end

  it("makes a CPU wheel with a true tag and debug files, and hands over the output", function()
    local python = interpreters[1]
    local owner = box:ok "id -u" == "0\n" and "4321" or nil
    local env = environment { ALL_PYTHON = "", PKGRUN_PYTHON = python, UID = owner }
    local wheel = wheel_for(example.run(box, { env = env }), python)
    local extension = "megengine/core/_imperative_rt" .. example.ext_suffix(box, python)
    contains(wheel, output .. "wheelhouse/cpu/megengine-1.4.0+cpu-")
    example.has_members(box, wheel, {
      "megengine/__init__.py", "megengine/core/__init__.py", extension,
      lib .. "libatomic.so.1", lib .. "libmegengine_export.so",
      "megengine-1.4.0+cpu.data/data/megengine/LICENSE", "megengine-1.4.0+cpu.data/data/megengine/ACKNOWLEDGMENTS",
    })
    contains(example.python(box, wheel, python, "import megengine; print(megengine.describe())"), "cpu, Python 3.")

    local unpacked = example.unpack(box, wheel)
    contains(box:read(unpacked .. "megengine-1.4.0+cpu.dist-info/WHEEL"), "-manylinux2014_" .. example.arch)
    contains(box:ok { "readelf", "-d", unpacked .. extension }, "Library rpath: [$ORIGIN/lib]")
    example.has_debug_file(box, unpacked, lib .. "libmegengine_export.so", output .. "debug", "engine_device")
    if owner then
      assert.equal("4321:4321 666\n", box:ok { "stat", "-c", "%u:%g %a", wheel })
    end
    assert.equal("fresh", example.run(box, { env = env })["wheel-" .. example.abi_tag(box, python)].status)

    box:write("imperative/python/megengine/__init__.py", "edited = True\n")
    example.run(box, { env = env })
    assert.equal("edited = True\n", box:ok { "unzip", "-p", wheel, "megengine/__init__.py" })
  end)

  it("compiles the kernels once for all Pythons, and ships the listed libraries", function()
    local steps, log = example.run(box, { env = with_cuda { EXTRA_CMAKE_FLAG = " -DFIRST=1  -DSECOND=a,b" } })
    assert.equal(1, select(2, log:gsub("Building C object [^\n]*kernel%.cu%.o", "")))
    assert.equal(#interpreters, select(2, log:gsub("Building C object [^\n]*module%.c%.o", "")))
    contains(box:ok "cat build_dir/host/MGE_WITH_CUDA_ON/*/Release/build/CMakeCache.txt", "SECOND:UNINITIALIZED=a,b")
    assert.equal(#interpreters, #box:files(output .. "wheelhouse/cu111"))

    box:ok "rm -r build_dir ../cuda ../cudnn"
    for _, python in ipairs(interpreters) do
      local wheel = wheel_for(steps, python)
      example.has_members(box, wheel, {
        "megengine/__init__.py", "megengine/core/__init__.py",
        "megengine/core/_imperative_rt" .. example.ext_suffix(box, python),
        lib .. "libatomic.so.1", lib .. "libcuda_stub.so", lib .. "libcudnn.so.8", lib .. "libcudnn_ops.so.8",
        lib .. "libmegengine_export.so", lib .. "libnvToolsExt.so.1",
        "megengine-1.4.0+cu111.data/data/megengine/LICENSE",
        "megengine-1.4.0+cu111.data/data/megengine/ACKNOWLEDGMENTS",
      })
      assert.equal("8\n", example.python(box, wheel, python, [[
import ctypes, megengine, sys
assert megengine.describe() == "gpu, Python %d.%d" % sys.version_info[:2]
print(ctypes.CDLL(megengine.__path__[0] + "/core/lib/libcudnn.so.8").cudnn())]]))
      contains(box:ok { "readelf", "-d", example.unpack(box, wheel) .. lib .. "libcudnn.so.8" },
        "[$ORIGIN/../vendor:$ORIGIN]")
    end
  end)

  it("stops when a change of Python would compile a kernel again", function()
    if #interpreters < 2 then
      return pending "needs two Pythons"
    end
    box:write("src/CMakeLists.txt", box:read "src/CMakeLists.txt"
      .. 'target_include_directories(megengine_export PRIVATE "${PYTHON_INCLUDE_DIR}")\n')
    local result = box:pkgrun { "wheel.lua", "compile-" .. example.abi_tag(box, interpreters[2]), env = with_cuda {} }
    assert.equal(1, result.status)
    contains(result.stderr, "kernel.cu.o would be built again")
  end)

  it("stops when the build reaches for the headers of another Python", function()
    box:write("src/CMakeLists.txt", box:read "src/CMakeLists.txt"
      .. "target_include_directories(megengine_export PRIVATE /opt/include/python3.5m)\n")
    local result = box:pkgrun { "wheel.lua", env = environment { ALL_PYTHON = interpreters[1] } }
    assert.equal(1, result.status)
    contains(result.stderr, "uses the headers of Python 3.5")
  end)

  it("writes no wheel when a listed library is too new for the tag", function()
    local env = with_cuda { ALL_PYTHON = interpreters[1] }
    env.CUDA_COPY_LIB_LIST = box:cc("../cudnn/libnew.so",
      "#include <sys/random.h>\nlong fill(char *p) { return getrandom(p, 1, 0); }")
    local result = box:pkgrun { "wheel.lua", env = env }
    assert.equal(1, result.status)
    contains(result.stderr, "libnew.so")
    contains(result.stderr, "GLIBC_2.25")
    assert.is_false(box:exists(output .. "wheelhouse/cu111") and #box:files(output .. "wheelhouse") > 0)
  end)
end)
