-- The input is a wheel's name and members, which are zipped here so that no mutation dies on a CRC. A wheel that
-- opens is checked and renamed, and what pkgrun writes it must open again.
local archive = require "pkgrun.zip.archive"
local check = require "pkgrun.check.check"
local harness = require "fuzz.harness"
local text = require "pkgrun.base.text"
local wheel = require "pkgrun.wheel"

local crc32 = ...
local VERSION, UTF8_NAMES = 20, 1 << 11
local WRITE_ONE_IN = 16 -- under ASan the writer's buffers cost more than all the rest

local function zip_of(members)
  local records, directory, offset = {}, {}, 0
  for index, member in ipairs(members) do
    local name, bytes = member:match "^([^\n]*)\n?(.*)"
    local common = ("<I2I2I2I4I4I4I4I2I2"):pack(VERSION, UTF8_NAMES, 0, 0, crc32(bytes), #bytes, #bytes, #name, 0)
    records[index] = "PK\3\4" .. common .. name .. bytes
    directory[index] = ("<c4I2"):pack("PK\1\2", VERSION) .. common .. ("<c10I4"):pack("", offset) .. name
    offset = offset + #records[index]
  end
  local listing = table.concat(directory)
  return table.concat(records) .. listing .. ("<c8I2I2I4I4I2"):pack("PK\5\6", #members, #members, #listing, offset, 0)
end

local function rename(w)
  w:set { name = "renamed", local_version = "fuzz", license = "MIT", scripts = { tool = "demo:main" } }
  return w:file_name(), w:read ".dist-info/METADATA", w:read ".dist-info/WHEEL"
end

local function write_and_reopen(w)
  local written = harness.attempt(w.write, w, "out", { level = 0, check = { needs = false } })
  if written then
    local again = wheel.open(written)
    assert(harness.same(w:files(), again:files()), "the members changed")
    harness.check_metadata(w.metadata, again.metadata)
    archive.close(again.archive)
    os.remove(written)
  end
end

return function(input)
  local members = text.split(input, harness.MEMBER_MARK)
  local name = table.remove(members, 1):gsub("[%c/]", "_"):sub(1, 200) .. ".whl"
  harness.write(name, zip_of(members))
  local w = harness.attempt(wheel.open, name, { lenient = true })
  if w then
    harness.attempt(check.inspect, w, { pypi = true })
    if harness.attempt(rename, w) and crc32(input) % WRITE_ONE_IN == 0 then
      write_and_reopen(w)
    end
    archive.close(w.archive)
  end
  os.remove(name)
end
