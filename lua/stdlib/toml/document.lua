-- The structure of a TOML document: keys, tables and arrays, and the rules against defining one twice.

local Cursor = require "pkgrun.toml.cursor"
local scalar = require "pkgrun.toml.scalar"
local text = require "pkgrun.base.text"

local M = {}

local MAX_DEPTH = 200

---How each table came to be decides what may add to it later. Inline tables and arrays have no origin: nothing may.
---@alias pkgrun.TomlOrigin "implicit"|"header"|"dotted"|"array of tables"

---@class pkgrun.TomlParser
---@field cursor pkgrun.TomlCursor
---@field origins table<table, pkgrun.TomlOrigin>

---Skips white space, line breaks and comments.
---@param cursor pkgrun.TomlCursor
local function skip_blank(cursor)
  repeat
    cursor:take "^[ \t\n]*"
  until not cursor:take "^#[^\n]*"
end

---@param cursor pkgrun.TomlCursor
---@param depth integer
local function check_depth(cursor, depth)
  if depth > MAX_DEPTH then
    cursor:fail("tables and arrays are nested more than %d deep", MAX_DEPTH)
  end
end

---@param cursor pkgrun.TomlCursor
---@return string[]
local function read_key(cursor)
  local parts = {}
  repeat
    cursor:take "^[ \t]*"
    parts[#parts + 1] = cursor:take "^[A-Za-z0-9_-]+" or scalar.quoted(cursor) or cursor:expected "a key"
    check_depth(cursor, #parts)
    cursor:take "^[ \t]*"
  until not cursor:take "^%."
  return parts
end

---@param parser pkgrun.TomlParser
---@param key string[]
---@param count integer How many of its parts name what is already there.
local function refuse_redefinition(parser, key, count)
  parser.cursor:fail('"%s" is already defined', text.printable(table.concat(key, ".", 1, count)))
end

---The value under a name, which becomes an empty table of this origin if there is none.
---@param parser pkgrun.TomlParser
---@param parent table
---@param name string
---@param origin pkgrun.TomlOrigin
---@return any child
---@return pkgrun.TomlOrigin?
local function child_of(parser, parent, name, origin)
  if parent[name] == nil then
    parent[name] = {}
    parser.origins[parent[name]] = origin
  end
  return parent[name], parser.origins[parent[name]]
end

local read_value

---Reads `key = value` into a table.
---@param parser pkgrun.TomlParser
---@param target table
---@param depth integer
local function read_pair(parser, target, depth)
  local key = read_key(parser.cursor)
  if not parser.cursor:take "^=[ \t]*" then
    parser.cursor:expected '"=" after the key'
  end
  for index = 1, #key - 1 do
    local child, origin = child_of(parser, target, key[index], "dotted")
    if origin ~= "dotted" and origin ~= "implicit" then
      refuse_redefinition(parser, key, index)
    end
    target, parser.origins[child] = child, "dotted"
  end
  if target[key[#key]] ~= nil then
    refuse_redefinition(parser, key, #key)
  end
  target[key[#key]] = read_value(parser, depth + #key)
end

---@param parser pkgrun.TomlParser
---@param target table
---@param depth integer
local function read_element(parser, target, depth)
  target[#target + 1] = read_value(parser, depth + 1)
end

---@param parser pkgrun.TomlParser
---@param depth integer
---@return any
function read_value(parser, depth)
  local cursor = parser.cursor
  local opening = cursor:take "^[[{]"
  if not opening then
    return scalar.read(cursor)
  end
  check_depth(cursor, depth)
  local result, closing, read_item = {}, opening == "[" and "]" or "}", opening == "[" and read_element or read_pair
  repeat
    skip_blank(cursor)
    if cursor:take("^%" .. closing) then
      return result
    end
    read_item(parser, result, depth)
    skip_blank(cursor)
  until not cursor:take "^,"
  if not cursor:take("^%" .. closing) then
    cursor:expected(('"," or "%s"'):format(closing))
  end
  return result
end

---Reads the rest of `[a.b]` or `[[a.b]]`, and returns the table that the following keys go into.
---@param parser pkgrun.TomlParser
---@param parent table
---@param is_array boolean
---@return table
local function read_header(parser, parent, is_array)
  local key = read_key(parser.cursor)
  if not parser.cursor:take(is_array and "^%]%]" or "^%]") then
    parser.cursor:expected(is_array and '"]]"' or '"]"')
  end
  for index = 1, #key - 1 do
    local child, origin = child_of(parser, parent, key[index], "implicit")
    if not origin then
      refuse_redefinition(parser, key, index)
    end
    parent = origin == "array of tables" and child[#child] or child
  end
  local wanted = is_array and "array of tables" or "implicit"
  local target, origin = child_of(parser, parent, key[#key], wanted)
  if origin ~= wanted then
    refuse_redefinition(parser, key, #key)
  elseif is_array then
    target[#target + 1] = {}
    target = target[#target]
  end
  parser.origins[target] = "header"
  return target
end

---Control characters are illegal everywhere, so one search finds them all.
---@param cursor pkgrun.TomlCursor
local function check_characters(cursor)
  local position = cursor.source:find "[\0-\8\11-\31\127]"
  if position then
    cursor.position = position
    cursor:fail("TOML does not allow the control character 0x%02X", cursor.source:byte(position))
  end
end

---@param source string
---@param label string Names the text in messages.
---@return table
function M.parse(source, label)
  local cursor = Cursor.new(text.decode(source, label), label)
  local parser, root = { cursor = cursor, origins = {} }, {}
  local section = root
  check_characters(cursor)
  skip_blank(cursor)
  while not cursor:at_end() do
    local brackets = cursor:take "^%[%[?"
    if brackets then
      section = read_header(parser, root, #brackets == 2)
    else
      read_pair(parser, section, 0)
    end
    cursor:take "^[ \t]*"
    if not (cursor:take "^#[^\n]*" or cursor:take "^\n" or cursor:at_end()) then
      cursor:expected "the end of the line"
    end
    skip_blank(cursor)
  end
  return root
end

return M
