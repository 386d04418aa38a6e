-- Runs commands. They are argument lists: no shell sees them.
local failure = require "pkgrun.failure"
local file = require "pkgrun.native.file"
local host = require "pkgrun.native.host"
local log = require "pkgrun.log"
local process = require "pkgrun.native.process"
local program = require "pkgrun.program"
local schema = require "pkgrun.schema"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"
local trace = require "pkgrun.trace"

---@overload fun(command: pkgrun.Command): integer
local M = {}

---@class pkgrun.Command
---@field [integer] string|number|false|table the program and its arguments; lists flatten, false is dropped
---@field cwd? string
---@field env? table<string, string|number|false> changes to the environment; false unsets
---@field check? boolean false returns the status instead of raising
---@field retries? integer
---@field timeout? number seconds, for each try

---@class pkgrun.Outcome
---@field status integer
---@field signal? integer
---@field timed_out boolean
---@field stdout? string
---@field stderr? string

local FIELDS = {
  ["..."] = "strings!",
  cwd = "string",
  env = "table",
  check = "boolean",
  retries = "integer",
  timeout = "number",
}

---The command as it could be pasted into a shell.
---@param command pkgrun.Command
---@return string
local function show(command)
  local words = {}
  for name, value in tables.sorted(command.env or {}) do
    words[#words + 1] = value and name .. "=" .. text.quote(tostring(value)) or nil
  end
  local line = table.concat(tables.append(words, tables.map(command, text.quote)), " ")
  return command.cwd and ("cd %s && %s"):format(text.quote(command.cwd), line) or line
end

---@param command pkgrun.Command
---@param capture { capture_output?: boolean, capture_errors?: boolean }
---@param traced? boolean
---@return { wait: fun(self, timeout?: number): pkgrun.Outcome }
local function start(command, capture, traced)
  local variables, environment = tables.merge(host.environment(), command.env), {}
  for name, value in tables.sorted(variables) do
    environment[#environment + 1] = value and name .. "=" .. tostring(value) or nil
  end
  if command.cwd and not file.stat(command.cwd) then
    failure.raise("cannot run %s: the directory %s does not exist", command[1], command.cwd)
  end
  local executable = program.find(command[1] --[[@as string]], variables.PATH, command.cwd)
  if not executable then
    failure.raise("cannot run %s: no such program; install it, or correct the name or PATH", command[1])
  elseif traced then
    trace.command(executable)
  end
  log.debug("$ %s", show(command))
  return process.start(executable, command, environment, tables.merge(capture, { cwd = command.cwd }))
end

---@param command pkgrun.Command
---@param outcome pkgrun.Outcome
---@return string
local function describe_end(command, outcome)
  if outcome.timed_out then
    return ("timed out after %g s"):format(command.timeout)
  end
  return outcome.signal and "was killed by signal " .. outcome.signal or "exited with status " .. outcome.status
end

---@param command pkgrun.Command
---@param outcome pkgrun.Outcome
---@return pkgrun.Outcome
local function checked(command, outcome)
  if outcome.status ~= 0 and command.check ~= false then
    local errors = text.trim(outcome.stderr or "")
    failure.raise("%s %s\n  $ %s%s", command[1], describe_end(command, outcome), show(command),
      errors ~= "" and "\n" .. errors or "")
  end
  return outcome
end

---@param call string
---@param command any
---@param capture table
---@param traced? boolean
---@return pkgrun.Outcome
local function run(call, command, capture, traced)
  command = schema.check(call, command, FIELDS)
  local outcome = start(command, capture, traced):wait(command.timeout)
  for _ = 1, command.retries or 0 do
    if outcome.status == 0 then
      break
    end
    log.warn("%s %s; trying again", command[1], describe_end(command, outcome))
    outcome = start(command, capture, traced):wait(command.timeout)
  end
  return checked(command, outcome)
end

---@param command pkgrun.Command
---@return string output standard output, less the last newline
---@return integer status
function M.output(command)
  local outcome = run("exec.output", command, { capture_output = true }, true)
  return (outcome.stdout:gsub("\r?\n$", "")), outcome.status
end

---A question whose answer the caller traces by itself, so the step stays skippable. Both outputs are captured.
---@param command pkgrun.Command
---@return pkgrun.Outcome
function M.query(command)
  return run("exec.query", command, { capture_output = true, capture_errors = true })
end

---Starts a query in the background.
---@param command pkgrun.Command
---@return { wait: fun(): pkgrun.Outcome }
function M.start(command)
  command = schema.check("exec.start", command, FIELDS)
  local running = start(command, { capture_output = true, capture_errors = true })
  return {
    wait = function()
      return checked(command, running:wait(command.timeout))
    end,
  }
end

return setmetatable(failure.public(M), {
  __call = failure.entry(function(_, command)
    return run("exec", command, {}, true).status
  end),
})
