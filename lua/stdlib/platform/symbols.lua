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

-- musl exported these until 1.2.3. Its loader has since bound them to the plain names, so they are in no table.
local MUSL_LARGE_FILE_NAMES = [[
  __fxstat{64,at64} __lxstat64 __xstat64 aio_{cancel64,error64,fsync64,read64,return64,suspend64,write64} alphasort64
  creat64 fallocate64 fgetpos64 fopen64 freopen64 fseeko64 fsetpos64 fstat{64,at64,fs64,vfs64} ftello64 ftruncate64
  ftw64 getdents64 getrlimit64 glob{64,free64} lio_listio64 lockf64 lseek64 lstat64 mkostemp{64,s64} mkstemp{64,s64}
  mmap64 nftw64 open{64,at64} posix_{fadvise64,fallocate64} pread{64,v64} prlimit64 pwrite{64,v64} readdir64{,_r}
  scandir64 sendfile64 setrlimit64 stat{64,fs64,vfs64} tmpfile64 truncate64 versionsort64]]

---@param rows table[] each with its names as its first item
---@return table<string, table[]> by_name
local function index(rows)
  local by_name = {}
  for _, row in ipairs(rows) do
    local only_this = { row } -- shared, since most names are in one row
    for stem, endings in row[1]:gmatch "%s*([^%s{]*){?([^%s}]*)}?" do
      for ending in (endings .. ","):gmatch "([^,]*)," do
        local name = stem .. ending
        local earlier = by_name[name]
        by_name[name] = earlier and tables.append({}, earlier, only_this) or only_this
      end
    end
  end
  return by_name
end

local platform_rows, stable_rows

---@param name string
---@return pkgrun.PlatformNames[]
local function rows_with(name)
  if not platform_rows then
    local generated = require("pkgrun.platform.symbols_data").NAMES
    platform_rows = index(tables.append({ { musl = true, MUSL_LARGE_FILE_NAMES } }, generated))
  end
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
