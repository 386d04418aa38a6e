-- pkgrun help: the commands' own declarations as help, as a man page, or as completion; and what a finding means.
local commands = require "pkgrun.cli.commands"
local entries = require "pkgrun.findings.entries"
local failure = require "pkgrun.base.failure"
local flags = require "pkgrun.cli.flags"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {
  summary = "Explain a command or a finding, or print the man page or completion",
  usage = "pkgrun help [COMMAND | KIND | findings | --man | --bash-completion]",
  example = "source <(pkgrun help --bash-completion)",
  flags = {
    { "--man", help = "print the man page, in roff" },
    { "--bash-completion", help = "print the completion script" },
    { "--findings-page" },
  },
}

---@param name string
---@return string
local function help_for(name)
  if text.ends(name, ".lua") then
    return flags.help(commands.load "run")
  elseif name == "findings" then
    return entries.list() .. "\n`pkgrun help KIND` explains each.\n"
  end
  local parts = {}
  if tables.contains(commands.NAMES, name) then
    parts[1] = flags.help(commands.load(name))
  end
  if entries.BY_NAME[name] then -- size and init are both
    parts[#parts + 1] = entries.as_text(entries.BY_NAME[name])
  end
  if not parts[1] then
    failure.usage('there is no command "%s", and no such kind of finding%s', text.printable(name),
      suggest.hint(name, tables.append({ "findings" }, commands.NAMES, tables.keys(entries.BY_NAME))))
  end
  return table.concat(parts, "\n")
end

---@param options table
---@param operands string[]
---@param given pkgrun.GivenFlag[]
---@return integer status
function M.run(options, operands, given)
  if #operands + #given > 1 then
    failure.usage "ask for one thing: a command, a kind of finding, --man or --bash-completion"
  elseif options.man then
    io.stdout:write(require("pkgrun.manual.man").render(commands.all()))
  elseif options.findings_page then
    io.stdout:write(entries.as_page())
  elseif options.bash_completion then
    io.stdout:write(require("pkgrun.manual.bash").render(commands.all(), tables.keys(entries.BY_NAME)))
  else
    io.stdout:write(operands[1] and help_for(operands[1]) or commands.overview())
  end
  return 0
end

return M
