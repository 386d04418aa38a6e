-- RECORD, the CSV file that lists each member of a wheel with its digest and size.

local content = require "pkgrun.content"
local failure = require "pkgrun.failure"
local text = require "pkgrun.text"

local M = {}

local MAX_LINES = 2000000

-- pkgrun computes SHA-256 only. A member listed under one of these is held to its size and its CRC.
local STRONGER = { sha384 = true, sha512 = true, sha3_256 = true, sha3_384 = true, sha3_512 = true, blake2b = true,
  blake2s = true }

---@param sha256 string In hex.
---@return string
local function hash_field(sha256)
  return "sha256=" .. content.digest_base64(sha256)
end

---@param name string
---@return string
local function quote(name)
  return not name:find '^[^,"]*$' and '"' .. name:gsub('"', '""') .. '"' or name
end

---@param members pkgrun.Member[]
---@param sha256_by_name table<string, string>
---@param own_name string
---@return string
function M.format(members, sha256_by_name, own_name)
  local rows = {}
  for index, member in ipairs(members) do
    local size = (member.entry or member.content).size
    rows[index] = ("%s,%s,%d\n"):format(quote(member.name), hash_field(sha256_by_name[member.name]), size)
  end
  rows[#rows + 1] = quote(own_name) .. ",,\n"
  return table.concat(rows)
end

---@param field string
---@return string
local function unquote(field)
  local inner = field:match '^"(.*)"$'
  return inner and (inner:gsub('""', '"')) or field
end

---Only the name can hold a comma, so a row is split from its end.
---@param row string
---@return string? name
---@return string hash
---@return string size
local function split_row(row)
  local name, hash, size = row:match '^([^,"]*),([^,"]*),(%d*)$'
  if name then
    return name, hash, size
  end
  size, hash, name = row:reverse():match "^([^,]*),([^,]*),(.*)"
  if not name then
    return nil, "", ""
  end
  return unquote(name:reverse()), unquote(hash:reverse()), unquote(size:reverse())
end

---@param entry table A scanned entry of the archive.
---@param hash string
---@param size string
---@return string? problem
local function compare(entry, hash, size)
  if size ~= "" and tonumber(size) ~= entry.size then
    return ("has %d bytes, but RECORD says %s"):format(entry.size, text.printable(size))
  end
  local expected, algorithm = hash_field(entry.sha256), hash:match "^[^=]*"
  if hash == expected or hash == expected .. "=" or STRONGER[algorithm] then
    return nil
  end
  return algorithm == "sha256" and "does not have the digest that RECORD gives" or "has no SHA-256 digest in RECORD"
end

---Lists how a RECORD differs from the scanned entries of its archive.
---@param source string The text of RECORD.
---@param entries table[]
---@param exempt table<string, true> The names that it need not list, such as its own.
---@param label string Names the file in messages.
---@return string[]
function M.verify(source, entries, exempt, label)
  local by_name, listed, problems, number = {}, {}, {}, 0
  for _, entry in ipairs(entries) do
    by_name[entry.name] = entry
  end
  for row in source:gmatch "[^\n]*" do
    number = number + 1
    local name, hash, size = split_row(row)
    if number > MAX_LINES then
      failure.raise("%s has more than %d lines, which is the limit", label, MAX_LINES)
    elseif not name and row:find "%S" then
      failure.raise('%s:%d: expected "path,digest,size", found "%s"', label, number, text.printable(row:sub(1, 60)))
    elseif name and not exempt[name] and name:sub(-1) ~= "/" then
      local problem = not by_name[name] and "is in RECORD, but not in the wheel" or compare(by_name[name], hash, size)
      listed[name], problems[#problems + 1] = true, problem and text.printable(name) .. " " .. problem
    end
  end
  for _, entry in ipairs(entries) do
    if not (listed[entry.name] or exempt[entry.name]) then
      problems[#problems + 1] = entry.name .. " is in the wheel, but not in RECORD"
    end
  end
  return problems
end

return M
