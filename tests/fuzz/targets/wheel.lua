-- The input is a wheel's name and members, which are zipped here so that no mutation dies on a CRC. A wheel that
-- opens is checked, renamed and written, and what pkgrun writes it must open again.
local archive = require "pkgrun.zip.archive"
local check = require "pkgrun.wheel.check"
local harness = require "fuzz.harness"
local text = require "pkgrun.text"
local wheel = require "pkgrun.wheel"

local crc32 = ...
local VERSION, UTF8_NAMES = 20, 1 << 11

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

local function rewrite(w)
  w:set { name = "renamed", local_version = "fuzz", license = "MIT", scripts = { tool = "demo:main" } }
  return w:write("out", { level = 0, check = { needs = false } })
end

local function exercise(w)
  harness.attempt(check.inspect, w, { pypi = true })
  local written = harness.attempt(rewrite, w)
  if written then
    local again = wheel.open(written)
    assert(harness.same(w:files(), again:files()), "the members changed")
    assert(harness.same(w.metadata, again.metadata), "the metadata changed")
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
    exercise(w)
    archive.close(w.archive)
  end
  os.remove(name)
end
