-- Lists, sets and maps.
local native = require "pkgrun.native.tables"

local M = {}

local BATCH_SIZE = 2048

---@param a any
---@param b any
---@return boolean
local function key_order(a, b)
  local kind = type(a)
  if kind ~= type(b) then
    return kind < type(b)
  elseif kind == "string" or kind == "number" then
    return a < b
  end
  return tostring(a) < tostring(b)
end

---The keys in order: numbers, then strings.
---@generic K
---@param map table<K, any>
---@return K[]
function M.keys(map)
  local keys = {}
  for key in next, map do
    keys[#keys + 1] = key
  end
  local sorted = keys[2] and native.sorted_strings(keys)
  if not sorted then
    table.sort(keys, key_order)
  end
  return sorted or keys
end

---Like `pairs`, in the order of the keys.
---@generic K, V
---@param map table<K, V>
---@return fun(): K, V
function M.sorted(map)
  local keys, index = M.keys(map), 0
  return function()
    repeat
      index = index + 1
    until keys[index] == nil or map[keys[index]] ~= nil
    local key = keys[index]
    return key, key ~= nil and map[key]
  end
end

---@generic T
---@param list T[]
---@return table<T, true>
function M.set(list)
  local set = {}
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

---A new table with the entries of all; later ones win, and nil arguments are passed over.
---@param ... table?
---@return table
function M.merge(...)
  local merged = {}
  for i = 1, select("#", ...) do
    for key, value in next, select(i, ...) or {} do
      merged[key] = value
    end
  end
  return merged
end

---A shallow copy.
---@generic T: table
---@param source T
---@return T
function M.copy(source)
  return M.merge(source)
end

---@generic T, U
---@param list T[]
---@param transform fun(item: T): U
---@return U[]
function M.map(list, transform)
  local mapped = {}
  for i, item in ipairs(list) do
    mapped[i] = transform(item)
  end
  return mapped
end

---The value of one field in each item.
---@param list table[]
---@param key string
---@return any[]
function M.pluck(list, key)
  local values = {}
  for i, item in ipairs(list) do
    values[i] = item[key]
  end
  return values
end

---@generic T
---@param list T[]
---@param keep fun(item: T): any
---@return T[]
function M.filter(list, keep)
  local kept = {}
  for _, item in ipairs(list) do
    if keep(item) then
      kept[#kept + 1] = item
    end
  end
  return kept
end

---Adds the items of other lists to the end of `list`; nil arguments are passed over.
---@generic T
---@param list T[]
---@param ... T[]?
---@return T[] list
function M.append(list, ...)
  for i = 1, select("#", ...) do
    local more = select(i, ...) or {}
    table.move(more, 1, #more, #list + 1, list)
  end
  return list
end

---@generic T
---@param list T[]
---@param wanted T
---@return boolean
function M.contains(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then
      return true
    end
  end
  return false
end

---The items that are not among the others.
---@generic T
---@param list T[]
---@param others T[]
---@return T[]
function M.without(list, others)
  local unwanted = M.set(others)
  return M.filter(list, function(item)
    return not unwanted[item]
  end)
end

---The items that share a key, with the groups in order of first appearance.
---@generic T
---@param list T[]
---@param key_of fun(item: T): any
---@return T[][]
function M.group(list, key_of)
  local groups, by_key = {}, {}
  for _, item in ipairs(list) do
    local key = key_of(item)
    if not by_key[key] then
      by_key[key] = {}
      groups[#groups + 1] = by_key[key]
    end
    table.insert(by_key[key], item)
  end
  return groups
end

---The first of each item, in order.
---@generic T
---@param list T[]
---@return T[]
function M.unique(list)
  local seen = {}
  return M.filter(list, function(item)
    local first = not seen[item]
    seen[item] = true
    return first
  end)
end

---Iterates over a long list in parts, so that what is made for each item need not be there for all at once.
---@generic T
---@param list T[]
---@param last? integer where to stop
---@return fun(): T[]?, integer? # a part, and the position of its first item
function M.batches(list, last)
  local first = 1 - BATCH_SIZE
  last = last or #list
  return function()
    first = first + BATCH_SIZE
    if first <= last then
      return table.move(list, first, math.min(first + BATCH_SIZE - 1, last), 1, {}), first
    end
  end
end

return M
