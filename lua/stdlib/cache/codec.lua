-- Plain data as bytes that are parsed, and never run: what comes from a cache may be anything.
local content = require "pkgrun.sys.content"
local tables = require "pkgrun.base.tables"

local M = {}

local MOST_DEPTH = 80
local CHECKSUM_LENGTH = 64
local FORMATS = { s = "<s4", i = "<i8", n = "<d" }

---@param value any
---@param parts string[]
local function write(value, parts)
  if type(value) == "table" then
    parts[#parts + 1] = "{"
    for key, item in tables.sorted(value) do
      write(key, parts)
      write(item, parts)
    end
    parts[#parts + 1] = "}"
  elseif type(value) == "boolean" then
    parts[#parts + 1] = value and "t" or "f"
  else
    local tag = type(value) == "string" and "s" or math.type(value) == "integer" and "i" or "n"
    parts[#parts + 1] = tag .. FORMATS[tag]:pack(value)
  end
end

---@param bytes string
---@param at integer
---@param depth integer
---@return any value
---@return integer after
local function read(bytes, at, depth)
  local tag = bytes:sub(at, at)
  if FORMATS[tag] then
    return FORMATS[tag]:unpack(bytes, at + 1)
  elseif tag == "t" or tag == "f" then
    return tag == "t", at + 1
  end
  assert(tag == "{" and depth < MOST_DEPTH)
  local map = {}
  at = at + 1
  while bytes:sub(at, at) ~= "}" do
    local key
    key, at = read(bytes, at, depth + 1)
    map[key], at = read(bytes, at, depth + 1)
  end
  return map, at + 1
end

---@param value table
---@return string # behind its checksum
function M.encode(value)
  local parts = {}
  write(value, parts)
  local bytes = table.concat(parts)
  return content.sha256_text(bytes) .. bytes
end

---@param sealed string
---@return table? # nil if it is damaged
function M.decode(sealed)
  local bytes = sealed:sub(CHECKSUM_LENGTH + 1)
  if content.sha256_text(bytes) ~= sealed:sub(1, CHECKSUM_LENGTH) then
    return nil
  end
  local ok, value = pcall(read, bytes, 1, 0)
  return ok and type(value) == "table" and value or nil
end

return M
