-- What a command is, and how it is shown to people.
local failure = require "pkgrun.failure"
local schema = require "pkgrun.schema"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"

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

---@param label string
---@param given any
---@return pkgrun.Command # in normal form
function M.check(label, given)
  local command = schema.check(label, given, M.FIELDS)
  for name, value in tables.sorted(command.env or {}) do
    if type(name) ~= "string" or not name:find "^[^=]+$" then
      failure.raise('%s: `env` takes names as its keys, as in env = { CC = "clang" }', label)
    elseif type(value) ~= "boolean" then
      schema.value(("%s: the variable %s"):format(label, name), value, "string|number")
    end
  end
  return command
end

---The command as it could be pasted into a shell that is in the base directory.
---@param command pkgrun.Command as `check` gives it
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
