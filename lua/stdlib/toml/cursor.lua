-- A position in TOML text, and the errors that point at it.

local failure = require "pkgrun.base.failure"
local text = require "pkgrun.base.text"

---@class pkgrun.TomlCursor
---@field source string
---@field position integer
---@field label string
local Cursor = {}
Cursor.__index = Cursor

---@param source string
---@param label string Names the text in messages.
---@return pkgrun.TomlCursor
function Cursor.new(source, label)
  return setmetatable({ source = source, position = 1, label = label }, Cursor)
end

---Moves past a pattern that starts with "^" and has no captures, if it matches here.
---@param pattern string
---@return string? matched
function Cursor:take(pattern)
  local matched = self.source:match(pattern, self.position)
  self.position = self.position + (matched and #matched or 0)
  return matched
end

---@return boolean
function Cursor:at_end()
  return self.position > #self.source
end

---@param format string
---@param ... any
function Cursor:fail(format, ...)
  local _, line_breaks = self.source:sub(1, self.position - 1):gsub("\n", "")
  failure.raise("%s:%d: " .. format, self.label, line_breaks + 1, ...)
end

---@param what string
function Cursor:expected(what)
  local rest = self.source:match("^[^\n]*", self.position)
  local excerpt = text.head(rest, 30)
  local found = text.starts(rest, "\u{A0}") and "a no-break space"
    or excerpt ~= "" and "`" .. text.printable(excerpt) .. "`"
  self:fail("expected %s, found %s", what, found or (self:at_end() and "the end of the file" or "the end of the line"))
end

return Cursor
