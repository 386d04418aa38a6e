-- Runs commands. They are argument lists: no shell sees them.
local commands = require "pkgrun.command"
local failure = require "pkgrun.failure"
local file = require "pkgrun.native.file"
local host = require "pkgrun.native.host"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local process = require "pkgrun.native.process"
local program = require "pkgrun.program"
local schema = require "pkgrun.schema"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"
local trace = require "pkgrun.trace"

---@overload fun(command: pkgrun.Command): integer
local M = {}

---@class pkgrun.Outcome
---@field status integer
---@field signal? integer
---@field timed_out boolean
---@field stdout? string
---@field stderr? string

---@param command pkgrun.Command
---@return string[]? # nil for pkgrun's own
local function environment_of(command)
  if not command.env then
    return nil
  end
  local environment = {}
  for name, value in tables.sorted(tables.merge(host.environment(), command.env)) do
    environment[#environment + 1] = value and name .. "=" .. tostring(value) or nil
  end
  return environment
end

---@param command pkgrun.Command
---@param capture { capture_output?: boolean, capture_errors?: boolean }
---@param traced? boolean
---@return { wait: (fun(self, timeout?: number): pkgrun.Outcome), ends_within: fun(self, seconds: number): boolean }
local function start(command, capture, traced)
  if command.cwd and not file.stat(command.cwd) then
    failure.raise("cannot run %s: the directory %s does not exist", command[1], command.cwd)
  end
  local name = command[1] --[[@as string]]
  local executable = program.find(name, command.env and command.env.PATH --[[@as string?]], command.cwd)
  if not executable and name:find "/" and file.stat(path.join(command.cwd or ".", name)) then
    failure.raise("cannot run %s: it is not an executable file; use chmod +x, or name its interpreter", name)
  elseif not executable then
    failure.raise("cannot run %s: no such program; install it, or correct the name or PATH", name)
  elseif traced then
    trace.command(executable, command)
  end
  log.write("command", "$ " .. commands.show(command))
  return process.start(executable, command, environment_of(command), tables.merge(capture, { cwd = command.cwd }))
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
    local _, problem = pcall(failure.raise, "%s %s\n  in %s\n  $ %s%s", command[1], describe_end(command, outcome),
      text.quote(file.cwd()), commands.show(command), errors ~= "" and "\n" .. errors or "")
    problem.from_command = not outcome.stderr -- the report adds the end of what the step printed
    error(problem)
  end
  return outcome
end

---@param call string
---@param command any
---@param capture table
---@param traced? boolean
---@return pkgrun.Outcome
local function run(call, command, capture, traced)
  command = schema.check(call, command, commands.FIELDS)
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
---@return integer? status with `check = false`
function M.output(command)
  local outcome = run("exec.output", command, { capture_output = true }, true)
  local output = outcome.stdout:gsub("\r?\n$", "")
  if type(command) == "table" and command.check == false then
    return output, outcome.status
  end
  return output -- alone, so that it can be the last argument of a call
end

---A question whose answer the caller traces by itself, so the step stays skippable. Both outputs are captured.
---@param command pkgrun.Command
---@return pkgrun.Outcome
function M.query(command)
  return run("exec.query", command, { capture_output = true, capture_errors = true })
end

---Starts a query in the background.
---@param command pkgrun.Command
---@return { wait: (fun(): pkgrun.Outcome), ends_within: fun(seconds: number): boolean }
function M.start(command)
  command = schema.check("exec.start", command, commands.FIELDS)
  local running = start(command, { capture_output = true, capture_errors = true })
  return {
    ends_within = function(seconds)
      return running:ends_within(seconds)
    end,
    wait = function()
      return checked(command, running:wait(command.timeout))
    end,
  }
end

return setmetatable(failure.public(M --[[@as table]]), {
  __call = failure.entry(function(_, command)
    return run("exec", command, {}, true).status
  end),
})
