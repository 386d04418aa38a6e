-- Reading and writing JSON.
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local native = require "pkgrun.native.json"
local schema = require "pkgrun.base.schema"
local text = require "pkgrun.base.text"

local M = {}

---Stands for `null`, which a Lua table cannot hold.
---@type lightuserdata
M.null = native.null

---Marks a table as an object. Without this, an empty table is written as `[]`.
---@param fields? table
---@return table
function M.object(fields)
  return setmetatable(schema.value("json.object: the argument", fields or {}, "table"), native.Object)
end

---Keys are sorted, so the same data gives the same text.
---@param value any
---@param options? { indent?: integer }
---@return string
function M.encode(value, options)
  return native.encode(value, schema.check("json.encode", options, { indent = "integer" }).indent)
end

---@param source string
---@param name? string what messages call the text
---@return any
function M.decode(source, name)
  name = schema.value("json.decode: the name", name or "JSON", "string")
  return native.decode(text.decode(schema.value("json.decode: the text", source, "string"), name), name)
end

---@param path string
---@return any
function M.read(path)
  return M.decode(fs.read(path), path)
end

---@param path string
---@param value any
function M.write(path, value)
  fs.write(path, native.encode(value, 2) .. "\n")
end

return failure.public(M)
