-- Chooses the members that leave a wheel which is too large, and packs them into parts.
--
-- The wheels of several Pythons must arrive at the same parts, though their modules differ in size. So members leave
-- in whole groups, and two groups never share a part.
local extension = require "pkgrun.loader.extension"
local failure = require "pkgrun.base.failure"
local layout = require "pkgrun.loader.layout"
local staging = require "pkgrun.size.staging"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

-- As the check reads them, so that they are read once.
local SYMBOLS = { symbols = { imports = true, export_prefixes = extension.INIT_PREFIXES } }
local LIBRARIES, DATA, MODULES, SOURCES = 1, 2, 3, 4
local LARGE_SHARE = 0.01
local RECORD_LINE_SIZE, COMPONENT_SIZE = 72, 256 -- without the names

---Installers put headers in a directory that is named for their wheel.
---@param w pkgrun.Wheel
---@param name string
---@return boolean
function M.is_movable(w, name)
  return not text.starts(name, w.directories[".dist-info"] .. "/") and layout.data_key(name) ~= "headers"
end

---@param w pkgrun.Wheel
---@param name string
---@return pkgrun.ElfFacts?
function M.facts(w, name)
  if w.members[name].is_elf == false then
    return nil
  end
  local is_readable, facts = failure.try(w.elf, w, name, SYMBOLS)
  return is_readable and facts or nil
end

---Whether a member is an extension module, or a library that calls the interpreter.
---@param w pkgrun.Wheel
---@param name string
---@return boolean
function M.needs_python(w, name)
  local facts = M.facts(w, name)
  if not facts then
    return name:find "%.pyc$" ~= nil
  end
  for _, symbol in ipairs(facts.imports) do
    if symbol.name:find "^_?Py[%u_]" then
      return true
    end
  end
  return extension.abi(name) ~= nil or extension.is_module(name, facts)
end

---@param w pkgrun.Wheel
---@param member pkgrun.SizedMember
---@param limit integer
---@return integer
local function group_of(w, member, limit)
  local name = member.name
  if M.needs_python(w, name) then
    return MODULES
  elseif name:find "%.pyi?$" or name:find "%.pth$" or text.ends(name, "py.typed") then
    return SOURCES
  elseif w.members[name].is_elf or member.compressed >= limit * LARGE_SHARE then
    return LIBRARIES
  end
  return DATA
end

---The members that may leave, in the order in which they do.
---@param w pkgrun.Wheel
---@param members pkgrun.SizedMember[]
---@param limit integer
---@return pkgrun.SizedMember[][]
function M.groups(w, members, limit)
  local groups = { {}, {}, {}, {} }
  w:elves() -- which tells them from the rest in one batch
  for _, member in ipairs(members) do
    if w.members[member.name] and M.is_movable(w, member.name) then
      table.insert(groups[group_of(w, member, limit)], member)
    end
  end
  return tables.filter(groups, next)
end

---The most that a member adds to a part: its bytes, its headers, its line in RECORD, and its entries in the SBOM.
---@param w pkgrun.Wheel
---@param member pkgrun.SizedMember
---@return integer
function M.cost(w, member)
  local cost = member.compressed + staging.overhead(member.name) + #member.name + RECORD_LINE_SIZE
  local facts = M.facts(w, member.name)
  if facts then
    cost = cost + COMPONENT_SIZE + 2 * #table.concat(facts.needed)
  end
  return cost
end

---Puts each member into the first part that has room.
---@param w pkgrun.Wheel
---@param group pkgrun.SizedMember[] the largest first
---@param room integer
---@return string[][] names for each part
function M.pack(w, group, room)
  local parts, used = {}, {}
  for _, member in ipairs(group) do
    local index, cost = 1, M.cost(w, member)
    while parts[index] and used[index] + cost > room do
      index = index + 1
    end
    parts[index], used[index] = parts[index] or {}, (used[index] or 0) + cost
    table.insert(parts[index], member.name)
  end
  return parts
end

return M
