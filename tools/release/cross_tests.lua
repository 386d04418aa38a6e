-- Runs the tests against a target's build, with its own loader and C library.
local libraries = require "tools.release.libraries"
local targets = require "tools.release.targets"

local M = {}

---@param file string
---@param lines string[]
local function write_script(file, lines)
  fs.write(file, "#!/bin/sh\n" .. table.concat(lines, "\n") .. "\n", { executable = true })
end

---Makes a program start by its name, as tests expect: a copy names the target's loader, and a script adds the emulator.
---@param target release.Target
---@param name string below the target's build directory
---@param file string
local function install(target, name, file)
  local system, built = targets.system(target), path.join(targets.build_directory(target), name)
  local copy = system.emulator and file .. ".elf" or file
  elf.patch(path.escape(built), {
    interpreter = system.loader, add_rpath = system.directories, rpath_kind = "rpath", output = copy,
  })
  if system.emulator then
    -- pkgrun heeds the name by which it is started, and a C test reads its own file by that name.
    local emulator = sh.quote(assert(host.which(system.emulator))) .. (name == "pkgrun" and ' -0 "$0"' or "")
    write_script(file, { ('exec %s %s "$@"'):format(emulator, sh.quote(copy)) })
  end
end

---Tells tests/support/sandbox.lua the target. busted is this machine's, with builds or stand-ins for its C modules.
---@param target release.Target
---@param directory string
local function install_test_host(target, directory)
  local c_modules, program = {}, directory .. "/lua"
  for index, library in ipairs(libraries.FOR_TESTS) do
    c_modules[index] = targets.prefix(target, library) .. "/lib/?.so"
  end
  local modules = path.absolute "tests/support/cross/?.lua;" .. exec.output { "lua5.4", "-e", "print(package.path)" }
  install(target, "test-lua", program)
  write_script(directory .. "/test-lua", {
    "export LUA_PATH=" .. sh.quote(modules),
    "export LUA_CPATH=" .. sh.quote(table.concat(c_modules, ";")),
    "export PKGRUN_CROSS_ARCH=" .. target.arch,
    "export PKGRUN_CROSS_LIBC=" .. sh.quote(targets.libc(target)),
    "export PKGRUN_CROSS_CC=" .. sh.quote(targets.cc(target)),
    ('exec %s "$@"'):format(sh.quote(program)),
  })
end

---@param target release.Target
---@param program pkgrun.Handle
---@param chosen string[] none stands for all
---@return pkgrun.Handle
function M.step(target, program, chosen)
  return step("test-" .. target.name) {
    needs = { program, targets.test_sources },
    lock = "tests", -- one machine's already fill every core
    run = function()
      local listing = exec.output { "make", "-s", "list-tests", "SANITIZE=", "T=" .. table.concat(chosen, " ") }
      local files, programs = {}, { "pkgrun" }
      for file in listing:gmatch "%S+" do
        files[#files + 1] = file
        programs[#programs + 1] = file:match "^(.*)%.c$"
      end
      targets.make(target, libraries.FOR_TESTS, { "test-lua", table.unpack(programs) })
      -- Not ctx.tmp, so that the reports stay, and a failure can be tried by hand.
      local directory = path.join(targets.build_directory(target), "runnable")
      for _, name in ipairs(programs) do
        install(target, name, path.join(directory, name))
      end
      install_test_host(target, directory)
      exec { "tests/support/run.sh", directory, files }
    end,
  }
end

return M
