local pythons = require "support.pythons"
local sandbox = require "support.sandbox"

local EXTENSION = [[
#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "fast", .m_size = -1};
PyMODINIT_FUNC PyInit_fast(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "answer", ANSWER);
    return module;
}
]]

local function pyproject(requirement, backend)
  return ('[build-system]\nrequires = ["%s"]\nbuild-backend = "%s"\n[project]\nname = "fast"\nversion = "1"\n')
    :format(requirement, backend)
end

describe("wheel.build #slow", function()
  local box = sandbox.each()

  -- Builds "a project", which must be left as it was, and returns the installed wheel's bin directory.
  local function build(fields, env)
    local recipe = 'return rule.wheel "w" { build = { "a project", %s }, inputs = "a project" }'
    box:write("wheel.lua", recipe:format(fields))
    local before = box:ok "find a*project"
    local result = box:pkgrun { "wheel.lua", env = env }
    assert.equal(0, result.status, result.output)
    assert.is_nil(result.output:find "Successfully built", result.output)
    assert.equal(before, box:ok "find a*project")
    sandbox.contains(box:pkgrun({ "wheel.lua", "--json", env = env }).stdout, '"fresh"')
    local wheel = box:files("dist")[1]
    sandbox.contains(wheel, "manylinux")
    return box:install("dist/" .. wheel)
  end

  for _, installer in ipairs { "uv", "pip" } do
    it("runs setuptools through " .. installer .. ", and ships nothing from an earlier build", function()
      box:write {
        ["a project/pyproject.toml"] = pyproject("setuptools", "setuptools.build_meta"),
        ["a project/setup.py"] = [[
import os, setuptools
fast = setuptools.Extension("fast", ["fast.c"], define_macros=[("ANSWER", os.environ["ANSWER"])])
setuptools.setup(ext_modules=[fast], packages=["pkg"], include_package_data=True)]],
        ["a project/fast.c"] = EXTENSION,
        ["a project/MANIFEST.in"] = "include pkg/data.txt\n",
        ["a project/pkg/__init__.py"] = "",
        ["a project/pkg/data.txt"] = "",
      }
      box:ok { sandbox.judge "python", "setup.py", "-q", "build_py", cwd = "a project", env = { ANSWER = "0" } }
      box:ok "for d in a*project/build/lib*; do touch \"$d/stale.py\"; done"
      local fields = ('installer = %q, isolated = %s, env = { ANSWER = "42" }'):format(installer, installer == "uv")
      local bin = build(fields, pythons.offline(box, { "setuptools" }))
      assert.equal("42\n", box:ok { bin .. "/python", "-c", "import fast; print(fast.answer)" })
      local names = box:ok "unzip -Z1 dist/*.whl"
      sandbox.contains(names, "pkg/data.txt")
      assert.is_nil(names:find "stale")
    end)
  end

  it("runs scikit-build-core, with config settings", function()
    box:write {
      ["a project/pyproject.toml"] = pyproject("scikit-build-core", "scikit_build_core.build"),
      ["a project/fast.c"] = EXTENSION,
      ["a project/CMakeLists.txt"] = [[
cmake_minimum_required(VERSION 3.18...3.25)
project(fast C)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
Python_add_library(fast MODULE WITH_SOABI fast.c)
target_compile_definitions(fast PRIVATE "ANSWER=${A}+${B}")
install(TARGETS fast DESTINATION .)]],
    }
    local bin = build('isolated = false, config = { ["cmake.define.A"] = "40", ["cmake.args"] = { "-DB=1", "-DB=2" } }',
      pythons.offline(box))
    assert.equal("42\n", box:ok { bin .. "/python", "-c", "import fast; print(fast.answer)" })
  end)

  it("shows the backend's output with -v, and builds again when the packages that it may use change", function()
    local env = pythons.offline(box)
    env.PKGRUN_PYTHON = pythons.with_setuptools(box, sandbox.judge "python")
    box:write("p/setup.py", "import setuptools; setuptools.setup(name='p', version='1', py_modules=[])")
    box:write("wheel.lua", 'return rule.wheel "w" { build = { "p", isolated = false }, inputs = "p" }')
    sandbox.contains(box:pkgrun({ "wheel.lua", "-v", env = env }).output, "running bdist_wheel")
    box:ok { "sh", "-c", 'cd "${0%/bin/python}"/lib/*/site-packages && mkdir torch-3.dist-info', env.PKGRUN_PYTHON }
    sandbox.contains(box:pkgrun({ "wheel.lua", "-n", env = env }).output, "the list of packages in")
  end)

  it("fails with the backend's own message, and for a directory that it cannot build", function()
    local env = pythons.offline(box)
    box:write("wheel.lua", 'return rule.wheel "w" { build = { ".", isolated = false } }')
    sandbox.contains(box:pkgrun({ "wheel.lua", env = env }).output, "neither a pyproject.toml nor a setup.py")
    box:write("setup.py", 'print("the first" + " error", *range(99), sep="\\n"); raise SystemExit("no CUDA" + " here")')
    for _, installer in ipairs { "uv", "pip" } do
      env.PKGRUN_INSTALLER = installer
      local result = box:pkgrun { "wheel.lua", "-q", env = env }
      assert.equal(1, result.status)
      sandbox.contains(result.output, "the first error")
      sandbox.contains(result.output, "no CUDA here")
    end
    assert.is_false(box:exists "dist")
    box:write("pyproject.toml", pyproject("pkgrun", "pkgrun"))
    sandbox.contains(box:pkgrun({ "wheel.lua", env = env }).output, "would run the recipe again")
  end)
end)
