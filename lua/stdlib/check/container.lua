-- The rules by which PyPI refuses a zip file that installers would read. pkgrun's own wheels keep them by design.
--
-- PyPI wants the records to follow each other from the first byte to the last, so this walks them in that way.
local content = require "pkgrun.sys.content"
local pypi = require "pkgrun.check.pypi"
local text = require "pkgrun.base.text"

local M = {}

local LOCAL, CENTRAL, END, END64, LOCATOR = "PK\3\4", "PK\1\2", "PK\5\6", "PK\6\6", "PK\6\7"
local DATA_DESCRIPTOR_FLAG, STORED, DEFLATED, IN_ZIP64 = 1 << 3, 0, 8, 0xFFFFFFFF
local LONGEST_HEADER = 46

-- PyPI takes a file that unpacks to more than this, at a higher ratio than that, for a zip bomb.
local BOMB_SIZE, BOMB_RATIO = 64 << 20, 50

---@param extra string a local header's extra fields
---@return integer? size
---@return integer? compressed_size
local function zip64_sizes(extra)
  local at = 1
  while at + 3 <= #extra do
    local id, length = string.unpack("<I2I2", extra, at)
    if id == 1 and length >= 16 and at + 19 <= #extra then
      return string.unpack("<i8i8", extra, at + 4)
    end
    at = at + 4 + length
  end
  return nil, nil
end

---@param file pkgrun.Content
---@param offset integer
---@param header string
---@return integer length of the record with its data
---@return integer size unpacked
---@return string? fault
local function local_record(file, offset, header)
  local flags, method, _, compressed, size, name_length, extra_length = string.unpack("<I2I2i8I4I4I2I2", header, 7)
  if compressed == IN_ZIP64 or size == IN_ZIP64 then
    size, compressed = zip64_sizes(content.read(file, offset + 30 + name_length, extra_length))
  end
  local fault = flags & DATA_DESCRIPTOR_FLAG ~= 0 and "a data descriptor"
    or method ~= STORED and method ~= DEFLATED and "a compression method other than deflate"
    or not (size and compressed and compressed >= 0 and compressed <= file.size) and "a malformed zip64 field"
  if fault then
    return 0, 0, ("%s, as on %s"):format(fault, text.printable(content.read(file, offset + 30, name_length)))
  end
  return 30 + name_length + extra_length + compressed, size --[[@as integer]], nil
end

---@param file pkgrun.Content
---@return integer unpacked
---@return string? fault the first, after which the walk cannot go on
local function walk(file)
  local offset, unpacked = 0, 0
  while true do
    local header = content.read(file, offset, LONGEST_HEADER) .. ("\0"):rep(LONGEST_HEADER)
    local signature = header:sub(1, 4)
    local length
    if signature == LOCAL then
      local size, fault
      length, size, fault = local_record(file, offset, header)
      unpacked = unpacked + size
      if fault then
        return unpacked, fault
      end
    elseif signature == CENTRAL and string.unpack("<I2", header, 33) > 0 then
      return unpacked, "a comment on a member"
    elseif signature == CENTRAL then
      length = 46 + string.unpack("<I2", header, 29) + string.unpack("<I2", header, 31)
    elseif signature == END64 or signature == LOCATOR then
      length = signature == END64 and 56 or 20
    elseif signature == END and offset + 22 + string.unpack("<I2", header, 21) == file.size then
      return unpacked, nil
    else
      return unpacked, "bytes before, between or after the zip records"
    end
    offset = offset + length
  end
end

---@param path string
---@return pkgrun.Problem[]
function M.inspect(path)
  local found, file = {}, content.of_file(path)
  local refuse = pypi.refuser(found)
  local unpacked, fault = walk(file)
  if fault then
    refuse("%s; pkgrun unpack and pack write the wheel anew", fault)
  end
  if unpacked > BOMB_SIZE and unpacked > BOMB_RATIO * file.size then
    refuse("a wheel of %s that unpacks to over %d times as much", text.size(file.size), BOMB_RATIO)
  end
  return found
end

return M
