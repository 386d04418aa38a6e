-- Real backends in a build directory that is kept: they compile only what changed, and the wheel is a clean build's.
local checkout = require "support.checkout"
local pythons = require "support.pythons"
local sandbox = require "support.sandbox"
local tables = require "pkgrun.base.tables"

local SOURCES = {
  ["answer.h"] = "#define ANSWER 1\n",
  ["fast.c"] = '#include "answer.h"\nint PyInit_fast(void) { return 0; }\nint answer(void) { return ANSWER + MORE; }\n',
  ["other.c"] = "int other;\n",
  ["pkg/__init__.py"] = "",
  ["pkg/old.py"] = "",
}

local PROJECTS = {
  ["setuptools.build_meta"] = {
    ["setup.py"] = [[
import os, setuptools
fast = setuptools.Extension("pkg.fast", ["fast.c", "other.c"], define_macros=[("MORE", os.environ.get("MORE", "0"))])
setuptools.setup(ext_modules=[fast], packages=["pkg"])]],
  },
  ["scikit_build_core.build"] = {
    ["CMakeLists.txt"] = [[
cmake_minimum_required(VERSION 3.18...3.25)
project(pkg C)
set(MORE "0$ENV{MORE}" CACHE STRING "")
add_library(fast MODULE fast.c other.c)
set_target_properties(fast PROPERTIES PREFIX "")
target_compile_definitions(fast PRIVATE MORE=${MORE})
install(TARGETS fast DESTINATION pkg)]],
  },
  mesonpy = {
    ["meson.build"] = [[
project('pkg', 'c')
py = import('python').find_installation(pure: false)
more = run_command('sh', '-c', 'echo ${MORE:-0}', check: true).stdout().strip()
py.extension_module('fast', 'fast.c', 'other.c', c_args: '-DMORE=' + more, gnu_symbol_visibility: 'default',
  install: true, subdir: 'pkg')
install_subdir('pkg', install_dir: py.get_install_dir())]],
  },
}

