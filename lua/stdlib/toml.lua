-- Reads TOML 1.1. Tables and arrays become Lua tables; dates and times become strings in RFC 3339 form.

local document = require "pkgrun.toml.document"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local schema = require "pkgrun.base.schema"

local M = {}

---Parses TOML text.
---
---    toml.decode("jobs = 4").jobs
---@param source string
---@return table
function M.decode(source)
  return document.parse(schema.value("toml.decode", source, "string"), "TOML text")
end

---Parses a TOML file.
---
---    toml.read("pyproject.toml").project.version
---@param file string
---@return table
function M.read(file)
  return document.parse(fs.read(schema.value("toml.read", file, "string")), file)
end

return failure.public(M)
