-- The list of commands, from which dispatch, --help, the man page and completion are all made.
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---In the order of --help. `run` is not among them, since a recipe's name selects it.
M.NAMES = {
  "init", "repair", "show", "lddtree", "check", "smoke", "pack", "unpack", "tags", "edit", "prune", "diff",
  "size", "split", "elf", "strip", "help",
}

---@param name string
---@return pkgrun.CommandLine
function M.load(name)
  return (require("pkgrun.command." .. name))
end

---@return { name: string, command: pkgrun.CommandLine }[] # running a recipe comes first, as "RECIPE.lua"
function M.all()
  local all = { { name = "RECIPE.lua", command = M.load "run" } }
  for _, name in ipairs(M.NAMES) do
    all[#all + 1] = { name = name, command = M.load(name) }
  end
  return all
end

local OVERVIEW = [[
Usage: pkgrun RECIPE.lua [STEP...] [-D NAME=VALUE]...
       pkgrun COMMAND ...
       pkgrun --version

%s
Each takes --help, and `pkgrun help findings` lists what a check can report. Example:
  pkgrun init && pkgrun wheel.lua
]]

---@return string
function M.overview()
  return OVERVIEW:format(text.columns(tables.map(M.all(), function(entry)
    return { entry.name, entry.command.summary }
  end)))
end

return M