describe("a kept build #slow", function()
  local box, env = sandbox.each(), nil

  local function start(backend, files, isolated)
    env = pythons.offline(box, isolated and { "meson", "meson_python", "packaging", "pyproject_metadata", "pybind11" })
    env.CC = box.outer .. "/bin/logging-cc"
    box:write(env.CC, ('#!/bin/sh\necho "$@" >> %s/compiled\nexec cc "$@"\n'):format(box.outer))
    box:ok { "chmod", "+x", env.CC }
    box:write(tables.merge(SOURCES, files))
    box:write("pyproject.toml", ('[build-system]\nrequires = ["meson-python", "pybind11"]\nbuild-backend = "%s"\n'
      .. '[project]\nname = "pkg"\nversion = "1"\n'):format(backend))
    box:write("wheel.lua", ('return rule.wheel "w" { build = { ".", isolated = %s } }'):format(isolated == true))
  end

  -- Gives the sources that were compiled, what the wheel's extension answers, and pkgrun's output.
  local function build(variables, directory)
    box:write("../compiled", "")
    local result = box:pkgrun { "wheel.lua", env = tables.merge(env, variables), cwd = directory }
    assert.equal(0, result.status, result.output)
    box:ok { "sh", "-c", 'rm -rf "$0" && unzip -q dist/*.whl -d "$0"', box.outer .. "/out", cwd = directory }
    local compiled = tables.filter({ "fast.c", "other.c" }, function(name)
      return box:read("../compiled"):find(name .. "%s")
    end)
    local call = "import ctypes, glob; print(ctypes.CDLL(glob.glob('../out/pkg/fast*.so')[0]).answer())"
    return table.concat(compiled, " "), tonumber(box:ok { sandbox.judge "python", "-Ic", call }), result.output
  end

  local function expect(compiled, answer, ...)
    assert.same({ compiled, answer }, { table.unpack({ build(...) }, 1, 2) })
  end

  for backend, files in tables.sorted(PROJECTS) do
    it("of " .. backend .. " compiles what changed, and ships nothing old", function()
      start(backend, files)
      expect("fast.c other.c", 1)
      box:ok "mv pkg/old.py pkg/new.py && echo 'x = 1' > pkg/__init__.py"
      expect("", 1)
      assert.equal("x = 1\n__init__.py\nnew.py\n", box:ok "cd ../out/pkg && cat __init__.py && ls *.py")
      box:write("answer.h", "#define ANSWER 2\n")
      expect("fast.c", 2)
      box:ok "echo '#define ANSWER 3' > answer.h && touch -d 2001-01-01 answer.h"
      assert.equal(3, (select(2, build())))
      expect("fast.c other.c", 7, { MORE = "4" })
    end)
  end

  it("starts over for what the build has not declared, and in a copy of the checkout", function()
    local generate = [[
add_custom_command(OUTPUT made.h COMMAND sh ${CMAKE_SOURCE_DIR}/tools/make.sh ${CMAKE_SOURCE_DIR} > made.h)
target_sources(fast PRIVATE made.h)
target_include_directories(fast PRIVATE ${CMAKE_BINARY_DIR})
file(GLOB notes *.note)
file(COPY ${notes} DESTINATION notes)
install(DIRECTORY ${CMAKE_BINARY_DIR}/notes DESTINATION pkg)]]
    start("scikit_build_core.build", {
      ["CMakeLists.txt"] = PROJECTS["scikit_build_core.build"]["CMakeLists.txt"] .. "\n" .. generate,
      ["answer.h"] = '#include "made.h"\n',
      ["tools/make.sh"] = 'echo "#define ANSWER $(cat "$1/number.def")"',
      ["number.def"] = "1", ["a.note"] = "", ["b.note"] = "",
    })
    build()
    box:write("number.def", "2")
    local _, answer, output = build()
    assert.equal(2, answer)
    sandbox.contains(output, "building from scratch: number.def changed, and the build does not say what depends on it")
    box:ok "rm a.note"
    build()
    assert.same({ "b.note" }, box:files "../out/pkg/notes")
    box:ok "cp -a . ../copy && echo '#define ANSWER 5' > ../copy/answer.h"
    expect("fast.c other.c", 5, nil, "../copy")
  end)

  it("repeats a command that asks git, after a new tag or the first edit", function()
    local lists = PROJECTS["scikit_build_core.build"]["CMakeLists.txt"] .. [[

add_custom_command(OUTPUT made.h COMMAND sh ${CMAKE_SOURCE_DIR}/tag.sh > made.h)
target_sources(fast PRIVATE made.h)
install(FILES ${CMAKE_BINARY_DIR}/made.h DESTINATION pkg)]]
    local script = "git describe --tags --always --dirty"
    start("scikit_build_core.build", { ["CMakeLists.txt"] = lists, ["tag.sh"] = script })
    checkout.commit(box)
    build()
    box:ok "git tag v2"
    expect("", 1)
    sandbox.contains(box:read "../out/pkg/made.h", "v2")
    box:write("pkg/old.py", "x = 1")
    expect("", 1)
    sandbox.contains(box:read "../out/pkg/made.h", "v2-dirty")
  end)

  it("in a subdirectory that it reaches out of compiles what changed, and sees what git ignores", function()
    start("scikit_build_core.build", PROJECTS["scikit_build_core.build"])
    box:write {
      ["CMakeLists.txt"] = box:read "CMakeLists.txt" .. "\ninclude(../sub/local/config.cmake)\n"
        .. 'install(FILES local/a.bin DESTINATION pkg)\ninstall(DIRECTORY local/d DESTINATION pkg PATTERN x EXCLUDE)',
      ["local/config.cmake"] = "", ["local/a.bin"] = "", ["local/d/b.bin"] = "", [".gitignore"] = "local",
    }
    box:ok "mkdir ../sub && mv * ../sub && mv ../sub ."
    checkout.commit(box)
    build(nil, "sub")
    box:write("sub/answer.h", "#define ANSWER 2\n")
    expect("fast.c", 2, nil, "sub")
    local function plan()
      return box:pkgrun({ "wheel.lua", "-n", env = env, cwd = "sub" }).output
    end
    sandbox.contains(plan(), "1 step fresh")
    for _, name in ipairs { "local/config.cmake", "local/a.bin", "local/d/b.bin", "local/d/new.bin" } do
      box:write("sub/" .. name, "#")
      sandbox.contains(plan(), name)
      box:write("sub/" .. name, "")
    end
  end)

  it("with CMake's Makefiles sees a header outside the project", function()
    start("scikit_build_core.build", PROJECTS["scikit_build_core.build"])
    env.CMAKE_GENERATOR = "Unix Makefiles"
    box:write { ["answer.h"] = ('#include "%s/far.h"\n'):format(box.outer), ["../far.h"] = "#define ANSWER 1\n" }
    build()
    box:write("../far.h", "#define ANSWER 2\n")
    sandbox.contains(box:pkgrun({ "wheel.lua", "-n", env = env }).output, "far.h changed")
  end)

  it("lets Meson take headers from the environment, which lies inside the project", function()
    start("mesonpy", { ["meson.build"] = PROJECTS.mesonpy["meson.build"] .. [[

found = run_command(py, '-c', 'import pybind11; print(pybind11.get_include())', check: true)
include_directories(found.stdout().strip())
]] }, true)
    box:ok { "ln", "-s", sandbox.judge "patchelf", "../bin" }
    expect("fast.c other.c", 1)
  end)

  it("is not kept inside a project that compiles every file below it", function()
    local lists = PROJECTS["scikit_build_core.build"]["CMakeLists.txt"]
      :gsub("add_library[^\n]*", 'file(GLOB_RECURSE all "*.c")\nadd_library(fast MODULE ${all})')
    start("scikit_build_core.build", { ["CMakeLists.txt"] = lists })
    sandbox.contains(select(3, build()), "give a --state-dir outside the project")
    assert.is_nil(box:read("../compiled"):find "CMakeCCompilerId.c.o")
  end)
end)
