-- The warning for an extension module that the build made and the wheel lacks.
local projects = require "support.project"
local recipes = require "support.recipes"
local sandbox = require "support.sandbox"
local contains = sandbox.contains

projects.describe("a module that is left out", function(project, box)
  local function recipe(fields, before)
    box:write("r.lua", ([[%s return rule.wheel "wheel" {
      name = "demo", version = "1", python_tag = "cp311", abi_tag = "cp311", %s }]]):format(before or "", fields))
    local result = recipes.run(box)
    assert.equal(0, result.status, result.output)
    return result.stderr
  end

  it("is named if it lies beside one that is shipped, and is for the same Python", function()
    for _, name in ipairs { "core.so", "io.so", "old.cpython-38-x86_64-linux-gnu.so" } do
      project:extension("lib/" .. name, "", "1")
    end
    project:library("lib/libplain.so", "")
    local messages = recipe 'files = { "lib/core.so" }'
    assert.same({ "lib/io.so" }, { messages:match "made the extension module (%S+)," })
    assert.equal(1, select(2, messages:gsub("made the extension", "")))
    project:extension("lib/io.so", "", "2")
    assert.equal("", recipes.reruns(box))
    recipe 'files = { "lib/core.so" }, check = { strict = true, allow = "left-out:io.*" }'
    recipe 'files = { "lib/{core,io}.so" }, check = { strict = true }'
  end)

  it("is named if CMake linked it and did not install it", function()
    if not sandbox.has "cmake" then
      return pending "cmake is not installed"
    end
    box:write {
      ["core.c"] = "void PyInit_core(void) {}",
      ["gpu.c"] = "void PyInit_gpu(void) {}",
      ["CMakeLists.txt"] = [[cmake_minimum_required(VERSION 3.18)
        project(demo C)
        set(CMAKE_SHARED_MODULE_PREFIX "")
        add_library(core MODULE core.c)
        add_library(gpu MODULE gpu.c)
        install(TARGETS core DESTINATION demo)]],
    }
    contains(recipe('files = { { "**", from = built } }', 'local built = rule.cmake "compile" {}'),
      "the build made the extension module build/compile/gpu.so, and the wheel lacks it")
  end)
end)
