-- Says what a missing symbol's name means, and finds the symbol that was probably meant.
local image = require "pkgrun.elf.image"
local native = require "pkgrun.native.symbols"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

-- Each reference to an earlier part of a mangled name can double the text, and the demangler has no limit of its own.
local MOST_REFERENCES, LONGEST_NAME = 24, 1024
local MOST_NAMES = 200

---@class pkgrun.NearMatch
---@field binary pkgrun.Binary
---@field symbol pkgrun.ElfSymbol
---@field difference "version"|"abi"|"linkage"|"arguments"

---@param name string
---@return string # as C++ spells it, if it is mangled
function M.demangle(name)
  local _, references = name:gsub("[ST][%d%u]*_", "")
  return name:find "^_Z" and references <= MOST_REFERENCES and #name <= LONGEST_NAME and native.demangle(name) or name
end

---The namespaces, classes and function that a name starts with, as they are mangled: "3foo" and "3bar" for foo::bar().
---@param name string
---@return string[]
function M.parts(name)
  local parts, position = {}, name:match "^_Z%f[N%d]N?K?()" or name:match "^_ZT[VIS]N?()"
  if not name:find "^_Z" then
    return { #name .. name }
  end
  while position and name:find("^%d%d?%d?%D", position) and (#parts == 0 or name:find "^_ZT?%u?N") do
    local length, start = name:match("^(%d+)()", position)
    parts[#parts + 1], position = name:sub(position, start + length - 1), start + tonumber(length)
  end
  return parts
end

---@param name string
---@return string # what a function keeps when its arguments, the C++ ABI or its linkage change
local function identity(name)
  return (M.demangle(name):gsub("%[abi:%w+%]", ""):gsub("%(.*", ""))
end

---@param name string
---@return boolean
function M.has_new_abi(name)
  return name:find "St7__cxx11" ~= nil or name:find "B5cxx11" ~= nil
end

---@param wanted string
---@param offered string
---@return "version"|"abi"|"linkage"|"arguments"
local function difference(wanted, offered)
  if wanted == offered then
    return "version"
  elseif text.starts(wanted, "_Z") ~= text.starts(offered, "_Z") then
    return "linkage"
  end
  local old = M.has_new_abi(wanted) and offered or wanted
  local differs = M.has_new_abi(wanted) ~= M.has_new_abi(offered)
  -- The old ABI spells std::string "Ss", and shows nothing of a result.
  if differs and (old:find "Ss" or old:find "St4list" or (wanted .. offered):find "B5cxx11") then
    return "abi"
  end
  return "arguments"
end

local CLOSENESS = { version = 4, abi = 3, linkage = 2, arguments = 1 }

---@param wanted string
---@param offered string
---@return integer
local function closeness(wanted, offered)
  local shared = 0
  while shared < #wanted and wanted:byte(shared + 1) == offered:byte(shared + 1) do
    shared = shared + 1
  end
  return CLOSENESS[difference(wanted, offered)] * LONGEST_NAME + shared
end

---The nearest symbol to each of the first names, among those of the same function.
---@param names string[]
---@param binaries pkgrun.Binary[]
---@param w pkgrun.Wheel
---@return table<string, pkgrun.NearMatch>
function M.find(names, binaries, w)
  local prefixes, by_identity, nearest = {}, {}, {}
  for _, name in ipairs(table.move(names, 1, MOST_NAMES, 1, {})) do
    local stem, key = table.concat(M.parts(name)), identity(name)
    if stem ~= "" then
      tables.append(prefixes, { key, "_Z" .. stem, "_ZN" .. stem, "_ZNK" .. stem })
      by_identity[key] = tables.append(by_identity[key] or {}, { name })
    end
  end
  if #prefixes == 0 then
    return nearest
  end
  local options = { symbols = { export_prefixes = tables.unique(prefixes) } }
  for _, binary in ipairs(binaries) do
    for _, symbol in ipairs(image.read(binary.content or w:content(binary.member), options).exports) do
      for _, name in ipairs(by_identity[identity(symbol.name)] or {}) do
        local is_copy = binary.role == "executable" and symbol.name == name -- of the variable that it lacks
        local is_nearer = not nearest[name] or closeness(name, symbol.name) > closeness(name, nearest[name].symbol.name)
        if is_nearer and not is_copy then
          nearest[name] = { binary = binary, symbol = symbol, difference = difference(name, symbol.name) }
        end
      end
    end
  end
  return nearest
end

return M
