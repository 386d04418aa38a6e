-- A member's deflate blocks. Reading it has told where each one ends, and so exactly what each costs.
local content = require "pkgrun.sys.content"

local M = {}

---@class pkgrun.Block
---@field entry pkgrun.Entry
---@field start integer in the member
---@field stop integer
---@field cost number compressed bytes

local BOUNDARY = "=I8I8" -- see src/zip/decoder.h
local SMALLEST = 16 << 10

---Small blocks are joined. A member whose blocks are not known is one block.
---@param entry pkgrun.Entry
---@return pkgrun.Block[]
function M.of(entry)
  local blocks, start, spent, boundaries, position = {}, 0, 0, entry.boundaries or "", 1
  while position <= #boundaries do
    local bit, offset
    bit, offset, position = BOUNDARY:unpack(boundaries, position)
    if offset - start >= SMALLEST and offset < entry.size then
      blocks[#blocks + 1] = { entry = entry, start = start, stop = offset, cost = bit / 8 - spent }
      start, spent = offset, bit / 8
    end
  end
  if start < entry.size then
    blocks[#blocks + 1] = { entry = entry, start = start, stop = entry.size, cost = entry.compressed_size - spent }
  end
  return blocks
end

---@param entry pkgrun.Entry in temporary space
---@param start integer
---@param stop integer
---@return string
function M.read(entry, start, stop)
  return content.read(assert(entry.content), start, stop - start)
end

---Picks items at even steps along their weights, which gives the same choice each time. A heavy one comes repeatedly.
---@generic T
---@param list T[]
---@param weights number[]
---@param count integer
---@return { item: T, place: number, weight: number }[] # with how far into the item each pick fell, from 0 to 1
function M.pick(list, weights, count)
  local picks, step = {}, 0
  for _, weight in ipairs(weights) do
    step = step + weight / count
  end
  local point = step / 2
  for index, weight in ipairs(weights) do
    while point < weight do
      picks[#picks + 1], point = { item = list[index], place = point / weight, weight = weight }, point + step
    end
    point = point - weight
  end
  return picks
end

return M
