-- Where a wheel's compressed bytes are: by member, by kind and by GPU architecture.
local archive = require "pkgrun.zip.archive"
local shares = require "pkgrun.size.shares"
local streams = require "pkgrun.size.streams"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.SizedMember
---@field name string
---@field size integer
---@field compressed integer

---@class pkgrun.Figures
---@field wheel pkgrun.Wheel
---@field size integer of the file
---@field entries table<string, pkgrun.Entry>
---@field members pkgrun.SizedMember[] the largest first
---@field streams table<string, pkgrun.Stream[]> by member
---@field kinds pkgrun.SizedMember[] with `gpus`, they add up to `size`
---@field gpus pkgrun.SizedMember[]

M.LABELS = {
  code = "code", data = "data", symbols = "symbols", debug = "debug data", python = "Python", other = "other files",
  archive = "zip headers",
}

---@param list table[]
---@param key string
---@return number
function M.total(list, key)
  local sum = 0
  for _, item in ipairs(list) do
    sum = sum + item[key]
  end
  return sum
end

---Sorts by a key of text, which for many members is far quicker than a comparison in Lua.
---@param members pkgrun.SizedMember[]
---@return pkgrun.SizedMember[] # a new list
function M.largest_first(members)
  local by_key = {}
  for _, member in ipairs(members) do
    by_key[("%016x%s"):format(math.maxinteger - member.compressed, member.name)] = member
  end
  return tables.map(tables.keys(by_key), function(key) return by_key[key] end)
end

---@param entries table<string, pkgrun.Entry>
---@return pkgrun.SizedMember[] # the largest first
function M.members_of(entries)
  local members = {}
  for name, entry in next, entries do
    members[#members + 1] = { name = name, size = entry.size, compressed = entry.compressed_size }
  end
  return M.largest_first(members)
end

---@param a pkgrun.SizedMember
---@param b pkgrun.SizedMember
---@return boolean
function M.larger_first(a, b)
  return a.compressed > b.compressed or a.compressed == b.compressed and a.name < b.name
end

---Machine code before PTX, and each by its number.
---@param a pkgrun.SizedMember
---@param b pkgrun.SizedMember
---@return boolean
local function gpu_order(a, b)
  local function key(name)
    local prefix, number = name:match "^(%l+)_(%d+)"
    return ("%s %09d %s"):format(prefix == "sm" and "" or prefix or "~", tonumber(number or 0), name)
  end
  return key(a.name) < key(b.name)
end

---@param list pkgrun.Stream[]
---@return pkgrun.SizedMember[] # one for each kind
function M.by_kind(list)
  return tables.map(tables.group(list, function(stream) return stream.kind end), function(kind)
    local compressed = math.floor(M.total(kind, "compressed") + 0.5)
    return { name = kind[1].kind, size = M.total(kind, "size"), compressed = compressed }
  end)
end

---@param w pkgrun.Wheel
---@param entries table<string, pkgrun.Entry> all that its archive holds
---@param size integer of that
---@return pkgrun.Figures
function M.of(w, entries, size)
  local figures = { wheel = w, size = size, entries = entries, members = M.members_of(entries), streams = {} }
  local all_ranges, host, device = {}, {}, {}
  archive.spool(tables.map(w:elves(), function(name) return entries[name] end))
  for _, member in ipairs(figures.members) do
    local own, ranges = streams.of(w, member.name, entries[member.name])
    figures.streams[member.name] = own
    if ranges[2] then
      all_ranges[#all_ranges + 1] = ranges
    end
    for _, stream in ipairs(own) do
      table.insert(stream.is_gpu and device or host, stream)
    end
  end
  shares.apportion(all_ranges)
  figures.kinds, figures.gpus = M.by_kind(host), M.by_kind(device)
  local rest = size - M.total(figures.kinds, "compressed") - M.total(figures.gpus, "compressed")
  table.insert(figures.kinds, { name = "archive", size = 0, compressed = rest })
  table.sort(figures.kinds, M.larger_first)
  table.sort(figures.gpus, gpu_order)
  return figures
end

return M
