-- The digest of a Lua function's compiled code, without what a comment or a reformat would change.
--
-- Even a stripped dump holds each function's first and last line, and the registers in which its parent keeps
-- its upvalues. This reads the dump (see ldump.c in Lua 5.4) and leaves those out. Source text would be no
-- substitute, because `<const>` values from outside the function are folded into its code.
local native = require "pkgrun.native.content"

local M = {}

local HEADER_SIZE = 32 -- with the count of upvalues that follows the header
local INSTRUCTION_SIZE, UPVALUE_SIZE, NUMBER_SIZE = 4, 3, 8
local CONSTANT_TYPES = { [3] = "number", [4] = "string" } -- the low four bits of the tag

---@param dump string
---@param at integer
---@return integer size
---@return integer after
local function read_size(dump, at)
  local size = 0
  repeat
    local byte = dump:byte(at)
    size, at = size << 7 | byte & 0x7f, at + 1
  until byte >= 0x80
  return size, at
end

---@param dump string
---@param at integer
---@param item_size integer
---@return integer after
local function skip_array(dump, at, item_size)
  local count, first = read_size(dump, at)
  return first + count * item_size
end

---@param dump string
---@param at integer
---@return integer after
local function skip_constants(dump, at)
  local count
  count, at = read_size(dump, at)
  for _ = 1, count do
    local kind = CONSTANT_TYPES[dump:byte(at) & 0x0f]
    at = at + 1
    if kind == "number" then
      at = at + NUMBER_SIZE
    elseif kind == "string" then
      at = skip_array(dump, at, 1) - 1 -- the size counts a terminator that is not stored
    end
  end
  return at
end

---@param dump string
---@param at integer
---@param kept string[]
---@param is_nested boolean
---@return integer after
local function read_function(dump, at, kept, is_nested)
  for _ = 1, 3 do -- the source's name, which is empty, and the two lines
    at = skip_array(dump, at, 0)
  end
  local upvalues = skip_constants(dump, skip_array(dump, at + 3, INSTRUCTION_SIZE))
  local functions = skip_array(dump, upvalues, UPVALUE_SIZE)
  local count
  kept[#kept + 1] = dump:sub(at, (is_nested and functions or upvalues) - 1)
  count, at = read_size(dump, functions)
  kept[#kept + 1] = ("(%d)"):format(count)
  for _ = 1, count do
    at = read_function(dump, at, kept, true)
  end
  return at + 4 -- four empty lists of debug information
end

---@param fn function a Lua function
---@return string hex
function M.digest(fn)
  local dump, kept = string.dump(fn, true), {}
  assert(read_function(dump, HEADER_SIZE + 1, kept, false) == #dump + 1, "unknown layout of compiled code")
  return native.sha256_text(table.concat(kept))
end

return M
