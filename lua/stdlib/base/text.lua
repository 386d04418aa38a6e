-- Strings: taking them apart, and showing them to people.
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.text"

local M = {}

local BYTE_ORDER_MARK = "\u{FEFF}"
local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

---Splits at a plain separator, keeping empty parts.
---@param text string
---@param separator string
---@return string[]
function M.split(text, separator)
  local parts, start = {}, 1
  while true do
    local first, last = text:find(separator, start, true)
    if not first or last < first then
      parts[#parts + 1] = text:sub(start)
      return parts
    end
    parts[#parts + 1] = text:sub(start, first - 1)
    start = last + 1
  end
end

---All that `gmatch` finds, for a pattern with at most one capture.
---@param text string
---@param pattern string
---@return string[]
function M.matches(text, pattern)
  local found = {}
  for item in text:gmatch(pattern) do
    found[#found + 1] = item
  end
  return found
end

---@param text string
---@return string
function M.trim(text)
  local first = text:find "%S"
  return first and text:match(".*%S", first) or ""
end

---@type fun(text: string, prefix: string): boolean
M.starts = native.starts

---@type fun(text: string, suffix: string): boolean
M.ends = native.ends

---Undoes what Windows editors add: a byte-order mark and CRLF.
---@param text string
---@return string
function M.clean(text)
  text = M.starts(text, BYTE_ORDER_MARK) and text:sub(#BYTE_ORDER_MARK + 1) or text
  -- gsub is slow over megabytes, even when it finds nothing.
  return text:find("\r\n", 1, true) and (text:gsub("\r\n", "\n")) or text
end

---The clean form of bytes that must be UTF-8 text.
---@param bytes string
---@param label string names them in the message
---@return string
function M.decode(bytes, label)
  -- UTF-16 without a byte-order mark passes for UTF-8, but for its NULs.
  local invalid = select(2, utf8.len(bytes)) or bytes:find("\0", 1, true)
  if invalid then
    local _, line_breaks = bytes:sub(1, invalid):gsub("\n", "")
    failure.raise("%s is not UTF-8 text (line %d); save it as UTF-8", label, line_breaks + 1)
  end
  return M.clean(bytes)
end

---The lines of a text, with or without a final newline.
---@param text string
---@return string[]
function M.lines(text)
  local lines = M.split(M.clean(text), "\n")
  if lines[#lines] == "" then
    lines[#lines] = nil
  end
  return lines
end

---@param bytes number
---@return string # such as "1.2 MB"
function M.size(bytes)
  if bytes < 1000 then
    return ("%.0f B"):format(bytes)
  end
  for _, unit in ipairs { "kB", "MB", "GB" } do
    bytes = bytes / 1000
    if bytes < 999.95 then
      return ("%.1f %s"):format(bytes, unit)
    end
  end
  return ("%.1f TB"):format(bytes / 1000)
end

---@param number integer
---@param noun string
---@param plural? string if it is not the noun plus "s"
---@return string # such as "2 files"
function M.count(number, noun, plural)
  return ("%d %s"):format(number, number == 1 and noun or plural or noun .. "s")
end

---One word for a POSIX shell.
---@param word string
---@return string
function M.quote(word)
  if word:find "^[%w_@%%+=:,./-]+$" then
    return word
  end
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

---@param byte string
---@return string
local function escape_byte(byte)
  return ("\\x%02x"):format(byte:byte())
end

---One line of UTF-8 that is safe to show: control characters, and high bytes of other encodings, are escaped.
---@param text string
---@return string
function M.printable(text)
  return (text:gsub(utf8.len(text) and "%c" or "[%c\128-\255]", escape_byte))
end

---For the text or an attribute of an HTML or SVG element.
---@param text string
---@return string
function M.escape_markup(text)
  return (text:gsub('[&<>"]', ENTITIES))
end

---The first characters of a text, or its first bytes if it is not UTF-8.
---@param text string
---@param count integer
---@return string
function M.head(text, count)
  local after = utf8.len(text) and (utf8.offset(text, count + 1) or #text + 1) or count + 1
  return text:sub(1, after - 1)
end

---Two columns, the first as wide as its entries up to a limit.
---@param rows string[][]
---@return string
function M.columns(rows)
  local width, lines = 0, {}
  for _, row in ipairs(rows) do
    width = #row[1] <= 26 and math.max(width, #row[1]) or width
  end
  for i, row in ipairs(rows) do
    local gap = #row[1] <= width and (" "):rep(width - #row[1]) or "\n  " .. (" "):rep(width)
    lines[i] = ("  %s%s  %s\n"):format(row[1], gap, row[2])
  end
  return table.concat(lines)
end

return M
