local sandbox = require "support.sandbox"

for _, generator in ipairs { "Ninja", "Unix Makefiles" } do
  describe("what earlier builds left in a tree of " .. generator .. " #slow", function()
    local box = sandbox.each()

    -- The compiler is taken on trust, which saves most of the time of configuring.
    local function project(rules)
      box:write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.15)\nset(CMAKE_C_COMPILER_FORCED ON)\n"
        .. "project(p C)\nset(CMAKE_LIBRARY_OUTPUT_DIRECTORY out)\n" .. rules)
    end

    before_each(function()
      box:write("a.c", "int f(void) { return 1; }\n")
    end)

    local function run(recipe)
      box:write("wheel.lua", recipe)
      local result = box:pkgrun { "wheel.lua", "-j1", env = { CMAKE_GENERATOR = generator } }
      assert.equal(0, result.status, result.output)
      return result.output
    end

    -- Returns the names that were copied from out/, which must be all that the tree has there.
    local function build(fields)
      run(('return rule.cmake "c" { build = "b", install = false, copy = { "**", from = "out" }, %s }')
        :format(fields or ""))
      local copied = box:files ".pkgrun/wheel/out/c"
      assert.same(box:files "b/out", copied)
      return table.concat(copied, " ")
    end

    local function time_of(name)
      return box:ok { "stat", "-c", "%y", name }
    end

    local VERSIONED = "add_library(x SHARED a.c)\nset_target_properties(x PROPERTIES VERSION %s SOVERSION %s)\n"
    local MODULE = [[
add_library(m MODULE a.c)
set_target_properties(m PROPERTIES PREFIX "" SUFFIX .cpython-${PY}-x86_64-linux-gnu.so)
add_custom_command(TARGET m POST_BUILD COMMAND cp $<TARGET_FILE:m> out/m.so)
]]

    it("goes with a target that is removed or renamed, as do its copies and links", function()
      local one = [[
add_library(one MODULE a.c)
add_custom_command(TARGET one POST_BUILD COMMAND cp out/libone.so out/one.copy)
]]
      project(one .. [[
add_library(two MODULE a.c)
add_custom_command(TARGET two POST_BUILD COMMAND mkdir -p out/pkg COMMAND cp out/libtwo.so out/pkg
  COMMAND ln -sf libtwo.so out/alias)
add_library(three STATIC a.c)
set_target_properties(three PROPERTIES ARCHIVE_OUTPUT_DIRECTORY out)
]])
      assert.equal("alias libone.so libthree.a libtwo.so one.copy pkg/libtwo.so", build())
      project(one .. "add_library(three MODULE a.c)\nset_target_properties(three PROPERTIES OUTPUT_NAME four)")
      for _ = 1, 2 do
        assert.equal("libfour.so libone.so one.copy", build())
      end
    end)

    it("goes though two runs start in one second with one seed, as they can without ASLR", function()
      for _, name in ipairs { "one", "two" } do
        project(("add_library(%s MODULE a.c)"):format(name))
        run [[
math.randomseed(1)
os.time = function() return 1700000000 end
return rule.cmake "c" { build = "b", install = false, copy = { "**", from = "out" } }]]
      end
      assert.same({ "libtwo.so" }, box:files "b/out")
    end)

    it("goes with an old version", function()
      for _, case in ipairs { { "1.0", 1 }, { "2.0", 2 }, { "2.0", 3 }, { "1.0", 1 } } do
        project(VERSIONED:format(case[1], case[2]))
        local expected = { "libx.so", "libx.so." .. case[1], "libx.so." .. case[2] }
        table.sort(expected)
        assert.equal(table.concat(expected, " "), build())
      end
    end)

    it("follows the variant, keeps what is no target's, and compiles nothing again", function()
      box:write { ["config.h.in"] = "int config;\n", ["extra.py.in"] = "# extra\nv = '@V@'\n", ["once.in"] = "once" }
      box:write("a.c", '#include "b/out/config.h"\n')
      project [[
include(ExternalProject)
ExternalProject_Add(outside SOURCE_DIR ${CMAKE_SOURCE_DIR} CONFIGURE_COMMAND "" INSTALL_COMMAND ""
  BUILD_COMMAND touch ${CMAKE_BINARY_DIR}/out/libexternal.so)
configure_file(config.h.in out/config.h)
file(GENERATE OUTPUT out/generated CONTENT "")
if(NOT EXISTS ${CMAKE_BINARY_DIR}/out/once)
  configure_file(once.in out/once)
endif()
add_library(one SHARED a.c)
add_custom_command(TARGET one POST_BUILD COMMAND cp out/libone.so out/copy.so)
if(EXTRA)
  configure_file(extra.py.in out/extra.py)
  add_custom_command(OUTPUT out/kernel.o COMMAND touch out/kernel.o)
  add_custom_target(kernels ALL DEPENDS out/kernel.o)
  add_library(two SHARED a.c)
endif()
]]
      local full = "config.h copy.so extra.py generated kernel.o libexternal.so libone.so libtwo.so once"
      assert.equal(full, build "defines = { EXTRA = true }")
      local watched = { "b/CMakeFiles/one.dir/a.c.o", "b/out/kernel.o", "b/out/extra.py", "b/out/once" }
      local times = time_of(watched)
      for _ = 1, 2 do
        assert.equal("config.h copy.so generated libexternal.so libone.so once", build())
      end
      assert.equal(full, build "defines = { EXTRA = true }")
      assert.equal(times, time_of(watched))
    end)

    it("is made again if its command has changed while it was away", function()
      project [[
add_library(one SHARED a.c)
if(WORD)
  add_custom_command(OUTPUT out/word COMMAND echo ${WORD} > out/word)
  add_custom_target(words ALL DEPENDS out/word)
endif()]]
      build 'defines = { WORD = "old" }'
      assert.equal("libone.so", build())
      build 'defines = { WORD = "new" }'
      assert.equal("new\n", box:read "b/out/word")
    end)

    it("goes with a target that exists, but is not built now", function()
      project [[
add_library(base SHARED a.c)
add_library(one SHARED a.c)
add_library(rare SHARED EXCLUDE_FROM_ALL a.c)
target_link_libraries(rare base)]]
      assert.equal("libbase.so libone.so", build())
      assert.equal("libbase.so librare.so", build 'targets = "rare"')
      assert.equal("libbase.so libone.so", build())
    end)

    it("gives way to a file of the same name that is made otherwise", function()
      box:write("prebuilt", "prebuilt")
      project "add_library(one SHARED a.c)\nadd_library(two SHARED a.c)"
      build()
      project [[
configure_file(prebuilt out/libone.so COPYONLY)
add_library(three SHARED a.c)
add_custom_command(TARGET three POST_BUILD COMMAND cp ../prebuilt out/libtwo.so)]]
      for _ = 1, 2 do
        assert.equal("libone.so libthree.so libtwo.so", build())
        assert.equal("prebuiltprebuilt", box:read "b/out/libone.so" .. box:read "b/out/libtwo.so")
      end
    end)

    it("goes from beside the sources too, unless someone has replaced it", function()
      local beside = "set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/pkg)\nadd_library(one SHARED a.c)\n"
      project(beside .. "add_library(two SHARED a.c)\nadd_library(three SHARED a.c)")
      run 'return rule.cmake "c" { install = false }'
      box:write("pkg/libthree.so", "mine")
      project(beside)
      run 'return rule.cmake "c" { install = false }'
      assert.same({ "libone.so", "libthree.so" }, box:files "pkg")
    end)

    it("is another Python's module, which stays only for a step of the same run", function()
      project(MODULE)
      local function step(python, fields)
        return ('rule.cmake "c%s" { build = "b", install = false, defines = { PY = %s }, %s }'):format(python, python,
          fields or "")
      end
      local function module(python)
        return ("m.cpython-%s-x86_64-linux-gnu.so"):format(python)
      end
      local both = 'return step "both" { needs = { %s, %s } }'
      sandbox.contains(run(both:format(step(311), step(312))), "also holds what another step has built there")
      assert.same({ module(311), module(312), "m.so" }, box:files "b/out")
      run(both:format(step(311, 'copy = "out/*"'), step(312, 'copy = "out/*"')))
      for _, python in ipairs { 311, 312 } do
        assert.same({ module(python), "m.so" }, box:files(".pkgrun/wheel/out/c" .. python))
      end
      assert.is_nil(run("return " .. step(311)):find "warning")
      assert.same({ module(311), "m.so" }, box:files "b/out")
    end)

    it("is found in a tree that has no inventory", function()
      local kept = "add_custom_command(OUTPUT out/libgo.so COMMAND cp /bin/true out/libgo.so)\n"
        .. "add_custom_target(go ALL DEPENDS out/libgo.so)\n"
      local first = VERSIONED:format("1.0", 1) .. "add_library(two SHARED a.c)"
      for python, rules in ipairs { first, VERSIONED:format("2.0", 2) } do
        project(kept .. MODULE .. rules)
        box:ok { "cmake", "-B", "b", "-G", generator, "-DCMAKE_BUILD_TYPE=Release", "-DPY=31" .. python }
        box:ok "cmake --build b"
      end
      local compiled = time_of "b/CMakeFiles/x.dir/a.c.o"
      assert.equal("libgo.so libx.so libx.so.2 libx.so.2.0 m.cpython-312-x86_64-linux-gnu.so m.so",
        build "defines = { PY = 312 }")
      assert.equal(compiled, time_of "b/CMakeFiles/x.dir/a.c.o")
      assert.is_false(box:exists "b/.cmake")
    end)
  end)
end
