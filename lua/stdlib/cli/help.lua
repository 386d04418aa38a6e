-- pkgrun help: the commands' own declarations as help, as a man page, or as completion.
local commands = require "pkgrun.cli.commands"
local failure = require "pkgrun.base.failure"
local flags = require "pkgrun.cli.flags"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {
  summary = "Print a command's help, the man page, or completion for bash",
  usage = "pkgrun help [COMMAND | --man | --bash-completion]",
  example = "source <(pkgrun help --bash-completion)",
  flags = {
    { "--man", help = "print the man page, in roff" },
    { "--bash-completion", help = "print the completion script" },
  },
}

local OVERVIEW = [[
Usage: pkgrun RECIPE.lua [STEP...] [-D NAME=VALUE]...
       pkgrun COMMAND ...
       pkgrun --version

%s
Each takes --help. Example:
  pkgrun init && pkgrun wheel.lua
]]

---@return string
function M.overview()
  return OVERVIEW:format(text.columns(tables.map(commands.all(), function(entry)
    return { entry.name, entry.command.summary }
  end)))
end

---@param name string
---@return string
local function help_for(name)
  if text.ends(name, ".lua") then
    return flags.help(commands.load "run")
  elseif not tables.contains(commands.NAMES, name) then
    failure.usage('there is no command "%s"%s', text.printable(name), suggest.hint(name, commands.NAMES))
  end
  return flags.help(commands.load(name))
end

---@param options table
---@param operands string[]
---@param given pkgrun.GivenFlag[]
---@return integer status
function M.run(options, operands, given)
  if #operands + #given > 1 then
    failure.usage "ask for one thing: a command, --man or --bash-completion"
  elseif options.man then
    io.stdout:write(require("pkgrun.manual.man").render(commands.all()))
  elseif options.bash_completion then
    io.stdout:write(require("pkgrun.manual.bash").render(commands.all()))
  else
    io.stdout:write(operands[1] and help_for(operands[1]) or M.overview())
  end
  return 0
end

return M
