-- Runs a line in a shell, which `exec` never does.
local command = require "pkgrun.sys.command"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

---The shell stops at the first command that fails. Items after the script are its `$1`, `$2` and so on.
---
---    sh { 'nm -D "$1" | grep PyInit_', library, cwd = "build" }
---@overload fun(script: string|pkgrun.Command): integer
local M = {}

---@param call string
---@param script string|pkgrun.Command
---@return pkgrun.Command
local function to_command(call, script)
  local checked = schema.check(call, script, command.FIELDS)
  local start = { "/bin/sh", "-ec", checked[1], #checked > 1 and "sh" or nil }
  return tables.merge(checked, table.move(checked, 2, #checked, #start + 1, start))
end

---As `exec.output`.
---@param script string|pkgrun.Command
---@return string output
---@return integer? status
function M.output(script)
  return exec.output(to_command("sh.output", script))
end

---One word for the shell, whatever it holds.
---@param word string
---@return string
function M.quote(word)
  return text.quote(schema.value("sh.quote: the word", word, "string"))
end

return setmetatable(failure.public(M --[[@as table]]), {
  __call = failure.entry(function(_, script)
    return exec(to_command("sh", script))
  end),
})
