-- Which of the platform's libraries, or which Pythons, define a name. The tables are read only when they are asked.
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.PlatformNames
---@field library? string under glibc
---@field since? string the first symbol version that has them
---@field musl? boolean

---@class pkgrun.StableNames
---@field stable integer the minor version of Python 3 from which they are in the stable ABI
---@field exported? integer the one from which they are there at all

local INTERPRETER_PREFIXES = { "^_*Py", "^PY_", "^_?pypy_", "^_?Graal" }

---@param rows table[] each with its names as its first item
---@return table<string, table[]> by_name
local function index(rows)
  local by_name = {}
  for _, row in ipairs(rows) do
    for stem, endings in row[1]:gmatch "([^%s{]*){?([^%s}]*)}?" do
      for _, ending in ipairs(text.split(endings, ",")) do
        by_name[stem .. ending] = tables.append(by_name[stem .. ending] or {}, { row })
      end
    end
  end
  return by_name
end

local platform_rows, stable_rows

---@param name string
---@return pkgrun.PlatformNames[]
local function rows_with(name)
  platform_rows = platform_rows or index(require("pkgrun.platform.symbols_data").NAMES)
  local rows = tables.copy(platform_rows[name] or {})
  for length = 1, math.min(#name, 100) do
    tables.append(rows, platform_rows[name:sub(1, length) .. "*"])
  end
  return rows
end

---The platform's libraries that define a name. musl's is called libc.so here, whatever name it is needed by.
---@param name string
---@param libc pkgrun.LibcName
---@return pkgrun.PlatformNames[]
function M.definers(name, libc)
  local found = {}
  for _, row in ipairs(rows_with(name)) do
    if libc == "musl" and row.musl then
      found[#found + 1] = { library = "libc.so" }
    elseif row.library and (libc == "glibc" or row.library == "libz.so.1") then
      found[#found + 1] = row
    end
  end
  return found
end

---The platform's libraries that are there once one of them is needed, under the names that `definers` gives.
---@param library string
---@return string[]
function M.loaded_with(library)
  local loads = require("pkgrun.platform.symbols_data").LOADS[library] or ""
  return tables.append({ library, "libc.so.6", "libc.so" }, text.matches(loads, "%S+"))
end

---Whether a name is of the kind that only an interpreter, or a library that is written for one, defines.
---@param name string
---@return boolean
function M.is_pythons(name)
  for _, prefix in ipairs(INTERPRETER_PREFIXES) do
    if name:find(prefix) then
      return true
    end
  end
  return false
end

---@param name string
---@return pkgrun.StableNames? # nil if it is not in the stable ABI
function M.stable_abi(name)
  stable_rows = stable_rows or index(require("pkgrun.platform.stable_abi_data").NAMES)
  return (stable_rows[name] or {})[1]
end

return M
