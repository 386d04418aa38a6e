-- The `tar` module: pack tar archives.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local paths = require "pkgrun.path"
local schema = require "pkgrun.base.schema"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"
local writer = require "pkgrun.tar.writer"

local M = {}

local PACK_FIELDS = tables.merge(selection.FIELDS, { level = "integer", links = "boolean" })

---@class pkgrun.TarPackOptions
---@field [integer] string|string[] patterns
---@field from? string the directory where the patterns start
---@field into? string a directory in the archive
---@field as? string the name of a single file in the archive
---@field flatten? boolean
---@field optional? boolean
---@field links? boolean false follows symlinks, which are otherwise kept
---@field level? integer 0 (stored) to 12 (smallest)

---@param match pkgrun.Match
---@return pkgrun.TarMember
local function member_of(match)
  if match.kind == "link" then
    return { name = match.name, link = file.readlink(match.path) }
  end
  return { name = match.name, executable = match.executable, content = match }
end

---What the names in an archive stand for.
---@param members pkgrun.TarMember[]
---@return table<string, "file"|"directory"|"link">
local function kinds_of(members)
  local kinds = { ["."] = "directory" }
  for _, member in ipairs(members) do
    kinds[member.name] = member.link and "link" or "file"
    local directory = paths.dirname(member.name)
    while not kinds[directory] do
      kinds[directory], directory = "directory", paths.dirname(directory)
    end
  end
  return kinds
end

---A link that leads through another is left to that one.
---@param member pkgrun.TarMember
---@param kinds table<string, string>
---@return boolean
local function leads_to_member(member, kinds)
  local reached = paths.dirname(member.name)
  for part in member.link:gmatch "[^/]+" do
    reached = paths.normalize(reached .. "/" .. part)
    if kinds[reached] ~= "directory" then
      break
    end
  end
  return kinds[reached] ~= nil and not paths.is_absolute(member.link)
end

---"lib/*.so" takes libfoo.so without the libfoo.so.1 that it stands for, and only a user of the archive would notice.
---@param path string
---@param members pkgrun.TarMember[]
local function warn_of_loose_links(path, members)
  local kinds = kinds_of(members)
  local loose = tables.filter(members, function(member)
    return member.link and not leads_to_member(member, kinds)
  end)
  if loose[1] then
    local others = loose[2] and (", like %d more,"):format(#loose - 1) or ""
    log.warn("%s: the link %s -> %s%s leads to nothing in the archive; select its target too, or set links = false",
      path, text.printable(loose[1].name), text.printable(loose[1].link), others)
  end
end

---Writes the selected files and symlinks to a .tar or a .tar.gz. The same files always give the same bytes.
---
---    tar.pack("dist/sdk.tar.gz", { "include", "lib", from = "build", into = "sdk" })
---@param path string
---@param files string|pkgrun.TarPackOptions
---@return string path
function M.pack(path, files)
  schema.value("tar.pack: the path", path, "string!")
  local options = schema.check("tar.pack", files, PACK_FIELDS)
  options.links = options.links ~= false
  local earlier = file.stat(path) -- a wildcard also finds the archive that the last run wrote
  local selected = tables.filter(selection.files(options, "copy"), function(match)
    return not content.comes_from(match, earlier)
  end)
  trace.read(tables.pluck(selected, "path"))
  local members = tables.map(selected, member_of)
  writer.write(path, members, { level = options.level })
  warn_of_loose_links(path, members)
  return path
end

M.pack = schema.without_spare_arguments("tar.pack", M.pack)

return failure.public(M)
