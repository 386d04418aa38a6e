-- Plain data (nil, booleans, numbers, strings and tables of them) as canonical text, and back.
local failure = require "pkgrun.base.failure"
local json = require "pkgrun.native.json"
local native = require "pkgrun.native.content"
local spills = require "pkgrun.native.spill"

local M = {}

local MAX_DEPTH = 64
local WRAPPING = 8 -- the levels that a record or a message may add around a recipe's value
local BATCH = 1000
local RECORDED = "a recorded value"
local FILE_MODE = tonumber("644", 8)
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

local encode

---The text so far, in parts, so that a large table is not copied for each one around it.
---@class pkgrun.PlainText
---@field [integer] string
---@field spill? pkgrun.Spill which holds the text before those

---@param out pkgrun.PlainText
local function drain(out)
  out.spill:add(table.concat(out))
  table.move({}, 1, #out, 1, out)
end

---A long list is joined in batches, so that it never needs a string for each item at once.
---@param out pkgrun.PlainText
---@param list any[]
---@param count integer
local function write_scalars(out, list, count)
  for first = 1, count, BATCH do
    local items = {}
    for i = first, math.min(first + BATCH - 1, count) do
      items[#items + 1] = ("%q,"):format(list[i])
    end
    out[#out + 1] = table.concat(items)
    if out.spill then
      drain(out)
    end
  end
end

---Only scalars go without a key, and they go last: Lua's compiler keeps up to 50 unkeyed items of every open table in
---registers, and has 255 of those.
---@param out pkgrun.PlainText
---@param value table
---@param label string
---@param depth integer
local function write_table(out, value, label, depth)
  check_table(value, label, depth)
  local unkeyed, fields, nested = 0, {}, {}
  while value[unkeyed + 1] ~= nil and SCALARS[type(value[unkeyed + 1])] do
    unkeyed = unkeyed + 1
  end
  for key, item in next, value do
    if not SCALARS[type(key)] then
      fields[#fields + 1] = "[" .. encode(key, label, depth + 1) .. "]=" .. encode(item, label, depth + 1) .. ","
    elseif not SCALARS[type(item)] then
      local start = ("[%q]="):format(key)
      fields[#fields + 1], nested[start] = start, item
    elseif math.type(key) ~= "integer" or key < 1 or key > unkeyed then
      fields[#fields + 1] = ("[%q]=%q,"):format(key, item)
    end
  end
  table.sort(fields)
  out[#out + 1] = "{"
  for _, field in ipairs(fields) do
    out[#out + 1] = field
    if nested[field] then
      write_table(out, nested[field], label, depth + 1)
      out[#out + 1] = ","
    end
  end
  write_scalars(out, value, unkeyed)
  out[#out + 1] = "}"
end

---@param value any
---@param label string
---@param depth integer
---@return string
function encode(value, label, depth)
  if SCALARS[type(value)] then
    return ("%q"):format(value)
  end
  local out = {}
  write_table(out, value, label, depth)
  return table.concat(out)
end

---Equal values give equal text.
---@param value any
---@param label? string what to call the value if it is not plain data
---@return string
function M.encode(value, label)
  return encode(value, label or RECORDED, label and 1 or 1 - WRAPPING)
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

---Keeps the text of a value in a file, behind its checksum. A long text is never in memory whole.
---@param path string
---@param value table
function M.save(path, value)
  local spill <close> = spills.new()
  local out = { spill = spill }
  write_table(out, value, RECORDED, 1 - WRAPPING)
  drain(out)
  local text = spill:content()
  local checksum = native.digests({ text }, false)[1]
  table.insert(text.pieces, 1, checksum .. "\n")
  native.save(text, path, FILE_MODE)
end

---@param sealed string
---@return table? value nil unless this is exactly what `save` wrote
function M.unseal(sealed)
  local text = sealed:sub(66)
  if sealed:sub(1, 65) == native.sha256_text(text) .. "\n" then
    return M.decode(text)
  end
end

return M
