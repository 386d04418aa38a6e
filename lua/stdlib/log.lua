-- Messages, on standard error.
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local terminal = require "pkgrun.output.terminal"

local M = {}

---@alias pkgrun.LogLevel "warn"|"info"|"debug"|"command"

local LEAST_VERBOSITY = { warn = 0, info = 1, debug = 2, command = 2 }

---@param level pkgrun.LogLevel
---@return boolean
---@internal
function M.is_shown(level)
  return terminal.verbosity >= LEAST_VERBOSITY[level]
end

---@param level pkgrun.LogLevel
---@param message string
---@internal
function M.write(level, message)
  local send = context.get().send
  if send then
    send { kind = "log", level = level, text = message }
  elseif M.is_shown(level) then
    terminal.write(message .. "\n")
  end
end

---@param format any
---@param ... any
---@return string
local function compose(format, ...)
  if select("#", ...) == 0 then
    return tostring(format)
  end
  local ok, message = pcall(string.format, format, ...)
  if not ok then
    failure.raise("log: with several arguments the first is a format, and this one gives: %s", message)
  end
  return message
end

---With one argument, the text is printed as it is. With more, the first is a format.
---@param format string
---@param ... any
function M.info(format, ...)
  M.write("info", compose(format, ...))
end

---Shown even with -q.
---@param format string
---@param ... any
function M.warn(format, ...)
  M.write("warn", "warning: " .. failure.describe { message = compose(format, ...) })
end

---Shown only with -v, but always kept in the step's log.
---@param format string
---@param ... any
function M.debug(format, ...)
  M.write("debug", compose(format, ...))
end

return failure.public(M)
