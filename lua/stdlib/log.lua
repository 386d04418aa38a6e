-- Messages, on standard error.
local failure = require "pkgrun.failure"

local M = {}

---0 with -q, 2 with -v.
M.verbosity = 1

---@param prefix string
---@param format any
---@param ... any
local function write(prefix, format, ...)
  local message = select("#", ...) > 0 and format:format(...) or tostring(format)
  io.stderr:write(prefix .. message .. "\n")
end

---With one argument, the text is printed as it is. With more, the first is a format.
---@param format string
---@param ... any
function M.info(format, ...)
  if M.verbosity >= 1 then
    write("", format, ...)
  end
end

---@param format string
---@param ... any
function M.warn(format, ...)
  write("warning: ", format, ...)
end

---Shown only with -v.
---@param format string
---@param ... any
function M.debug(format, ...)
  if M.verbosity >= 2 then
    write("", format, ...)
  end
end

return failure.public(M)
