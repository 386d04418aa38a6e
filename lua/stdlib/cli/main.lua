-- Picks the command, runs it, and turns a failure into a message and an exit status.
local build = require "pkgrun.native.build"
local commands = require "pkgrun.cli.commands"
local failure = require "pkgrun.base.failure"
local flags = require "pkgrun.cli.flags"
local path = require "pkgrun.path"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"

local M = {}

---@param name string
---@param words string[]
---@return integer?
local function run_command(name, words)
  local command = commands.load(name)
  local options, operands, ordered = flags.parse(command, words)
  if options.help and not (command.own_help and operands[1]) then
    io.stdout:write(flags.help(command))
    return 0
  end
  return command.run(options, operands, ordered)
end

---@param word string
---@return boolean
local function is_recipe(word)
  return text.ends(word, ".lua")
end

---A caller that resolves the link named patchelf starts pkgrun under its own name.
---@param words string[]
---@return boolean
local function has_flag_of_patchelf(words)
  for _, flag in ipairs(commands.load("elf").flags) do
    if flag[#flag]:find "^%-%-%l+%-" and tables.contains(words, flag[#flag]) then
      return true
    end
  end
  return false
end

---@return string
local function version()
  local libc, libraries = require("pkgrun.sys.libc").detect(), {}
  for name, number in tables.sorted(build.libraries()) do
    libraries[#libraries + 1] = name .. " " .. number
  end
  libraries[#libraries + 1] = text.trim(("%s %s"):format(libc.name, libc.version or ""))
  return ("pkgrun %s\n%s\n"):format(build.version, table.concat(libraries, ", "))
end

---@param arguments string[] the program's name is at 0
---@return integer?
local function dispatch(arguments)
  local first, words = arguments[1], table.move(arguments, 1, #arguments, 1, {})
  if path.basename(arguments[0] or "") == "patchelf" then
    return run_command("elf", words)
  elseif first == "backend" or tables.contains(commands.NAMES, first) then
    return run_command(table.remove(words, 1), words)
  elseif (first == "--verbose" or (first or ""):find "^%-v+$") and tables.contains(commands.NAMES, words[2]) then
    return run_command(table.remove(words, 2), words) -- where auditwheel takes it
  elseif #tables.filter(words, is_recipe) > 0 then
    return run_command("run", words)
  elseif first == "--version" or first == "-V" then
    io.stdout:write(version())
  elseif first == "--help" or first == "-h" then
    return run_command("help", {})
  elseif not first then
    io.stderr:write(commands.overview())
    return 2
  elseif has_flag_of_patchelf(words) then
    return run_command("elf", words)
  else
    local hint = suggest.hint(first, commands.NAMES, "see pkgrun --help")
    failure.usage('"%s" is neither a command nor a recipe, whose name ends in .lua%s', text.printable(first), hint)
  end
  return 0
end

---@param arguments string[]
---@return integer status
function M.run(arguments)
  local ok, result = failure.try(dispatch, arguments)
  if ok then
    return result or 0
  end
  terminal.write("pkgrun: " .. failure.describe(result) .. "\n")
  return result.status
end

return M
