-- Questions about this machine's libraries, or a sysroot's. The answers are traced, so a library that appears,
-- moves or vanishes reruns the step that asked.
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

local MAX_SYMLINKS = 40

---Like realpath, but an absolute symlink starts again at the sysroot, as it would on the real system.
---@param name string below `root`
---@param root string
---@return string?
local function realpath_in(name, root)
  local resolved, rest, links = root, name:sub(#root + 1), 0
  while rest:find "[^/]" do
    local part
    part, rest = rest:match "^/*([^/]+)(.*)$"
    local target = file.readlink(resolved .. "/" .. part)
    if target then
      links, resolved, rest = links + 1, target:find "^/" and root or resolved, target .. rest
    elseif part == ".." then
      resolved = resolved == root and root or path.dirname(resolved)
    elseif part ~= "." then
      resolved = resolved .. "/" .. part
    end
    if links > MAX_SYMLINKS then
      return nil
    end
  end
  return resolved
end

---@param name string
---@param root string "" for this machine
---@return string|false
local function real_file(name, root)
  local real
  if root ~= "" and text.starts(name, root .. "/") then
    real = realpath_in(name, root)
  else
    real = file.realpath(name)
  end
  local status = real and file.stat(real)
  return status and status.kind == "file" and real or false
end

---A search path may name another user's directory, which the loader passes over too.
---@param directory string
---@param names string a pattern
---@return string[]
local function matching(directory, names)
  if not file.can_list(directory) then
    return {}
  end
  local found = {}
  for _, expanded in ipairs(pattern.expand(names)) do
    tables.append(found, tables.pluck(file.find(directory, expanded, true), "name"))
  end
  return tables.keys(tables.set(found))
end

---@param name string
---@param root string
---@return string
local function read_or_nothing(name, root)
  local real = real_file(name, root)
  return real and file.read(real) or ""
end

---@param name string
---@param root string
---@param directories string[]
---@param seen table<string, boolean>
local function read_ld_so_conf(name, root, directories, seen)
  seen[name] = true
  for line in read_or_nothing(name, root):gmatch "[^\n]+" do
    line = text.trim((line:gsub("#.*", "")))
    for included in (line:match "^include%s(.*)" or ""):gmatch "%S+" do
      included = path.tidy(included:find "^/" and root .. included or path.join(path.dirname(name), included))
      for _, match in ipairs(matching(path.dirname(included), path.basename(included))) do
        local next_name = path.join(path.dirname(included), match)
        if not seen[next_name] then
          read_ld_so_conf(next_name, root, directories, seen)
        end
      end
    end
    if line:find "^/" then
      directories[#directories + 1] = root .. line
    end
  end
end

local CACHE_MAGIC, CACHE_HEADER, CACHE_ENTRY = "glibc-ld.so.cache1.1", 48, 24

---Entries for particular processors are left out: a wheel should get the library that runs everywhere.
---@param bytes string of ld.so.cache; before glibc 2.32 a table in an older format comes first
---@param root string
---@return table<string, string[]>
local function parse_cache(bytes, root)
  local index, start = {}, bytes:find(CACHE_MAGIC, 1, true)
  local count = start and #bytes >= start + CACHE_HEADER and string.unpack("I4", bytes, start + #CACHE_MAGIC) or 0
  if count == 0 or start + CACHE_HEADER + count * CACHE_ENTRY > #bytes then
    return index
  end
  for entry = 0, count - 1 do
    local _, key, value, _, hwcap = string.unpack("I4I4I4I4i8", bytes, start + CACHE_HEADER + entry * CACHE_ENTRY)
    local name, place = bytes:match("^[^\0]+", start + key), bytes:match("^/[^\0]+", start + value)
    if name and place and hwcap == 0 then
      index[name] = tables.append(index[name] or {}, { root .. place })
    end
  end
  return index
end

local cache = { index = {} }

---@param root string
---@return table<string, string[]>
local function cache_index(root)
  local name = root .. "/etc/ld.so.cache"
  local key = name .. ((file.stat(name) or {}).stamp or "")
  if cache.key ~= key then
    cache = { key = key, index = parse_cache(read_or_nothing(name, root), root) }
  end
  return cache.index
end

---The regular file that a path leads to, or false.
---@type fun(name: string, root: string): string|false
M.real_file = trace.probe("library", function(name)
  return "the library " .. name
end, real_file)

---The names in a directory that match a pattern.
---@type fun(directory: string, names: string): string[]
M.matching = trace.probe("libraries", function(directory, names)
  return ("the libraries %s in %s"):format(names, directory)
end, matching)

---The files that ld.so.cache lists under a name, for all architectures.
---@type fun(name: string, root: string): string[]
M.cached = trace.probe("ld.so.cache", function(name)
  return "the loader's cache for " .. name
end, function(name, root)
  return cache_index(root)[name] or {}
end)

---The directories of ld.so.conf.
---@type fun(root: string): string[]
M.configured = trace.probe("ld.so.conf", function(root)
  return root .. "/etc/ld.so.conf"
end, function(root)
  local directories = {}
  read_ld_so_conf(root .. "/etc/ld.so.conf", root, directories, {})
  return directories
end)

---The directories of musl's path file, or its defaults.
---@type fun(name: string, root: string): string[]
M.musl_path = trace.probe("ld-musl.path", function(name, root)
  return root .. name
end, function(name, root)
  local listed = real_file(root .. name, root) and read_or_nothing(root .. name, root) or "/lib:/usr/local/lib:/usr/lib"
  return tables.map(text.matches(listed, "[^:\n]+"), function(directory)
    return root .. directory
  end)
end)

return M
