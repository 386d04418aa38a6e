-- Checks what recipes pass in. One declaration gives both the check and its message.
--
--   schema.check("w:add", spec, { ["..."] = "strings!", into = "string", level = { "debug", "all" } })
--
-- A type is a name from TYPES, several joined by "|", or a list of the allowed values. A final "!" makes a field
-- required. The key "..." stands for the table's list part.
local failure = require "pkgrun.base.failure"
local json = require "pkgrun.native.json"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@alias pkgrun.Type string|any[]
---@alias pkgrun.Schema table<string, pkgrun.Type>

local MOST_NESTING = 32

---@param value any
---@return string
local function show(value)
  if type(value) == "string" then
    return ('"%s"'):format(text.printable(text.head(value, 60)))
  elseif value == json.null then
    return "null"
  elseif type(value) == "table" or type(value) == "function" or type(value) == "userdata" then
    return "a " .. type(value)
  end
  return tostring(value)
end

---The list part of a table. `#` would hide a nil in the middle, and all that follows it.
---@param label string
---@param source table
---@return any[]
local function items_of(label, source)
  local last = 0
  for key in next, source do
    last = math.type(key) == "integer" and math.max(last, key) or last
  end
  for i = 1, last do
    if source[i] == nil then
      failure.raise("%s: item %d is nil; use false to leave an item out", label, i)
    end
  end
  return table.move(source, 1, last, 1, {})
end

