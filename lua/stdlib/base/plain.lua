-- Plain data (nil, booleans, numbers, strings and tables of them) as canonical text, and back.
local failure = require "pkgrun.base.failure"
local json = require "pkgrun.native.json"
local native = require "pkgrun.native.content"

local M = {}

local MAX_DEPTH = 64
local WRAPPING = 8 -- the levels that a record or a message may add around a recipe's value
local SCALARS = { ["nil"] = true, boolean = true, number = true, string = true }

---@param value any not a scalar
---@param label string
---@param depth integer
local function check_table(value, label, depth)
  local metatable = getmetatable(value)
  if type(value) ~= "table" or (metatable and metatable.__index) then
    local what = type(value) == "table" and "an object with methods" or "a " .. type(value)
    if value == json.null then
      what = "null"
    end
    failure.raise("%s must be plain data (strings, numbers, booleans and tables), but holds %s", label, what)
  elseif depth > MAX_DEPTH then
    failure.raise("%s contains itself, or is nested more than %d deep", label, MAX_DEPTH)
  end
end

---Only scalars go without a key, and they go last: Lua's compiler keeps up to 50 unkeyed items of every open table in
---registers, and has 255 of those.
---@param value any
---@param label string
---@param depth integer
---@return string
local function encode(value, label, depth)
  if SCALARS[type(value)] then
    return ("%q"):format(value)
  end
  check_table(value, label, depth)
  local items, fields = {}, {}
  for i, item in ipairs(value) do
    if not SCALARS[type(item)] then
      break
    end
    items[i] = ("%q,"):format(item)
  end
  for key, item in next, value do
    if not items[key] then
      fields[#fields + 1] = SCALARS[type(key)] and SCALARS[type(item)] and ("[%q]=%q,"):format(key, item)
        or "[" .. encode(key, label, depth + 1) .. "]=" .. encode(item, label, depth + 1) .. ","
    end
  end
  table.sort(fields)
  return "{" .. table.concat(fields) .. table.concat(items) .. "}"
end

---Equal values give equal text.
---@param value any
---@param label? string what to call the value if it is not plain data
---@return string
function M.encode(value, label)
  return encode(value, label or "a recorded value", label and 1 or 1 - WRAPPING)
end

---Only for text that `encode` wrote: see `unseal` for text that may have been damaged.
---@param text string
---@return any
function M.decode(text)
  return assert(load("return " .. text, "=data", "t", {}))()
end

---@param value any
---@return string hex
function M.digest(value)
  return native.sha256_text(M.encode(value))
end

---@param value any
---@param found string[]
---@return string[] found
local function add_strings(value, found)
  if type(value) == "string" then
    found[#found + 1] = value
  elseif type(value) == "table" then
    for key, item in next, value do
      add_strings(item, add_strings(key, found))
    end
  end
  return found
end

---@param value any
---@return string[] # all that it holds, as keys too, in no order
function M.strings(value)
  return add_strings(value, {})
end

---The text of a value behind its checksum, for keeping in a file.
---@param value table
---@return string
function M.seal(value)
  local text = M.encode(value)
  return native.sha256_text(text) .. "\n" .. text
end

---@param sealed string
---@return table? value nil unless this is exactly what `seal` gave
function M.unseal(sealed)
  local text = sealed:sub(66)
  if sealed:sub(1, 65) == native.sha256_text(text) .. "\n" then
    return M.decode(text)
  end
end

return M
