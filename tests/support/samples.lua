-- Small projects without a recipe. In each, `answer()` of the extension module gives 42.
local sandbox = require "support.sandbox"

local M = {}

function M.extension(name)
  local source = [[
#include <Python.h>
static PyObject *answer(PyObject *self, PyObject *unused) { return PyLong_FromLong(42); }
static PyMethodDef methods[] = {{"answer", answer, METH_NOARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "NAME", NULL, 0, methods};
PyMODINIT_FUNC PyInit_NAME(void) { return PyModule_Create(&module); }
]]
  return (source:gsub("NAME", name))
end

M.pybind11 = {
  ["CMakeLists.txt"] = [[
cmake_minimum_required(VERSION 3.18)
project(demo VERSION 1.2 LANGUAGES CXX)
set(CMAKE_CXX_FLAGS_RELEASE -O0)
find_package(Python COMPONENTS Interpreter Development.Module REQUIRED)
find_package(pybind11 CONFIG REQUIRED)
pybind11_add_module(demo NO_EXTRAS demo.cpp)
]],
  ["demo.cpp"] = '#include <pybind11/pybind11.h>\nPYBIND11_MODULE(demo, m) { m.def("answer", [] { return 42; }); }\n',
}

M.cmake = {
  ["CMakeLists.txt"] = [[
cmake_minimum_required(VERSION 3.18)
project(demo VERSION 1.2 LANGUAGES C)
find_package(Python COMPONENTS Interpreter Development.Module REQUIRED)
Python_add_library(_core MODULE WITH_SOABI core.c)
]],
  ["core.c"] = M.extension "_core",
  ["src/demo/__init__.py"] = "from ._core import answer\n",
}

function M.write(box, directory, ...)
  for _, files in ipairs { ... } do
    for name, text in pairs(files) do
      box:write(directory .. "/" .. name, text)
    end
  end
end

-- Runs `init` and the recipe, installs the one wheel, and returns its name if `demo.answer()` is right.
function M.package(box, directory, pkgrun)
  local env = { PKGRUN_PYTHON = sandbox.judge "python" }
  box:ok { pkgrun or sandbox.pkgrun, "init", cwd = directory, env = env }
  box:ok { pkgrun or sandbox.pkgrun, "wheel.lua", cwd = directory, env = env }
  local wheels = box:files(directory .. "/dist")
  assert(#wheels == 1, table.concat(wheels, " "))
  local bin = box:install(directory .. "/dist/" .. wheels[1])
  box:ok { bin .. "/python", "-I", "-c", "import demo; assert demo.answer() == 42" }
  return wheels[1]
end

return M
