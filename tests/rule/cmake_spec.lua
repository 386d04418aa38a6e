local sandbox = require "support.sandbox"

describe("rule.cmake", function()
  local box = sandbox.each()

  -- With no language to detect, configuring takes no time. The examples have real compilers.
  before_each(function()
    box:write {
      ["my src/kernel.in"] = "1",
      ["my src/CMakeLists.txt"] = [[
cmake_minimum_required(VERSION 3.15)
project(p NONE)
file(GLOB unused CONFIGURE_DEPENDS *.in)
file(WRITE ${CMAKE_BINARY_DIR}/settings "${CMAKE_BUILD_TYPE}|${A}|${B}")
add_custom_command(OUTPUT kernel.cu.o DEPENDS kernel.in COMMAND cp "${CMAKE_SOURCE_DIR}/kernel.in" kernel.cu.o)
add_custom_target(kernels ALL DEPENDS kernel.cu.o)
add_custom_target(extra COMMAND touch extra.txt)
install(FILES ${CMAKE_BINARY_DIR}/settings DESTINATION share COMPONENT data)
install(FILES ${CMAKE_BINARY_DIR}/kernel.cu.o DESTINATION ${CMAKE_INSTALL_PREFIX}/lib COMPONENT code)
]],
    }
  end)

  local function run(status, recipe, arguments)
    box:write("wheel.lua", recipe)
    local result = box:pkgrun { "wheel.lua", arguments and arguments[1] or false, env = arguments and arguments.env }
    assert.equal(status, result.status, result.output)
    return result.output
  end

  local function cmake(status, fields, arguments)
    return run(status, ('return rule.cmake "c" { source = "my src", %s }'):format(fields), arguments)
  end

  it("silences unused Python variables with the flag that each CMake takes without a warning", function()
    box:write("bin/cmake", ([[#!/bin/sh
[ "$1" = --version ] && exec echo "cmake version $PRETEND"
case $1 in -Wno-unused-cli | --no-warn-unused-cli) echo "$1" >%s && shift ;; esac
exec %s "$@"]]):format(sandbox.quote(box:path "flag"), box:ok "command -v cmake":match "[^\n]+"))
    box:ok "chmod +x bin/cmake"
    for version, flag in pairs { ["4.4.2"] = "--no-warn-unused-cli", ["4.5.0"] = "-Wno-unused-cli" } do
      box:ok "rm -rf .pkgrun build"
      cmake(0, ("python = python.find %q"):format(sandbox.judge "python"),
        { env = { PRETEND = version, PATH = box:path "bin:" .. os.getenv "PATH" } })
      assert.equal(flag .. "\n", box:read "flag")
    end
  end)

  it("installs into the step's directory, and what follows is skipped while that stays the same", function()
    local recipe = [[
local c = rule.cmake "c" { source = "my src", defines = { A = true, B = { "x y", 2 } } }
return step "use" { needs = { c }, run = function() fs.copy { "**", from = c.result, into = "got" } end }]]
    run(0, recipe)
    assert.same({ "lib/kernel.cu.o", "share/settings" }, box:files "got")
    assert.equal("Release|ON|x y;2", box:read "got/share/settings")
    sandbox.contains(run(0, recipe, { "--json" }), '"fresh"')
    box:write("my src/kernel.in", "2")
    run(0, recipe)
    assert.equal("2", box:read "got/lib/kernel.cu.o")
  end)

  it("forgets a define that is no longer given, and changes generator", function()
    cmake(0, 'install = "stage", defines = { A = 1, B = false }, generator = "Ninja"')
    assert.equal("Release|1|OFF", box:read "stage/share/settings")
    cmake(0, 'install = "stage", components = "data", build_type = "Debug"',
      { env = { CMAKE_GENERATOR = "Unix Makefiles" } })
    assert.equal("Debug||", box:read "stage/share/settings")
    assert.same({ "share/settings" }, box:files "stage")
    assert.is_true(box:exists "build/c/Makefile")
  end)

  it("shares a tree between steps, each of which copies its own products", function()
    run(0, [[
local function variant(name)
  return rule.cmake(name) { source = "my src", build = "b[1]", defines = { A = name }, install = false,
    targets = { "kernels", "extra" }, copy = { { "settings", "*.txt", "!CMakeCache.txt", into = name } },
    never_rebuild = "**/*.cu.o" }
end
local one, two = variant "one", variant "two"
return step "use" { needs = { one, two }, run = function()
  fs.copy { "**", from = one.result, into = "got" }
  fs.copy { "**", from = two.result, into = "got" }
end }]], { "-j2" })
    assert.same({ "one/extra.txt", "one/settings", "two/extra.txt", "two/settings" }, box:files "got")
    assert.equal("Release|one|Release|two|", box:read "got/one/settings" .. box:read "got/two/settings")
  end)

  it("takes one table for `copy` in place of a list", function()
    cmake(0, 'install = false, copy = { "settings", as = "renamed" }')
    assert.same({ "renamed" }, box:files ".pkgrun/wheel/out/c")
  end)

  it("stops before building again what never_rebuild names", function()
    cmake(0, 'never_rebuild = "**/*.cu.o"')
    box:write("my src/kernel.in", "2")
    box:ok "touch -d '1 hour ago' build/c/kernel.cu.o"
    sandbox.contains(cmake(1, 'never_rebuild = "**/*.cu.o"'), "kernel.cu.o would be built again")
    assert.equal("1", box:read "build/c/kernel.cu.o")
  end)

  it("discards what the build must make afresh, and only inside the build directory", function()
    box:write { ["build/c/staged/old.py"] = "", ["build/c/kept"] = "" }
    cmake(0, 'discard = "staged"')
    assert.same({ false, true }, { box:exists "build/c/staged", box:exists "build/c/kept" })
    sandbox.contains(cmake(1, 'discard = "../../my src"'), "must be a pattern below the build directory")
    assert.is_true(box:exists "my src")
  end)

  it("says what is wrong", function()
    sandbox.contains(cmake(1, 'min_version = "99.1"'), "CMake 99.1 or later is needed, but cmake is ")
    sandbox.contains(cmake(1, "", { env = { MAX_JOBS = "all" } }), 'MAX_JOBS must be a number of jobs, not "all"')
    sandbox.contains(cmake(2, 'defines = { "A=1" }'), "defines must be written as { NAME = value }")
    sandbox.contains(cmake(2, 'env = { "CC=gcc" }'), "env must be written as { NAME = value }")
    sandbox.contains(run(1, 'return rule.cmake "c" {}'), "there is no CMakeLists.txt in .")
    sandbox.contains(cmake(1, 'targets = "absent"'), 'wheel.lua:1: step "c" failed: cmake exited')
  end)
end)
