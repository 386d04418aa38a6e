-- Reads what `with` names: other wheels, and the distributions that are installed in a directory. None is judged.
local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local disk = require "pkgrun.loader.disk"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local headers = require "pkgrun.metadata.headers"
local manifest = require "pkgrun.zip.split_manifest"
local path = require "pkgrun.path"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"
local wheel_name = require "pkgrun.metadata.name"

local M = {}

---A wheel's path or value, a step that makes one, a virtual environment, a site-packages, a directory of wheels, or a
---list of these.
---@alias pkgrun.With string|table

---Nothing more than the name is read before one of the functions is called.
---@class pkgrun.Distribution
---@field name string in normal form
---@field version string
---@field tags? pkgrun.Tags of a wheel
---@field requirements fun(): string[]
---@field libraries fun(): string[] the names of its files that look like libraries, as in RECORD
---@field contents fun(names: string[]): (pkgrun.Content|false)[] false for a file that is gone

---@param name string
---@return boolean
local function looks_like_library(name)
  return name:find "%.so$" ~= nil or name:find "%.so%.[^/]*$" ~= nil
end

---@param metadata string
---@param label string
---@return string[]
local function requirements_in(metadata, label)
  return headers.all(headers.parse(text.clean(metadata), label), "Requires-Dist")
end

---A repair and its check, or the checks of several wheels, inflate a dependency once between them.
---@type table<string, table<string, pkgrun.Entry>>
local opened = {}

---@param wheel string
---@return table<string, pkgrun.Entry>
local function entries_of(wheel)
  trace.read(wheel)
  local key = wheel .. ((file.stat(wheel) or {}).stamp or "")
  if not opened[key] then
    local by_name = {}
    for _, entry in ipairs(archive.open(wheel).entries) do
      if entry.name:find "^[^/]*%.dist%-info/METADATA$" then
        by_name.METADATA = entry
      elseif looks_like_library(entry.name) then
        by_name[entry.name] = entry
      end
    end
    opened[key] = by_name.METADATA and by_name or failure.raise("%s has no METADATA, so it is not a wheel", wheel)
  end
  return opened[key]
end

---@param wheel string
---@return pkgrun.Distribution
function M.of_file(wheel)
  local parts = wheel_name.parse(path.basename(wheel))
  return {
    name = wheel_name.normalise(parts.name),
    version = parts.version,
    tags = parts.tags,
    requirements = function()
      return requirements_in(archive.read(entries_of(wheel).METADATA), wheel .. ": METADATA")
    end,
    libraries = function()
      return tables.filter(tables.keys(entries_of(wheel)), looks_like_library)
    end,
    contents = function(names)
      local by_name = entries_of(wheel)
      local entries = tables.map(names, function(name) return by_name[name] end)
      archive.spool(entries)
      return tables.map(entries, archive.content)
    end,
  }
end

---@param w pkgrun.Wheel
---@return pkgrun.Distribution
function M.of_value(w)
  return {
    name = wheel_name.normalise(w.metadata.name),
    version = w.metadata.version --[[@as string]],
    requirements = function() return headers.all(w.core, "Requires-Dist") end,
    libraries = function() return w:elves() end,
    contents = function(names)
      return tables.map(names, function(name) return w:content(name) end)
    end,
  }
end

---A wheel and those parts of its split that lie beside it. The others are requirements that were not given.
---@param wheel string
---@return pkgrun.Distribution[]
local function file_with_parts(wheel)
  local found = { M.of_file(wheel) }
  for _, part in ipairs(manifest.read(wheel).parts or {}) do
    local beside = manifest.find_part(wheel, part, {})
    if beside then
      found[#found + 1] = M.of_file(beside)
    end
  end
  return found
end

---A wheel value requires its parts only once it is written.
---@param w pkgrun.Wheel
---@return pkgrun.Distribution[]
local function value_with_parts(w)
  local main, parts = M.of_value(w), tables.map(w.splitting and w.splitting.parts or {}, M.of_value)
  local requirements = tables.append(main.requirements(), tables.pluck(parts, "name"))
  main.requirements = function() return requirements end
  return tables.append({ main }, parts)
end

---@param site string
---@param dist_info string
---@return pkgrun.Distribution
local function installed(site, dist_info)
  local name, version = dist_info:match "^([^-]*)%-?(.*)%.dist%-info$"
  local function read(base)
    local full = path.join(site, dist_info, base)
    return fs.exists(full) and fs.read(full) or "", full
  end
  return {
    name = wheel_name.normalise(name),
    version = version,
    requirements = function() return requirements_in(read "METADATA") end,
    libraries = function()
      local names = text.matches(read "RECORD", '"?([^\n]-)"?,[^,\n]*,[^,\n]*%f[\n\0]')
      return tables.filter(names, looks_like_library)
    end,
    contents = function(names)
      local files = tables.map(names, function(member) return path.join(site, member) end)
      trace.read(files)
      return tables.map(files, function(full)
        return (file.stat(full) or {}).kind == "file" and content.of_file(full)
      end)
    end,
  }
end

---@param directory string
---@return pkgrun.Distribution[]
local function in_directory(directory)
  local sites, found = { directory }, {}
  for _, lib in ipairs { "lib", "lib64" } do
    for _, python in ipairs(disk.matching(path.join(directory, lib), "{python,pypy}*")) do
      sites[#sites + 1] = path.join(directory, lib, python, "site-packages")
    end
  end
  for _, site in ipairs(sites) do
    for _, dist_info in ipairs(disk.matching(site, "*.dist-info")) do
      found[#found + 1] = installed(site, dist_info)
    end
  end
  for _, wheel in ipairs(disk.matching(directory, "*.whl")) do
    found[#found + 1] = M.of_file(path.join(directory, wheel))
  end
  if #found == 0 and #sites == 1 then
    failure.raise("with: %s has no wheel and no .dist-info, and is not a virtual environment; for a directory of "
      .. "libraries to graft, use search (--search)", directory)
  end
  return found
end

---@param with? pkgrun.With|false
---@return pkgrun.Distribution[]
function M.named_by(with)
  if not with then
    return {}
  elseif type(schema.value("with", with, "string|table")) == "string" then
    ---@cast with string
    if fs.is_dir(with) then
      return in_directory(with)
    elseif not fs.exists(with) or not text.ends(with, ".whl") then
      failure.raise("with: %s is %s; give a wheel, a virtual environment or a site-packages", with,
        fs.exists(with) and "neither a wheel nor a directory" or "missing")
    end
    return file_with_parts(with)
  elseif (getmetatable(with) or {}).__name == "step" then
    return M.named_by(with.result or failure.raise("with: the %s has no result to read", with))
  elseif (getmetatable(with) or {}).__name == "wheel" then
    return value_with_parts(with --[[@as pkgrun.Wheel]])
  elseif with.site_packages then
    return in_directory(with.site_packages)
  end
  local found = {}
  for _, item in ipairs(schema.check("with", with, { ["..."] = "string|table" })) do
    tables.append(found, M.named_by(item))
  end
  return found
end

return M
