local example = require "support.example"
local judge = require "support.wheel_judge"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

local contains = sandbox.contains

describe("examples/megengine_repaired #slow", function()
  local box = sandbox.each()
  local interpreters = pythons.some(2)

  before_each(function()
    example.copy(box, "megengine_repaired")
  end)

  local function build(env)
    return (example.run(box, { env = tables.merge(pythons.offline(box, { "setuptools" }), env) }))
  end

  local function check(steps, python, package, module, output)
    local wheel, lib = steps["wheel-" .. example.abi_tag(box, python)].result, ("megengine/%s/lib/"):format(package)
    local extension = ("megengine/%s/%s%s"):format(package, module, example.ext_suffix(box, python))
    local names = table.concat(judge.read(box, wheel).names, "\n")
    assert.matches("^" .. output .. "/wheelhouse/megengine%-0%.6%.0%-.*manylinux", wheel)
    example.has_members(box, wheel, {
      "megengine/__init__.py", ("megengine/%s/__init__.py"):format(package), extension,
      lib .. "libnvrtc-builtins.so", lib .. "ucx/libuct_cma.so",
      "megengine-0.6.0.data/data/megengine/LICENSE", "megengine-0.6.0.data/data/megengine/ACKNOWLEDGMENTS",
      assert(names:match(lib .. "libcuda%-%x+%.so%.1")), assert(names:match(lib .. "libucs%-%x+%.so%.0")),
    })
    assert.equal("18\n", example.python(box, wheel, python, ([[
import ctypes, megengine, sys
print(ctypes.CDLL(megengine.__path__[0] + "/../%sucx/libuct_cma.so").uct_cma_version())
assert megengine.describe() == "%s, CUDA status 0, UCX 18, Python %%d.%%d" %% sys.version_info[:2]
]]):format(lib, module)))

    local unpacked = example.unpack(box, wheel)
    example.has_debug_file(box, unpacked, extension, output .. "/debug", "PyInit_" .. module)
    local stub = box:ok { "readelf", "-S", unpacked .. names:match(lib .. "libcuda[^\n]+") }
    assert.is_nil(stub:find(".symtab", 1, true))
    assert.is_true(box:exists(("%s/%s/include/megbrain.h"):format(output, example.abi_tag(box, python))))
    return wheel
  end

  it("makes the classic layout in a tree for each Python", function()
    local env = { ALL_PYTHON = table.concat(interpreters, " "), CUDA_ROOT_DIR = "" }
    local steps = build(env)
    for name, again in pairs(build(env)) do
      assert.is_true(again.status == "fresh" or not name:find "^wheel%-", name)
    end
    assert.equal(#interpreters, select(2, box:ok("ls build/*/CMakeCache.txt"):gsub("\n", "")))
    box:ok "rm -r build"
    for _, python in ipairs(interpreters) do
      check(steps, python, "_internal", "_mgb", "output")
    end
  end)

  it("makes the imperative layout with a given toolkit, and hands over the output", function()
    local owner = box:ok "id -u" == "0\n" and "4321" or nil
    local builtins = box:cc("../cuda/lib/libnvrtc-builtins.so", "int builtins;")
    local steps = build {
      ALL_PYTHON = interpreters[1], LAYOUT = "imperative", OUTPUT_DIR = "shelf", UID = owner, CUDA_ROOT_DIR = "../cuda",
    }
    box:ok "rm -r build"
    local wheel = check(steps, interpreters[1], "core", "_imperative_rt", "shelf")
    assert.is_true(box:read(builtins) == box:ok { "unzip", "-p", wheel, "*/libnvrtc-builtins.so" })
    contains(box:ok { sandbox.judge "auditwheel", "show", wheel }:gsub("%s+", " "), 'platform tag: "manylinux_')
    if owner then
      assert.equal("4321:4321\n", box:ok { "stat", "-c", "%u:%g", wheel })
    end
  end)

  it("refuses a misspelt layout before it compiles anything", function()
    local result = box:pkgrun { "wheel.lua", "-D", "LAYOUT=imperitive" }
    assert.equal(2, result.status)
    contains(result.stderr, 'did you mean "imperative"?')
    assert.is_false(box:exists "build")
  end)
end)
