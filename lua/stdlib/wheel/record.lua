-- RECORD, the CSV file that lists each member of a wheel with its digest and size.

local archive = require "pkgrun.zip.archive"
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.record"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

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

---@param members pkgrun.ZipMember[]
---@param own_name string
---@return pkgrun.LateText
function M.late_text(members, own_name)
  local function lines(first, digests)
    return native.format(#digests, function(index)
      local member = members[first + index - 1]
      return member.name, digests[index], (member.entry or member.content).size
    end)
  end
  return { part = lines, ending = native.own_line(own_name) }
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

---@param entries pkgrun.Entry[]
---@param wanted? table<string, true>
---@return table<string, pkgrun.Entry>
local function index_by_name(entries, wanted)
  local by_name = {}
  for _, entry in ipairs(entries) do
    if not wanted or wanted[entry.name] then
      by_name[entry.name] = entry
    end
  end
  return by_name
end

---Nearly every line is just what pkgrun would write for its entry, and comparing is far cheaper than parsing.
---@param source string
---@param entries pkgrun.Entry[]
---@param label string
---@return pkgrun.RecordRow[] rows The lines that need a closer look.
---@return table<string, pkgrun.Entry> unlisted The entries that have no line.
local function read_rows(source, entries, label)
  local rows, unlisted = {}, index_by_name(entries)
  native.sift(source, unlisted, function(line, number)
    if number > MAX_LINES then
      failure.raise("%s has more than %d lines, which is the limit", label, MAX_LINES)
    elseif line:find "%S" then
      local row = parse_row(line) or failure.raise('%s:%d: expected "path,digest,size", found "%s"', label, number,
        text.printable(line:sub(1, 60)))
      rows[#rows + 1], unlisted[row.name] = row, nil
    end
  end)
  return rows, unlisted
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

---@param entry pkgrun.Entry
---@param algorithm string
---@param computed table<string, string> A million lines may name one large member, which is hashed only once.
---@return string
local function digest_of(entry, algorithm, computed)
  if algorithm == "sha256" then
    return native.of_sha256(entry.sha256)
  end
  local key = algorithm .. " " .. entry.name
  computed[key] = computed[key] or native.of_content(archive.content(entry), OTHER_DIGESTS[algorithm])
  return computed[key]
end

---@param row pkgrun.RecordRow
---@param entry? pkgrun.Entry
---@param computed table<string, string>
---@return string? problem
local function compare(row, entry, computed)
  if not entry then
    return "is in RECORD, but not in the wheel"
  elseif row.size ~= "" and tonumber(row.size) ~= entry.size then
    return ("has %d bytes, but RECORD says %s"):format(entry.size, text.printable(row.size))
  elseif row.algorithm ~= "sha256" and not OTHER_DIGESTS[row.algorithm] then
    return "has no digest in RECORD that is SHA-256 or stronger"
  end
  return digest_of(entry, row.algorithm, computed) ~= row.digest and "does not have the digest that RECORD gives" or nil
end

---Lists how a RECORD differs from the scanned entries of its archive.
---@param source string The text of RECORD.
---@param entries pkgrun.Entry[]
---@param exempt table<string, true> The names that it need not list, such as its own.
---@param label string Names the file in messages.
---@return string[]
function M.verify(source, entries, exempt, label)
  local rows, unlisted = read_rows(source, entries, label)
  local by_name, problems, computed = index_by_name(entries, tables.set(tables.pluck(rows, "name"))), {}, {}
  spool_for_other_digests(rows, by_name)
  for _, row in ipairs(rows) do
    local problem = not exempt[row.name] and not text.ends(row.name, "/")
      and compare(row, by_name[row.name], computed)
    if problem then
      problems[#problems + 1] = text.printable(row.name) .. " " .. problem
    end
  end
  for name in tables.sorted(unlisted) do
    if not exempt[name] then
      problems[#problems + 1] = name .. " is in the wheel, but not in RECORD"
    end
  end
  return problems
end

return M
