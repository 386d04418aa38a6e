-- Runs commands. They are argument lists: no shell sees them.
local commands = require "pkgrun.sys.command"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local host = require "pkgrun.native.host"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local process = require "pkgrun.native.process"
local program = require "pkgrun.sys.program"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

---@overload fun(command: pkgrun.Command): integer
local M = {}

local NOT_STARTED = 127 -- before glibc 2.24, this status is all that tells of a program that could not be started
local SHEBANG_BYTES = 256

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
    if value then
      environment[#environment + 1] = name .. "=" .. tostring(value)
    end
  end
  return environment
end

---@param command pkgrun.Command
---@return string?
local function find_executable(command)
  return program.find(command[1] --[[@as string]], command.env and command.env.PATH --[[@as string?]], command.cwd)
end

---@param command pkgrun.Command
---@return string
local function executable_of(command)
  local name = command[1] --[[@as string]]
  local directory = command.cwd and file.stat(command.cwd)
  if command.cwd and not directory then
    failure.raise("cannot run %s: the directory %s does not exist", name, command.cwd)
  elseif directory and directory.kind ~= "directory" then
    failure.raise("cannot run %s: its cwd, %s, is not a directory", name, command.cwd)
  end
  local executable = find_executable(command)
  if executable then
    return executable
  elseif name:find "/" and file.stat(path.join(command.cwd or ".", name)) then
    failure.raise("cannot run %s: it is not an executable file; use chmod +x, or name its interpreter", name)
  elseif name:find "^[^/ ]+ " then
    failure.raise("cannot run %s: no such program; make each argument an item of the list, or use sh", name)
  end
  return failure.raise("cannot run %s: no such program; install it, or correct the name or PATH", name)
end

---For these the system says "No such file or directory" or "Exec format error", of a script that is plainly there.
---@param executable string
---@return string?
local function script_fault(executable)
  local script <close> = io.open(executable, "rb")
  local head = script and script:read(SHEBANG_BYTES) or ""
  local interpreter = head:match "^#![ \t]*([^ \t\n\0]+)"
  if not interpreter then
    return head:find "^[^\0]+$" and "it does not start with a #! line; add one, or name its interpreter" or nil
  elseif text.ends(interpreter, "\r") then
    return "its #! line ends in CRLF; save it with LF line endings"
  end
  return not file.stat(interpreter) and ("its interpreter, %s, does not exist"):format(interpreter) or nil
end

---@param command pkgrun.Command
---@param executable? string
local function refuse_faulty_script(command, executable)
  local fault = executable and script_fault(executable)
  if fault then
    failure.raise("cannot run %s: %s", command[1], fault)
  end
end

---@param command pkgrun.Command
---@param capture { capture_output?: boolean, capture_errors?: boolean }
---@param traced? boolean
---@return table # a native process
local function start(command, capture, traced)
  local executable = executable_of(command)
  if traced then
    trace.command(executable, command)
  end
  log.write("command", "$ " .. commands.show(command))
  local settings = tables.merge(capture, { cwd = command.cwd })
  local started, running = failure.try(process.start, executable, command, environment_of(command), settings)
  if not started then
    refuse_faulty_script(command, executable)
    error(running)
  end
  return running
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
    if outcome.status == NOT_STARTED then
      refuse_faulty_script(command, find_executable(command))
    end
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
---@return { pid: integer, wait: (fun(): pkgrun.Outcome), ends_within: fun(seconds: number): boolean }
function M.start(command)
  command = schema.check("exec.start", command, commands.FIELDS)
  local running = start(command, { capture_output = true, capture_errors = true })
  return {
    pid = running:pid(),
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
