-- TOML's strings, numbers, booleans, dates and times.

local M = {}

local ESCAPES = { b = "\b", t = "\t", n = "\n", f = "\f", r = "\r", e = "\27", ['"'] = '"', ["\\"] = "\\" }
local HEX_ESCAPE_DIGITS = { x = 2, u = 4, U = 8 }
local WORDS = {
  ["true"] = true, ["false"] = false,
  inf = math.huge, ["+inf"] = math.huge, ["-inf"] = -math.huge,
  nan = 0 / 0, ["+nan"] = 0 / 0, ["-nan"] = 0 / 0,
}
local BASES = { ["0x"] = 16, ["0o"] = 8, ["0b"] = 2 }
local DIGITS = { [16] = "%x", [8] = "[0-7]", [2] = "[01]" }
local DAYS_IN_MONTH = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 }

---Reads what follows a backslash.
---@param cursor pkgrun.TomlCursor
---@param multiline boolean
---@return string
local function escape(cursor, multiline)
  if multiline and cursor:take "^[ \t]*\n[ \t\n]*" then
    return ""
  end
  local letter = cursor:take "^[^\n]"
  local count = HEX_ESCAPE_DIGITS[letter]
  local digits = count and cursor:take("^" .. ("%x"):rep(count))
  local code = digits and tonumber(digits, 16)
  if code and (code < 0xD800 or (code > 0xDFFF and code <= 0x10FFFF)) then
    return utf8.char(code)
  end
  return ESCAPES[letter] or cursor:fail "invalid escape: double the backslash, or put the string in 'single quotes'"
end

---Reads up to and including the closing delimiter.
---@param cursor pkgrun.TomlCursor
---@param delimiter string One or three quotes.
---@return string
local function string_body(cursor, delimiter)
  local quote, multiline, start, parts = delimiter:sub(1, 1), #delimiter == 3, cursor.position, {}
  local ordinary = "^[^" .. quote .. (quote == '"' and "\\" or "") .. (multiline and "" or "\n") .. "]*"
  local closing = "^" .. quote .. (multiline and (quote .. "?"):rep(4) or "")
  while true do
    parts[#parts + 1] = cursor:take(ordinary)
    local quotes = cursor:take(closing)
    if quotes and #quotes >= #delimiter then
      return table.concat(parts) .. quotes:sub(#delimiter + 1)
    elseif not quotes and not cursor:take "^\\" then
      cursor.position = start
      cursor:fail("this string has no closing %s", delimiter)
    end
    parts[#parts + 1] = quotes or escape(cursor, multiline)
  end
end

---Reads a string on one line, if one starts here.
---@param cursor pkgrun.TomlCursor
---@return string?
function M.quoted(cursor)
  local quote = cursor:take "^[\"']"
  return quote and string_body(cursor, quote)
end

---The digits of a run in which each underscore stands between two of them, or nil.
---@param run string
---@param digit string A pattern for one digit.
---@return string?
local function digits_of(run, digit)
  local digits = run:gsub("_", "")
  return digits:find("^" .. digit .. "+$") and not ("_" .. run .. "_"):find "__" and digits or nil
end

---@param token string
---@return integer?
local function prefixed_integer(token)
  local base = BASES[token:sub(1, 2)]
  local digits, value = digits_of(token:sub(3), DIGITS[base]), 0
  for character in (digits or ""):gmatch "." do
    local next_digit = tonumber(character, base)
    if value > (math.maxinteger - next_digit) // base then
      return nil
    end
    value = value * base + next_digit
  end
  return digits and value
end

---@param token string
---@return number?
local function decimal(token)
  local whole, point, fraction, mark, exponent = token:match "^[+-]?([^.eE]*)(%.?)([^eE]*)([eE]?[+-]?)(.*)"
  local valid = digits_of(whole, "%d")
    and not whole:find "^0."
    and (point == "" or digits_of(fraction, "%d"))
    and (mark == "" or digits_of(exponent, "%d"))
  local value = valid and tonumber((token:gsub("_", "")))
  -- Lua reads an integer that is too large as a float, but TOML wants it refused.
  return value and (point .. mark ~= "" or math.type(value) == "integer") and value or nil
end

---@param cursor pkgrun.TomlCursor
---@return string?
local function time(cursor)
  local minutes = cursor:take "^%d%d:%d%d"
  if not minutes then
    return nil
  end
  local seconds = cursor:take "^:%d%d%.%d+" or cursor:take "^:%d%d" or ":00"
  if minutes:sub(1, 2) > "23" or minutes:sub(4) > "59" or seconds:sub(2, 3) > "60" then
    cursor:fail("%s%s is not a time of day", minutes, seconds)
  end
  return minutes .. seconds
end

---@param cursor pkgrun.TomlCursor
---@return string
local function offset(cursor)
  local zone = cursor:take "^[Zz]" or cursor:take "^[+-]%d%d:%d%d" or ""
  if zone:sub(2, 3) > "23" or zone:sub(5) > "59" then
    cursor:fail("%s is not an offset from UTC", zone)
  end
  return zone:upper()
end

---@param cursor pkgrun.TomlCursor
---@return string?
local function date(cursor)
  local written = cursor:take "^%d%d%d%d%-%d%d%-%d%d"
  if not written then
    return nil
  end
  local year, month, day = tonumber(written:sub(1, 4)), tonumber(written:sub(6, 7)), tonumber(written:sub(9))
  local is_leap = year % 4 == 0 and (year % 100 ~= 0 or year % 400 == 0)
  if day < 1 or day > (month == 2 and is_leap and 29 or DAYS_IN_MONTH[month] or 0) then
    cursor:fail("%s is not a date", written)
  end
  if not cursor:take "^[Tt ]%f[%d]" then
    return written
  end
  return written .. "T" .. (time(cursor) or cursor:expected "a time such as 07:32:00") .. offset(cursor)
end

---@param cursor pkgrun.TomlCursor
---@return number|boolean
local function bare(cursor)
  local start = cursor.position
  local token = cursor:take "^[%w_.+-]*" --[[@as string]]
  if WORDS[token] ~= nil then
    return WORDS[token]
  end
  local value = (BASES[token:sub(1, 2)] and prefixed_integer or decimal)(token)
  if not value then
    cursor.position = start
    cursor:expected "a value: a number that fits 64 bits, a date, true, false, or text in quotes"
  end
  return value --[[@as number]]
end

---Reads any value but an array or a table.
---@param cursor pkgrun.TomlCursor
---@return string|number|boolean
function M.read(cursor)
  local delimiter = cursor:take '^"""' or cursor:take "^'''"
  if delimiter then
    cursor:take "^\n"
    return string_body(cursor, delimiter)
  end
  return M.quoted(cursor) or date(cursor) or time(cursor) or bare(cursor)
end

return M
