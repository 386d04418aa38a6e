-- Where a wheel's compressed bytes are: by member, by kind and by GPU architecture.
local sampling = require "pkgrun.size.sampling"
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
---@field members pkgrun.SizedMember[] the largest first
---@field streams table<string, pkgrun.Stream[]> by member
---@field kinds pkgrun.SizedMember[] with `gpus`, they add up to `size`
---@field gpus pkgrun.SizedMember[]

M.LABELS = {
  code = "code", data = "data", symbols = "symbols", debug = "debug data", python = "Python", other = "other files",
  archive = "zip headers",
}

---@param opened pkgrun.Archive
---@return pkgrun.SizedMember[]
function M.members_of(opened)
  return tables.map(opened.entries, function(entry)
    return { name = entry.name, size = entry.size, compressed = entry.compressed_size }
  end)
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
    local compressed = math.floor(sampling.total(kind, "compressed") + 0.5)
    return { name = kind[1].kind, size = sampling.total(kind, "size"), compressed = compressed }
  end)
end

---@param w pkgrun.Wheel
---@param members pkgrun.SizedMember[] all that its archive holds
---@param size integer of that
---@return pkgrun.Figures
function M.of(w, members, size)
  local figures = { wheel = w, size = size, members = tables.copy(members), streams = {} }
  local by_member, host, device = {}, {}, {}
  w:elves() -- which tells them from the rest in one batch
  table.sort(figures.members, M.larger_first)
  for index, member in ipairs(figures.members) do
    by_member[index] = streams.of(w, member)
    figures.streams[member.name] = by_member[index]
    for _, stream in ipairs(by_member[index]) do
      table.insert(stream.is_gpu and device or host, stream)
    end
  end
  sampling.apportion(w, by_member)
  figures.kinds, figures.gpus = M.by_kind(host), M.by_kind(device)
  local rest = size - sampling.total(figures.kinds, "compressed") - sampling.total(figures.gpus, "compressed")
  table.insert(figures.kinds, { name = "archive", size = 0, compressed = rest })
  table.sort(figures.kinds, M.larger_first)
  table.sort(figures.gpus, gpu_order)
  return figures
end

return M