---@param label string
---@param value any
---@param flat string[]
---@param depth integer
---@return string[]
local function flatten(label, value, flat, depth)
  if type(value) == "string" or type(value) == "number" then
    flat[#flat + 1] = tostring(value)
  elseif type(value) == "table" and not getmetatable(value) and depth < MOST_NESTING then
    for key in next, value do
      if math.type(key) ~= "integer" then
        failure.raise("%s must be a list, but has the key %s", label, show(key))
      end
    end
    for _, item in ipairs(items_of(label, value)) do
      flatten(label, item, flat, depth + 1)
    end
  elseif value ~= false then
    failure.raise("%s must hold strings, not %s", label, show(value))
  end
  return flat
end

---@param name string
---@return fun(value: any): any
local function plain(name)
  return function(value)
    if type(value) == name then
      return value
    end
  end
end

---A list such as `{ "CC=gcc" }` would otherwise set the name 1.
---@param value any
---@param label string
---@return table?
local function named(value, label)
  if type(value) ~= "table" then
    return nil
  end
  for key, item in tables.sorted(value) do
    if type(key) ~= "string" then
      failure.raise("%s must be written as { NAME = value }, but has the item %s", label, show(item))
    end
  end
  return value
end

---@param value any
---@param label string
---@return table?
local function variables(value, label)
  local checked = named(value, label)
  for name, item in tables.sorted(checked or {}) do
    M.value(("%s: %s"):format(label, name), item, "string|number|boolean")
  end
  return checked
end

---For each type, its name in messages and a function that gives the value in normal form, or nil.
---@type table<string, { [1]: string, [2]: fun(value: any, label: string): any }>
local TYPES = {
  string = { "a string", plain "string" },
  boolean = { "true or false", plain "boolean" },
  number = { "a number", plain "number" },
  table = { "a table", plain "table" },
  named = { "a table", named },
  variables = { "a table", variables },
  ["function"] = { "a function", plain "function" },
  any = { "a value", function(value)
    return value
  end },
  integer = { "a whole number", function(value)
    return type(value) == "number" and math.tointeger(value) or nil
  end },
  strings = { "a string or a list of strings", function(value, label)
    return (type(value) == "string" or type(value) == "table") and flatten(label, value, {}, 0) or nil
  end },
  map = { "a table from names to strings", function(value)
    if type(value) ~= "table" then
      return nil
    end
    for key, item in next, value do
      if type(key) ~= "string" or type(item) ~= "string" then
        return nil
      end
    end
    return value
  end },
}

---@param label string
---@param value any
---@param allowed any[]
---@return any
local function check_choice(label, value, allowed)
  if not tables.contains(allowed, value) then
    local hint = suggest.hint(tostring(value), tables.map(allowed, tostring))
    failure.raise("%s must be one of %s, not %s%s", label, table.concat(tables.map(allowed, show), ", "),
      show(value), hint)
  end
  return value
end

---Checks one value, which must be present, and returns it in normal form.
---@param label string how messages name the value
---@param value any
---@param expected pkgrun.Type
---@return any
function M.value(label, value, expected)
  if type(expected) == "table" then
    return check_choice(label, value, expected)
  end
  local wanted = {}
  for name in expected:gmatch "%a+" do
    local checked = TYPES[name][2](value, label)
    if checked ~= nil then
      return checked
    end
    wanted[#wanted + 1] = TYPES[name][1]
  end
  failure.raise("%s must be %s, not %s", label, table.concat(wanted, " or "), show(value))
end

---`false` stands for an absent field, so that `field = condition and value` works.
---@param value any
---@param expected pkgrun.Type
---@return boolean
local function is_absent(value, expected)
  if value ~= false then
    return value == nil
  elseif type(expected) == "table" then
    return not tables.contains(expected, false)
  end
  return not (expected:find "boolean" or expected:find "any")
end

---@param label string
---@param key any
---@param fields pkgrun.Schema
local function refuse_key(label, key, fields)
  local names = tables.filter(tables.keys(fields), function(name)
    return name ~= "..."
  end)
  local hint = suggest.hint(tostring(key), names, "the fields are " .. table.concat(names, ", "))
  local problem = type(key) == "string" and "unknown field " .. show(key) or "a value has no field name"
  failure.raise("%s: %s%s", label, problem, hint)
end

---@param label string
---@param source table
---@param expected pkgrun.Type
---@return any[]
local function check_items(label, source, expected)
  local items = items_of(label, source)
  if type(expected) == "string" and expected:find "^strings!?$" then
    return flatten(label, items, {}, 0)
  end
  local checked = {}
  for i, item in ipairs(items) do
    if item then
      checked[#checked + 1] = M.value(("%s: item %d"):format(label, i), item, expected)
    end
  end
  return checked
end

---Checks a table and returns a copy in normal form. Where there is a list part, a lone string stands for it.
---@param label string the call, for messages
---@param source any
---@param fields pkgrun.Schema
---@return any
function M.check(label, source, fields)
  local list = fields["..."]
  if source == nil or list and type(source) == "string" then
    source = { source }
  end
  if math.type(source) == "integer" then
    failure.raise("%s: expected a table, not %d; if that is the count from gsub, put the gsub in parentheses", label,
      source)
  end
  M.value(label .. ": the argument", source, "table")
  for _, key in ipairs(tables.keys(source)) do
    if not (fields[key] or list and math.type(key) == "integer") then
      refuse_key(label, key, fields)
    end
  end
  local checked = list and check_items(label, source, list) or {}
  for key, expected in tables.sorted(fields) do
    local required = type(expected) == "string" and text.ends(expected, "!")
    if key == "..." then
      if required and #checked == 0 then
        failure.raise("%s: the list is empty", label)
      end
    elseif not is_absent(source[key], expected) then
      checked[key] = M.value(("%s: %s"):format(label, key), source[key], expected)
    elseif required then
      failure.raise('%s: the field "%s" is missing', label, key)
    end
  end
  return checked
end

---The arguments of several calls, less those that are false. One may stand alone: a string, or a table with keys.
---@param label string
---@param value? string|table
---@return (string|table)[]
function M.calls(label, value)
  local keys = type(value) == "table" and tables.keys(value) or {}
  return M.check(label, type(keys[#keys]) == "string" and { value } or value, { ["..."] = "string|table" })
end

---Lua drops spare arguments, so `w:add("a", { into = "b" })` would quietly do something else. This refuses them.
---@generic F: function
---@param label string
---@param fn F
---@return F
function M.without_spare_arguments(label, fn)
  local first_spare = debug.getinfo(fn, "u").nparams + 1
  return function(...)
    local spare = select("#", ...) >= first_spare and select(first_spare, ...)
    -- A number is let through, since gsub returns one after its text.
    if spare and type(spare) ~= "number" then
      failure.raise('%s has one argument too many, %s: several patterns, and their fields, go in one table, as in '
        .. '{ "a", "b", optional = true }', label, show(spare))
    end
    return fn(...)
  end
end

return M
