-- Errors for users: a message, the recipe's line and an exit status, with no traceback.
local native = require "pkgrun.native.failure"

local M = {}

---@class pkgrun.Failure
---@field message string
---@field where? string "FILE:LINE" in the recipe
---@field path? string the file that could not be read or written
---@field is_internal? boolean
---@field status integer the exit status that it asks for
---@field contents? pkgrun.WheelContents if it is no error, but the end of a step under --contents
local Failure = native.Failure

---A message may quote a name from any file, so control characters that a terminal would obey are escaped, and so is
---the "::" that makes a line a command to GitHub Actions.
---@param failure { message: string, where?: string }
---@return string
function M.describe(failure)
  local described = failure.where and failure.where .. ": " .. failure.message or failure.message
  return (described:gsub("(\n[ \t]*)::", "%1\\x3a:"):gsub("[\0-\8\11-\31\127]", function(byte)
    return ("\\x%02x"):format(byte:byte())
  end))
end

Failure.__tostring = M.describe

-- A recipe that catches one with pcall can join it to a string, as it would any other error.
function Failure.__concat(left, right)
  return tostring(left) .. tostring(right)
end

---@param message string
---@param where? string
---@param status? integer
---@return pkgrun.Failure
local function new(message, where, status)
  return setmetatable({ message = message, where = where, status = status or 1 }, Failure)
end

---The line that the recipe is at, if one is running.
---@type fun(): string?
M.where = native.where

---@param value any
---@return boolean
function M.is(value)
  return getmetatable(value) == Failure
end

---@param format string
---@param ... any
---@return any # never, so that it can end an expression: `value or failure.raise "..."`
function M.raise(format, ...)
  error(new(format:format(...), M.where()))
end

---Blames a line other than the current one.
---@param where string?
---@param format string
---@param ... any
function M.raise_at(where, format, ...)
  error(new(format:format(...), where or M.where()))
end

---Raises for a wrong call of the program.
---@param format string
---@param ... any
function M.usage(format, ...)
  error(new(format:format(...), M.where(), 2))
end

---Whether the error being handled was raised by pkgrun's own Lua code.
---@return boolean
local function raised_by_pkgrun()
  for level = 3, math.huge do
    local frame = debug.getinfo(level, "S")
    if not frame or frame.what ~= "C" then
      return not frame or frame.source:sub(1, #native.chunk_prefix) == native.chunk_prefix
    end
  end
  return true
end

---@param thrown any
---@return pkgrun.Failure
local function to_failure(thrown)
  if M.is(thrown) then
    return thrown
  end
  local message = tostring(thrown)
  if message:find "not enough memory$" then -- passed on by `load` or `require`
    return new "out of memory"
  elseif raised_by_pkgrun() then
    local fault = new(debug.traceback("internal error; please report it: " .. message, 2), M.where())
    fault.is_internal = true
    return fault
  end
  local where, rest = message:match "^([^\n]-%.lua:%d+): (.*)$"
  -- Lua shortens a long path in its own messages.
  return new(rest or message, where and not where:find "^%.%.%." and where or M.where())
end

---Like pcall, but the error is always a failure.
---@param fn function
---@param ... any
---@return boolean ok
---@return any ... the results, or the failure
function M.try(fn, ...)
  local results = table.pack(xpcall(fn, to_failure, ...))
  if not results[1] and not M.is(results[2]) then
    return false, new(results[2] == "not enough memory" and "out of memory" or tostring(results[2]))
  end
  return table.unpack(results, 1, results.n)
end

---Wraps a function so that `return fn()`, a tail call, still leaves the recipe's line on the stack.
---@generic F: function
---@param fn F
---@return F
function M.entry(fn)
  return native.entry(fn)
end

---Makes every function of a module an entry.
---@generic T: table
---@param module T
---@return T
function M.public(module)
  for name, value in next, module do
    if type(value) == "function" then
      module[name] = native.entry(value)
    end
  end
  return module
end

return M
