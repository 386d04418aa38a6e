-- Estimates how a member's compressed bytes divide among its streams, and what compressing anew would gain.
--
-- Compressing everything would take many times as long as reading the wheel. So streams are cut into tiles, and tiles
-- are picked at even steps, which gives the same answer each time.
local native = require "pkgrun.native.size"
local streams = require "pkgrun.size.streams"
local tables = require "pkgrun.base.tables"

local M = {}

local TILE_SIZE = 64 << 10
local KINDS_SHARE, FEWEST_TILES, MOST_TILES = 0.08, 32, 1024
local LARGEST_PROBE, PROBES = 256 << 10, 3

---@class pkgrun.Tile
---@field stream pkgrun.Stream
---@field bytes string
---@field hits integer

---@alias pkgrun.Compressor { level: integer, by_zlib?: boolean }

---What a wheel is likely to have been compressed with. The first wins a tie.
---@type pkgrun.Compressor[]
local COMPRESSORS = { { level = 6, by_zlib = true }, { level = 6 }, { level = 9, by_zlib = true }, { level = 12 } }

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

---@param w pkgrun.Wheel
---@param list pkgrun.Stream[]
---@param weight "size"|"compressed" each stream gets tiles in proportion to this
---@param count integer
---@return pkgrun.Tile[]
local function pick(w, list, weight, count)
  local tiles, step = {}, M.total(list, weight) / count
  local point = step / 2
  for _, stream in ipairs(list) do
    local parts, previous = math.ceil(stream.size / TILE_SIZE), nil
    while point < stream[weight] do
      local index = math.floor(point / stream[weight] * parts)
      if index ~= previous then
        local bytes = streams.read(w, stream, stream.size * index // parts, stream.size * (index + 1) // parts)
        tiles[#tiles + 1], previous = { stream = stream, bytes = bytes, hits = 0 }, index
      end
      tiles[#tiles].hits, point = tiles[#tiles].hits + 1, point + step
    end
    point = point - stream[weight]
  end
  return tiles
end

---@param tiles pkgrun.Tile[]
---@param compressor pkgrun.Compressor
---@return table<pkgrun.Stream, number> ratios of the streams that have a tile
local function ratios_of(tiles, compressor)
  local sums, hits = {}, {}
  local sizes = native.deflated_sizes(tables.pluck(tiles, "bytes"), compressor.level, compressor.by_zlib)
  for index, size in ipairs(sizes) do
    local tile = tiles[index]
    sums[tile.stream] = (sums[tile.stream] or 0) + tile.hits * size / #tile.bytes
    hits[tile.stream] = (hits[tile.stream] or 0) + tile.hits
  end
  for stream, sum in next, sums do
    sums[stream] = sum / hits[stream]
  end
  return sums
end

---Small kinds get more than their share of the tiles, since a remedy may concern them alone.
---@param w pkgrun.Wheel
---@param list pkgrun.Stream[]
---@return table<pkgrun.Stream, number> ratios
---@return table<pkgrun.Stream, number> doubts the variance of each, in some unit
local function estimate_ratios(w, list)
  local kinds, roots, ratios, doubts = tables.group(list, function(stream) return stream.kind end), 0, {}, {}
  for _, kind in ipairs(kinds) do
    roots = roots + math.sqrt(M.total(kind, "size"))
  end
  local budget = math.min(math.max(M.total(list, "size") * KINDS_SHARE / TILE_SIZE, FEWEST_TILES), MOST_TILES)
  for _, kind in ipairs(kinds) do
    local size = M.total(kind, "size")
    local count = math.max(math.ceil(budget * math.sqrt(size) / roots), 8)
    local tiles, mean = pick(w, kind, "size", count), 0
    local known = ratios_of(tiles, COMPRESSORS[2])
    for _, tile in ipairs(tiles) do
      mean = mean + known[tile.stream] * tile.hits / count
    end
    for _, stream in ipairs(kind) do
      ratios[stream] = known[stream] or mean
      doubts[stream] = ratios[stream] * stream.size
    end
  end
  return ratios, doubts
end

---Sets `compressed` on each stream, so that those of a member add up to the member's.
---@param w pkgrun.Wheel
---@param by_member pkgrun.Stream[][]
function M.apportion(w, by_member)
  local mixed = {}
  for _, own in ipairs(by_member) do
    if own[2] and own[1].member.compressed ~= own[1].member.size then
      tables.append(mixed, own)
    end
  end
  local ratios = estimate_ratios(w, mixed)
  for _, own in ipairs(by_member) do
    for _, stream in ipairs(own) do
      stream.compressed = stream.size * (ratios[stream] or 1)
    end
    local sum = M.total(own, "compressed")
    for _, stream in ipairs(own) do
      stream.compressed = stream.compressed * stream.member.compressed / sum
    end
  end
end

---An archive does not say what compressed it, so each candidate is tried on a few members that are small enough.
---@param w pkgrun.Wheel
---@param members pkgrun.SizedMember[] the largest first
---@return pkgrun.Compressor
function M.compressor_of(w, members)
  local probes = table.move(tables.filter(members, function(member)
    return member.size <= LARGEST_PROBE and member.compressed < member.size and w.members[member.name]
  end), 1, PROBES, 1, {})
  local texts = tables.map(probes, function(member) return w:read(member.name) end)
  local best, least = nil, math.huge
  for _, compressor in ipairs(COMPRESSORS) do
    local miss = 0
    for index, size in ipairs(least > 0 and native.deflated_sizes(texts, compressor.level, compressor.by_zlib) or {}) do
      miss = miss + math.abs(size - probes[index].compressed)
    end
    if miss < least then
      best, least = compressor, miss
    end
  end
  return assert(best)
end

---The bytes that streams would lose by being compressed anew, which may be fewer than none.
---@param w pkgrun.Wheel
---@param list pkgrun.Stream[]
---@param old pkgrun.Compressor
---@param level integer
---@param count integer of tiles to try
---@return number
function M.gain(w, list, old, level, count)
  list = tables.filter(list, function(stream) return w.members[stream.member.name] end)
  local tiles, gained = pick(w, list, "compressed", count), 0
  local before, after = ratios_of(tiles, old), ratios_of(tiles, { level = level })
  local old_sum = 0
  for _, tile in ipairs(tiles) do
    local stream = tile.stream
    local was = stream.member.compressed == stream.member.size and 1 or before[stream]
    local weight = tile.hits * stream.size / stream.compressed
    gained, old_sum = gained + weight * (was - after[stream]), old_sum + weight * was
  end
  return tiles[1] and M.total(list, "compressed") * gained / old_sum or 0
end

return M
