-- Estimates what compressing members anew would save, by trying it on some of their deflate blocks.
--
-- A high level is many times slower than reading, so few blocks can be tried. What a block gains goes with
-- how well it compresses already, so the picks are spread evenly over that.
local archive = require "pkgrun.zip.archive"
local blocks = require "pkgrun.size.blocks"
local native = require "pkgrun.native.size"
local native_zip = require "pkgrun.native.zip"
local tables = require "pkgrun.base.tables"

local M = {}

local BYTES_FOR_EACH_SAMPLE, FEWEST_SAMPLES, MOST_SAMPLES = 4000000, 12, 96
-- A whole member gains more than its blocks do one by one. This is fitted to published wheels; see spec/size.md.
local WHOLE_MEMBER_FACTOR = 1.15
local USUAL_SAMPLE, LARGEST_SAMPLE, WINDOW = 64 << 10, 256 << 10, 32 << 10
local GRADES = 64

---@param block pkgrun.Block
---@return number
local function ratio_of(block)
  return math.min(block.cost / (block.stop - block.start), 1)
end

---Roughly in proportion to what a block stands to gain.
---@param block pkgrun.Block
---@return number
local function weight_of(block)
  return block.entry.deflated and block.cost * (1.2 - ratio_of(block)) or block.cost
end

---@param entries pkgrun.Entry[]
---@return pkgrun.Block[]
local function by_ratio(entries)
  local grades, sorted = {}, {}
  for _, entry in ipairs(entries) do
    for _, block in ipairs(blocks.of(entry)) do
      local grade = math.floor(ratio_of(block) * GRADES)
      grades[grade] = grades[grade] or {}
      table.insert(grades[grade], block)
    end
  end
  for _, grade in tables.sorted(grades) do
    tables.append(sorted, grade)
  end
  return sorted
end

---A pick may be a whole member whose blocks were not known before it was unpacked, or a block that is too long to try.
---@param pick { item: pkgrun.Block, place: number }
---@return pkgrun.Block # with a cost only where that is known
local function sample_of(pick)
  local block = pick.item
  local offset = block.start + math.floor(pick.place * (block.stop - block.start))
  if block.stop - block.start > LARGEST_SAMPLE then
    block = tables.filter(blocks.of(block.entry), function(inner) return inner.stop > offset end)[1]
  end
  if block.stop - block.start <= LARGEST_SAMPLE then
    return block
  end
  local start = math.min(offset, block.stop - USUAL_SAMPLE)
  local is_stored = block.cost >= block.stop - block.start
  return { entry = block.entry, start = start, stop = start + USUAL_SAMPLE, cost = is_stored and USUAL_SAMPLE or nil }
end

---The share of its bytes that each sample would lose. By itself a sample lacks the window before it, and the usual
---level tells cheaply what that costs.
---@param samples pkgrun.Block[]
---@param level integer
---@return number[]
local function try(samples, level)
  local alone, windows, joined = {}, {}, {}
  for index, sample in ipairs(samples) do
    alone[index] = blocks.read(sample.entry, sample.start, sample.stop)
    windows[index] = blocks.read(sample.entry, math.max(sample.start - WINDOW, 0), sample.start)
    joined[index] = windows[index] .. alone[index]
  end
  local function usual(texts)
    return native.deflated_sizes(texts, native_zip.USUAL_LEVEL)
  end
  local cold, window, warm, shares = usual(alone), usual(windows), usual(joined), {}
  for index, size in ipairs(native.deflated_sizes(alone, level)) do
    local in_place = windows[index] == "" and cold[index] or math.max(warm[index] - window[index], 1)
    local sample = samples[index]
    shares[index] = 1 - size * in_place / cold[index] / (sample.cost or in_place)
    if sample.entry.deflated and #alone[index] < sample.entry.size then
      shares[index] = shares[index] * WHOLE_MEMBER_FACTOR
    end
  end
  return shares
end

---@param entries pkgrun.Entry[]
---@param level integer
---@return number # bytes, which may be fewer than none
function M.saving(entries, level)
  local all, size, total = by_ratio(entries), 0, 0
  local weights = tables.map(all, weight_of)
  for index, block in ipairs(all) do
    size, total = size + block.stop - block.start, total + weights[index]
  end
  local count = math.min(math.max(size // BYTES_FOR_EACH_SAMPLE, FEWEST_SAMPLES), MOST_SAMPLES)
  local picks, saved = blocks.pick(all, weights, count), 0
  archive.spool(tables.unique(tables.pluck(tables.pluck(picks, "item"), "entry")))
  for index, share in ipairs(try(tables.map(picks, sample_of), level)) do
    saved = saved + share * picks[index].item.cost / picks[index].weight * total / #picks
  end
  return saved
end

return M
