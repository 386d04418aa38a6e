-- Writes zip archives: decides for each member whether it is compressed or copied, then makes one pass.
local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.content"
local env = require "pkgrun.env"
local failure = require "pkgrun.failure"
local native = require "pkgrun.native.zip"
local paths = require "pkgrun.path"
local progress = require "pkgrun.progress"
local reuse = require "pkgrun.zip.reuse"
local rules = require "pkgrun.zip.rules"
local tables = require "pkgrun.tables"
local trace = require "pkgrun.trace"

local M = {}

M.MAX_LEVEL = native.MAX_LEVEL

---@class pkgrun.ZipMember
---@field name string
---@field executable? boolean
---@field content? pkgrun.Content
---@field entry? pkgrun.Entry a member of another archive
---@field late? fun(sha256_by_name: table<string, string>): string written last, when all digests are known

---@class pkgrun.ZipWriteOptions
---@field level? integer
---@field max_size? integer a larger archive is an error, and is not kept

---A member as the native writer takes it.
---@class pkgrun.PlannedMember
---@field name string
---@field executable? boolean
---@field size integer unpacked
---@field content? pkgrun.Content
---@field raw? boolean the content is deflated already, and `crc` and `sha256` are given
---@field crc? integer set by writing, if it has a key
---@field sha256? string computed unless given
---@field offset? integer set by writing, if it has a key
---@field compressed_size? integer set by writing, if it has a key
---@field key? string see reuse.lua
---@field packed_sha256? string of the compressed bytes; verified if the member is raw
---@field late? fun(sha256_by_name: table<string, string>): string

---@param level integer?
---@return integer
local function check_level(level)
  if level and (level < 0 or level > M.MAX_LEVEL) then
    failure.raise("the compression level must be from 0 to %d, not %d", M.MAX_LEVEL, level)
  end
  return level or native.USUAL_LEVEL
end

---@param planned pkgrun.PlannedMember
---@param entry pkgrun.Entry verified
---@param recompress boolean
local function plan_entry(planned, entry, recompress)
  planned.size, planned.sha256 = entry.size, entry.sha256
  if entry.size == 0 then
    planned.content = content.of_text ""
  elseif entry.deflated and recompress then
    planned.content = entry.content
  else
    planned.content = content.range(entry.archive.file, entry.offset, entry.compressed_size)
    planned.raw, planned.crc = entry.deflated, entry.crc
  end
end

---@param members pkgrun.ZipMember[]
---@param level integer
---@return pkgrun.PlannedMember[] # with the late ones last
local function plan(members, level)
  local entries, early, late = {}, {}, {}
  for _, member in ipairs(members) do
    entries[#entries + 1] = not member.content and member.entry or nil
  end
  -- Other tools compress at the default level. To ask for more is to ask for a smaller file, so nothing is copied.
  local recompress = level > native.USUAL_LEVEL
  if recompress then
    archive.spool(entries)
  end
  archive.verify(entries)
  for _, member in ipairs(members) do
    local planned = { name = member.name, executable = member.executable, content = member.content, size = 0 }
    if member.content then
      planned.size = member.content.size
    elseif member.entry then
      plan_entry(planned, member.entry, recompress)
    else
      planned.late = assert(member.late, "a member needs a content, an entry or a late function")
    end
    table.insert(planned.late and late or early, planned)
  end
  return tables.append(early, late)
end

---@param path string
---@param planned pkgrun.PlannedMember[] with the late ones last
---@param settings { level: integer, date: integer, max_size: integer? }
local function write_planned(path, planned, settings)
  local late = tables.filter(planned, function(member)
    return member.late
  end)
  for _, member in ipairs(late) do
    member.content = nil -- an earlier attempt may have got as far as filling it
  end
  local function fill_late()
    local digests = {}
    for i = 1, #planned - #late do
      digests[planned[i].name] = planned[i].sha256
    end
    for _, member in ipairs(late) do
      member.content = content.of_text(member.late(digests))
    end
  end
  local options = tables.merge(settings, { late_count = #late, fill_late = fill_late })
  native.write(path, planned, options, progress.start("writing " .. paths.basename(path)))
end

---An earlier archive may prove damaged, or another step may replace it meanwhile. Then all is compressed anew.
---@param path string
---@param planned pkgrun.PlannedMember[]
---@param settings table as for write_planned
---@return pkgrun.PlannedMember[] written
local function write_reusing(path, planned, settings)
  local substituted = reuse.substitute(planned)
  if substituted then
    if failure.try(write_planned, path, substituted, settings) then
      return substituted
    end
    reuse.distrust(substituted)
  end
  write_planned(path, planned, settings)
  return planned
end

---Writes the members, in order but for the late ones, and replaces `path` by rename.
---@param path string
---@param members pkgrun.ZipMember[]
---@param options? pkgrun.ZipWriteOptions
function M.write(path, members, options)
  options = options or {}
  local date = env.source_date_epoch() or 0
  local settings = { level = check_level(options.level), date = date, max_size = options.max_size }
  if #members == 0 then
    failure.raise("%s would have no members", path)
  end
  trace.will_write { path }
  local planned = plan(members, settings.level)
  rules.check_members(path, planned)
  reuse.identify(planned, settings.level)
  local written = write_reusing(path, planned, settings)
  trace.wrote { path }
  reuse.remember(path, written)
end

return M
