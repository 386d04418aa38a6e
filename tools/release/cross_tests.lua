-- Runs the tests against a target's build, with its own loader and C library.
local libraries = require "tools.release.libraries"
local targets = require "tools.release.targets"

local M = {}

-- Compilers, Pythons and preloaded libraries stay this machine's, so the tests that expect pkgrun to be like them are
-- left out, with the slow ones.
local NATIVE_ONLY = {}

---@return string[]
local function portable_tests()
  local files = {}
  for _, file in ipairs(fs.glob { "tests/**/*_spec.lua", "tests/src/*/*_test.c", NATIVE_ONLY }) do
    if not fs.read(file):find "describe[^\n]* #slow" then
      files[#files + 1] = file
    end
  end
  return files
end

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
---@param chosen string[] none stands for all that can run
---@return pkgrun.Handle
function M.step(target, program, chosen)
  return step("test-" .. target.name) {
    needs = { program, targets.test_sources },
    run = function(ctx)
      local files, programs = chosen[1] and chosen or portable_tests(), { "pkgrun", "test-lua" }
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
