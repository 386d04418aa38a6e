-- Divides a member's compressed bytes among its streams.
--
-- A deflate block that lies within one stream counts for that. One that several share is divided by how well each kind
-- of bytes compresses, which a few samples tell.
local blocks = require "pkgrun.size.blocks"
local native = require "pkgrun.native.size"
local native_zip = require "pkgrun.native.zip"
local tables = require "pkgrun.base.tables"

local M = {}

local SAMPLE_SIZE, SAMPLED_SHARE, FEWEST_SAMPLES, MOST_SAMPLES = 32 << 10, 0.01, 6, 24

---@alias pkgrun.SharedBlock { cost: number, parts: pkgrun.Range[] }

---Counts the blocks that have one stream, and adds the others to the list.
---@param entry pkgrun.Entry
---@param ranges pkgrun.Range[] that cover it, in order
---@param shared pkgrun.SharedBlock[]
local function count_blocks(entry, ranges, shared)
  local index = 1
  for _, block in ipairs(blocks.of(entry)) do
    local parts = {}
    repeat
      local range = ranges[index]
      local start, stop = math.max(range.start, block.start), math.min(range.stop, block.stop)
      parts[#parts + 1] = { stream = range.stream, start = start, stop = stop }
      if stop == range.stop then
        index = index + 1
      end
    until stop == block.stop
    if parts[2] then
      shared[#shared + 1] = { cost = block.cost, parts = parts }
    else
      parts[1].stream.compressed = parts[1].stream.compressed + block.cost
    end
  end
end

---@param parts pkgrun.Range[] of one kind
---@return number # compressed bytes for each byte
local function ratio_of(parts)
  local sizes, total = {}, 0
  for index, part in ipairs(parts) do
    sizes[index], total = part.stop - part.start, total + part.stop - part.start
  end
  local count = math.min(math.max(math.ceil(total * SAMPLED_SHARE / SAMPLE_SIZE), FEWEST_SAMPLES), MOST_SAMPLES)
  local samples = tables.map(blocks.pick(parts, sizes, count), function(pick)
    local part = pick.item
    local start = part.start + math.floor(pick.place * math.max(pick.weight - SAMPLE_SIZE, 0))
    return blocks.read(part.stream.entry, start, math.min(start + SAMPLE_SIZE, part.stop))
  end)
  local ratio = 0
  for index, size in ipairs(native.deflated_sizes(samples, native_zip.USUAL_LEVEL)) do
    ratio = ratio + size / #samples[index] / #samples
  end
  return ratio
end

---Sets `compressed` on each stream, so that those of a member add up to the member's.
---@param members pkgrun.Range[][] the ranges of each that has several
function M.apportion(members)
  local shared, all_parts, ratios = {}, {}, {}
  for _, ranges in ipairs(members) do
    local entry = ranges[1].stream.entry
    for _, range in ipairs(ranges) do
      range.stream.compressed = entry.compressed_size * range.stream.size / entry.size
    end
    if entry.compressed_size < entry.size then
      for _, range in ipairs(ranges) do
        range.stream.compressed = 0
      end
      count_blocks(entry, ranges, shared)
    end
  end
  for _, block in ipairs(shared) do
    tables.append(all_parts, block.parts)
  end
  for _, parts in ipairs(tables.group(all_parts, function(part) return part.stream.kind end)) do
    ratios[parts[1].stream.kind] = ratio_of(parts)
  end
  local function guess(part)
    return (part.stop - part.start) * ratios[part.stream.kind]
  end
  for _, block in ipairs(shared) do
    local sum = 0
    for _, part in ipairs(block.parts) do
      sum = sum + guess(part)
    end
    for _, part in ipairs(block.parts) do
      part.stream.compressed = part.stream.compressed + block.cost * guess(part) / sum
    end
  end
end

return M
