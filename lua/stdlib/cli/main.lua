-- Picks the command, runs it, and turns a failure into a message and an exit status.
local build = require "pkgrun.native.build"
local failure = require "pkgrun.failure"
local flags = require "pkgrun.cli.flags"
local path = require "pkgrun.path"
local suggest = require "pkgrun.suggest"
local tables = require "pkgrun.tables"
local terminal = require "pkgrun.terminal"
local text = require "pkgrun.text"

local M = {}

M.COMMANDS = { "repair", "show", "lddtree", "check", "pack", "unpack", "tags", "edit", "diff", "elf", "strip" }

---@param name string
---@return pkgrun.CommandLine
function M.command(name)
  return (require("pkgrun.cli." .. name))
end

---@return string
local function overview()
  local rows = { { "RECIPE.lua", M.command("run").summary } }
  for _, name in ipairs(M.COMMANDS) do
    rows[#rows + 1] = { name, M.command(name).summary }
  end
  return "Usage: pkgrun RECIPE.lua [STEP...] [-D NAME=VALUE]...\n       pkgrun COMMAND ...\n\n"
    .. flags.columns(rows)
    .. "\nEach takes --help. Example:\n  pkgrun wheel.lua -D CU13_BUILD=1\n"
end

---@param name string
---@param words string[]
---@return integer?
local function run_command(name, words)
  local command = M.command(name)
  local options, operands, ordered = flags.parse(command, words)
  if options.help and not command.own_help then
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

---@param arguments string[] the program's name is at 0
---@return integer?
local function dispatch(arguments)
  local first, words = arguments[1], table.move(arguments, 1, #arguments, 1, {})
  if path.basename(arguments[0] or "") == "patchelf" then
    return run_command("elf", words)
  elseif tables.contains(M.COMMANDS, first) then
    return run_command(table.remove(words, 1), words)
  elseif #tables.filter(words, is_recipe) > 0 then
    return run_command("run", words)
  elseif first == "--version" or first == "-V" then
    io.stdout:write("pkgrun ", build.version, "\n")
  elseif first == "--help" or first == "-h" or first == "help" then
    io.stdout:write(overview())
  elseif not first then
    io.stderr:write(overview())
    return 2
  else
    local hint = suggest.hint(first, M.COMMANDS)
    failure.usage('"%s" is neither a command nor a recipe, whose name ends in .lua%s', text.printable(first),
      hint ~= "" and hint or "; see pkgrun --help")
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
