-- Writes tar archives, plain or gzipped.
local content = require "pkgrun.sys.content"
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.tar"
local native_zip = require "pkgrun.native.zip"
local paths = require "pkgrun.path"
local progress = require "pkgrun.output.progress"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.TarMember
---@field name string
---@field content? pkgrun.Content of a file
---@field executable? boolean
---@field link? string the target of a symlink

local USUAL_DATE = 315532800 -- 1980, as in a wheel. GNU tar warns of the year 1970.
local NOTHING = content.of_text ""

---@param path string
---@return boolean
local function is_gzipped(path)
  local name = path:lower()
  if text.ends(name, ".tar.gz") or text.ends(name, ".tgz") then
    return true
  elseif not text.ends(name, ".tar") then
    failure.raise('cannot write "%s": the name of a tar archive must end in .tar, .tar.gz or .tgz', path)
  end
  return false
end

---@param path string
---@param level? integer
local function check_level(path, level)
  if level and not is_gzipped(path) then
    failure.raise("%s is not compressed, so it has no level; leave that out, or name it %s.gz", path, path)
  elseif level and (level < 0 or level > native_zip.MAX_LEVEL) then
    failure.raise("the compression level must be from 0 to %d, not %d", native_zip.MAX_LEVEL, level)
  end
end

---@param member pkgrun.TarMember
---@return string?
local function fault_of(member)
  local parts = "/" .. member.name .. "/"
  if parts:find "/%.?%.?/" then
    return 'must have a relative name, with no empty, "." or ".." part'
  elseif not utf8.len(member.name) then
    return "has a name that is not UTF-8"
  elseif member.link and not utf8.len(member.link) then
    return "links to a name that is not UTF-8"
  end
  return nil
end

---@param path string
---@param members pkgrun.TarMember[]
local function check_members(path, members)
  local function refuse(name, fault)
    if fault then
      failure.raise('%s: member "%s" %s', path, text.printable(name), fault)
    end
  end
  if #members == 0 then
    failure.raise("%s would have no members", path)
  end
  for _, member in ipairs(members) do
    refuse(member.name, fault_of(member))
  end
  refuse(native_zip.find_clash(tables.pluck(members, "name")))
end

---Writes the members, in order, and replaces `path` by rename. Its ending says whether it is compressed.
---@param path string
---@param members pkgrun.TarMember[]
---@param options { level?: integer, date?: integer } SOURCE_DATE_EPOCH comes before the date
function M.write(path, members, options)
  local date = env.source_date_epoch() or options.date or USUAL_DATE
  local settings = { gzip = is_gzipped(path), level = options.level, date = date }
  check_level(path, options.level)
  check_members(path, members)
  trace.will_write(path, { role = "product" })
  trace.packed(members)
  local contents = tables.map(members, function(member)
    return member.content or NOTHING
  end)
  native.write(path, members, contents, settings, progress.start("writing " .. paths.basename(path)))
  trace.wrote(path)
end

return M
