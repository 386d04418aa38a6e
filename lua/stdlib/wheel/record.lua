-- RECORD, the CSV file that lists each member of a wheel with its digest and size.

local archive = require "pkgrun.zip.archive"
local failure = require "pkgrun.failure"
local native = require "pkgrun.native.record"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"

local M = {}

local MAX_LINES = 2000000

-- RECORD may use any digest that is at least as strong as SHA-256. From Python's names to libcrypto's.
local OTHER_DIGESTS = {
  sha384 = "SHA384", sha512 = "SHA512", sha3_256 = "SHA3-256", sha3_384 = "SHA3-384", sha3_512 = "SHA3-512",
  blake2b = "BLAKE2b512", blake2s = "BLAKE2s256",
}

---@class pkgrun.RecordRow
---@field name string
---@field algorithm string
---@field digest string In base64, without padding.
---@field size string May be empty.

---@param name string
---@return string
local function quote(name)
  return (name:find(",", 1, true) or name:find('"', 1, true)) and '"' .. name:gsub('"', '""') .. '"' or name
end

---@param name string
---@param sha256 string In hex.
---@param size integer
---@return string
local function format_row(name, sha256, size)
  return ("%s,sha256=%s,%d"):format(quote(name), native.of_sha256(sha256), size)
end

---@param members pkgrun.Member[]
---@param sha256_by_name table<string, string>
---@param own_name string
---@return string
function M.format(members, sha256_by_name, own_name)
  local rows = {}
  for index, member in ipairs(members) do
    rows[index] = format_row(member.name, sha256_by_name[member.name], (member.entry or member.content).size)
  end
  rows[#rows + 1] = quote(own_name) .. ",,\n"
  return table.concat(rows, "\n")
end

---@param field string
---@return string
local function unquote(field)
  local inner = field:match '^"(.*)"$'
  return inner and (inner:gsub('""', '"')) or field
end

---Only the name can hold a comma, so a line is split from its end.
---@param line string
---@return pkgrun.RecordRow?
local function parse_row(line)
  local size, hash, name = line:reverse():match "^([^,]*),([^,]*),(.*)"
  if not name then
    return nil
  end
  local algorithm, digest = unquote(hash:reverse()):match "^([^=]*)=?([^=]*)"
  return { name = unquote(name:reverse()), algorithm = algorithm, digest = digest, size = unquote(size:reverse()) }
end

---Nearly every line is just what `format` would write for its entry, and comparing is far cheaper than parsing.
---@param source string
---@param by_name table<string, pkgrun.Entry>
---@param label string
---@return table<string, true> listed Every name that has a line.
---@return pkgrun.RecordRow[] rows The lines that need a closer look.
local function read_rows(source, by_name, label)
  local listed, rows, start, number = {}, {}, 1, 0
  while start <= #source do
    local finish = source:find("\n", start, true) or #source + 1
    local line = source:sub(start, finish - 1)
    local entry = by_name[line:sub(1, (line:find(",", 1, true) or 1) - 1)]
    start, number = finish + 1, number + 1
    if number > MAX_LINES then
      failure.raise("%s has more than %d lines, which is the limit", label, MAX_LINES)
    elseif entry and line == format_row(entry.name, assert(entry.sha256), entry.size) then
      listed[entry.name] = true
    elseif line:find "%S" then
      local row = parse_row(line) or failure.raise('%s:%d: expected "path,digest,size", found "%s"', label, number,
        text.printable(line:sub(1, 60)))
      listed[row.name], rows[#rows + 1] = true, row
    end
  end
  return listed, rows
end

---Gives a content to each entry that must be hashed again, all in one pass over the archive.
---@param rows pkgrun.RecordRow[]
---@param by_name table<string, pkgrun.Entry>
local function spool_for_other_digests(rows, by_name)
  local entries = {}
  for _, row in ipairs(rows) do
    entries[#entries + 1] = OTHER_DIGESTS[row.algorithm] and by_name[row.name]
  end
  archive.spool(tables.unique(entries))
end

---@param row pkgrun.RecordRow
---@param entry? pkgrun.Entry
---@return string? problem
local function compare(row, entry)
  local other = OTHER_DIGESTS[row.algorithm]
  if not entry then
    return "is in RECORD, but not in the wheel"
  elseif row.size ~= "" and tonumber(row.size) ~= entry.size then
    return ("has %d bytes, but RECORD says %s"):format(entry.size, text.printable(row.size))
  elseif not other and row.algorithm ~= "sha256" then
    return "has no digest in RECORD that is SHA-256 or stronger"
  end
  local digest = other and native.of_content(archive.content(entry), other) or native.of_sha256(entry.sha256)
  return digest ~= row.digest and "does not have the digest that RECORD gives" or nil
end

---Lists how a RECORD differs from the scanned entries of its archive.
---@param source string The text of RECORD.
---@param entries pkgrun.Entry[]
---@param exempt table<string, true> The names that it need not list, such as its own.
---@param label string Names the file in messages.
---@return string[]
function M.verify(source, entries, exempt, label)
  local by_name, problems = {}, {}
  for _, entry in ipairs(entries) do
    by_name[entry.name] = entry
  end
  local listed, rows = read_rows(source, by_name, label)
  spool_for_other_digests(rows, by_name)
  for _, row in ipairs(rows) do
    local problem = not exempt[row.name] and not text.ends(row.name, "/") and compare(row, by_name[row.name])
    problems[#problems + 1] = problem and text.printable(row.name) .. " " .. problem or nil
  end
  for _, entry in ipairs(entries) do
    if not (listed[entry.name] or exempt[entry.name]) then
      problems[#problems + 1] = entry.name .. " is in the wheel, but not in RECORD"
    end
  end
  return problems
end

return M
