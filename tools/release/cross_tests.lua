-- Runs the tests against a target's build, with its own loader and C library.
local libraries = require "tools.release.libraries"
local targets = require "tools.release.targets"

local M = {}

-- The tests of what depends on the processor or the C library: the runtime, and the modules that lie directly on it.
-- Compilers and Pythons stay this machine's, so a test that expects pkgrun to be like them does not belong here.
local RUNTIME_TESTS = {
  "tests/src/*/*_{test.c,spec.lua}",
  "tests/{elf,fs,json,path,tar,zip}_spec.lua",
  "tests/{base,output,state,sys}/*_spec.lua",
  "tests/gpu/{code,prune}_spec.lua",
  "tests/recipe/language_spec.lua",
  "tests/run/scheduling_spec.lua",
  "tests/wheel/{members,open}_spec.lua",
  "tests/zip/{archive,reuse}_spec.lua",
}

---Writes a script that stands for a program, where the tests look for it.
---@param target release.Target
---@param directory string
---@param program string
---@param settings string lines for the shell
local function write_starter(target, directory, program, settings)
  local words = {}
  for _, word in ipairs(targets.loader(target)) do
    if word then
      words[#words + 1] = sh.quote(word)
    end
  end
  words[#words + 1] = sh.quote(path.join(targets.build_directory(target), program))
  local script = ('#!/bin/sh\n%sexec %s "$@"\n'):format(settings, table.concat(words, " "))
  fs.write(path.join(directory, program), script, { executable = true })
end

---busted itself is this machine's, with our builds or stand-ins for its three C modules.
---@param target release.Target
---@return string
local function lua_settings(target)
  local c_modules = {}
  for index, library in ipairs(libraries.FOR_TESTS) do
    c_modules[index] = targets.prefix(target, library) .. "/lib/?.so"
  end
  local modules = path.absolute "tests/support/cross/?.lua;" .. exec.output { "lua5.4", "-e", "print(package.path)" }
  return ("export LUA_PATH=%s LUA_CPATH=%s\n"):format(sh.quote(modules), sh.quote(table.concat(c_modules, ";")))
end

---@param target release.Target
---@param program pkgrun.Handle
---@param chosen string[] none stands for those of the runtime
---@return pkgrun.Handle
function M.step(target, program, chosen)
  return step("test-" .. target.name) {
    needs = { program, targets.test_sources },
    run = function(ctx)
      local files, programs = chosen[1] and chosen or fs.glob(RUNTIME_TESTS), { "pkgrun", "test-lua" }
      for _, file in ipairs(files) do
        programs[#programs + 1] = file:match "^(.*)%.c$"
      end
      targets.make(target, libraries.FOR_TESTS, programs)
      for _, name in ipairs(programs) do
        write_starter(target, ctx.tmp, name, name == "test-lua" and lua_settings(target) or "")
      end
      exec { "tests/support/run.sh", ctx.tmp, files }
    end,
  }
end

return M
