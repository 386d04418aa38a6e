-- The `zip` module: list, pack and unpack zip archives.
local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local pattern = require "pkgrun.sys.pattern"
local schema = require "pkgrun.base.schema"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"
local writer = require "pkgrun.zip.writer"

local M = {}

local PACK_FIELDS = tables.merge(selection.FIELDS, { level = "integer" })

---@class pkgrun.ZipListing
---@field name string
---@field size integer
---@field compressed_size integer
---@field executable boolean

---@class pkgrun.ZipPackOptions
---@field [integer] string|string[] patterns
---@field from? string the directory where the patterns start
---@field into? string a directory in the archive
---@field as? string the name of a single file in the archive
---@field flatten? boolean
---@field optional? boolean
---@field level? integer 0 (stored) to 12 (smallest)

---The files in an archive, in its order.
---@param path string
---@return pkgrun.ZipListing[]
function M.list(path)
  return tables.map(archive.open(schema.value("zip.list: the path", path, "string!")).entries, function(entry)
    return {
      name = entry.name,
      size = entry.size,
      compressed_size = entry.compressed_size,
      executable = entry.executable,
    }
  end)
end

---A wildcard also finds the archive that the last run wrote, which would then grow with each run.
---@param matches pkgrun.Match[]
---@param path string
---@return pkgrun.Match[]
local function without_archive(matches, path)
  local earlier = file.stat(path)
  return tables.filter(matches, function(match)
    return not content.comes_from(match, earlier)
  end)
end

---Writes the selected files to an archive. The same files always give the same bytes.
---
---    zip.pack("dist/sdk.zip", { "include/**", "lib/*.so", from = "build", into = "sdk" })
---@param path string
---@param files string|pkgrun.ZipPackOptions
---@return string path
function M.pack(path, files)
  schema.value("zip.pack: the path", path, "string!")
  local options = schema.check("zip.pack", type(files) == "string" and { files } or files, PACK_FIELDS)
  if path:lower():find "%.tar$" or path:lower():find "%.tar%.[gbx]z2?$" or path:lower():find "%.tgz$" then
    log.warn("%s is named like a tar archive, but zip.pack writes a zip, which tar cannot read; use tar.pack", path)
  end
  local level = options.level
  options.level = nil
  local selected = without_archive(selection.files(options, "copy"), path)
  trace.read(tables.pluck(selected, "path"))
  local members = tables.map(selected, function(match)
    return { name = match.name, executable = match.executable, content = match }
  end)
  writer.write(path, members, { level = level })
  return path
end

---Writes an archive's files below a directory.
---
---    zip.unpack("sdk.zip", "build/sdk", { "sdk/include", "!**/*.inc" })
---@param path string
---@param dir string
---@param patterns? string|string[] the members wanted; by default, all
---@return string[] paths
function M.unpack(path, dir, patterns)
  if schema.value("zip.unpack: the directory", dir, "string!") == "" then
    failure.raise 'zip.unpack: the name of the directory is empty; write "." for the base directory'
  end
  local opened = archive.open(schema.value("zip.unpack: the path", path, "string!"))
  if not patterns then
    return archive.extract(opened, dir)
  end
  patterns = schema.value("zip.unpack: the patterns", patterns, "strings")
  local wanted = tables.set(pattern.filter(patterns, tables.pluck(opened.entries, "name")))
  if not next(wanted) then
    failure.raise("nothing in %s matches %s", path, table.concat(patterns, ", "))
  end
  return archive.extract(opened, dir, tables.filter(opened.entries, function(entry) return wanted[entry.name] end))
end

return failure.public(M)
