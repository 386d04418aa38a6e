-- What a command is, and how it is shown to people.
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Command
---@field [integer] string|number|false|table the program and its arguments; lists flatten, false is dropped
---@field cwd? string
---@field env? table<string, string|number|false|nil> changes to the environment; false unsets
---@field check? boolean false returns the status instead of raising
---@field retries? integer
---@field timeout? number seconds, for each try

---@type pkgrun.Schema
M.FIELDS = {
  ["..."] = "strings!",
  cwd = "string",
  env = "variables",
  check = "boolean",
  retries = "integer",
  timeout = "number",
}

---The command as it could be pasted into a shell that is in the base directory.
---@param command pkgrun.Command checked against FIELDS
---@return string
function M.show(command)
  local unset, words = {}, {}
  for name, value in tables.sorted(command.env or {}) do
    if value then
      words[#words + 1] = name .. "=" .. text.quote(tostring(value))
    else
      tables.append(unset, { #unset == 0 and "env -u" or "-u", name })
    end
  end
  local line = table.concat(tables.append(unset, words, tables.map(command, text.quote)), " ")
  return command.cwd and ("cd %s && %s"):format(text.quote(command.cwd), line) or line
end

return M
