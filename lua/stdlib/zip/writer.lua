-- Writes zip archives: decides for each member whether it is compressed or copied, then makes one pass.
local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
local memory = require "pkgrun.base.memory"
local native = require "pkgrun.native.zip"
local paths = require "pkgrun.path"
local progress = require "pkgrun.output.progress"
local reuse = require "pkgrun.zip.reuse"
local rules = require "pkgrun.zip.rules"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"

local M = {}

M.MAX_LEVEL = native.MAX_LEVEL

---@class pkgrun.ZipMember
---@field name string
---@field executable? boolean
---@field content? pkgrun.Content
---@field entry? pkgrun.Entry a member of another archive
---@field original? pkgrun.Entry the member of another archive that `content` is an edit of
---@field late? fun(sha256_of: fun(index: integer): string): string for the last member: called when the rest is written

---@class pkgrun.ZipWriteOptions
---@field level? integer
---@field max_size? integer a larger archive is an error, and is not kept

---A member as the native writer takes it: with an `entry` only if that is deflated, and is to be copied as it is.
---@class pkgrun.PlannedMember: pkgrun.ZipMember
---@field sha256? string of the content; computed unless given
---@field splice? userdata which blocks of `original` it keeps
---@field key? string see reuse.lua
---@field record? string in place of a content: what an index says of a member of `donor`, which is to be copied
---@field donor? { file: pkgrun.Content }

local HEX_SIZE = 64

---@param level integer?
---@return integer
local function check_level(level)
  if level and (level < 0 or level > M.MAX_LEVEL) then
    failure.raise("the compression level must be from 0 to %d, not %d", M.MAX_LEVEL, level)
  end
  return level or native.USUAL_LEVEL
end

---@param member pkgrun.ZipMember
---@return integer
local function size_of(member)
  local source = member.content or member.entry
  return source and source.size or 0
end

---@param entry pkgrun.Entry that is to be compressed
---@return pkgrun.Content
local function unpacked(entry)
  if entry.size == 0 then
    return content.of_text ""
  end
  return entry.deflated and entry.content or content.range(entry.archive.file, entry.offset, entry.size)
end

---An original that deflate has not shrunk may never have been compressed, so the edit gets its own try.
---@param member pkgrun.ZipMember
---@return pkgrun.PlannedMember?
local function spliced(member)
  local edited, original = member.content, member.original
  local unedited = original and original.boundaries and original.content
  if not (edited and original and unedited) or original.compressed_size >= original.size
    or edited.path ~= unedited.path or edited.stamp ~= unedited.stamp then
    return nil
  end
  local start = unedited.pieces[1][1]
  local splice = native.plan_splice(edited, original.archive.file, original.offset, start, original.boundaries)
  return splice and { name = member.name, executable = member.executable, content = edited, original = original,
    splice = splice }
end

---Most members serve as they are, which for many small files saves more memory than anything else.
---@param members pkgrun.ZipMember[]
---@param level integer
---@return pkgrun.PlannedMember[]
local function plan(members, level)
  local entries = {}
  for _, member in ipairs(members) do
    if not member.content then
      entries[#entries + 1] = member.entry
    end
  end
  -- Other tools compress at the default level. To ask for more is to ask for a smaller file, so nothing is copied.
  local recompress = level > native.USUAL_LEVEL
  if recompress then
    archive.spool(entries)
  end
  archive.verify(entries)
  return tables.map(members, function(member)
    local entry = not member.content and member.entry
    if not entry then
      return not recompress and spliced(member) or member
    elseif entry.deflated and entry.size > 0 and not recompress then
      return member
    end
    return { name = member.name, executable = member.executable, content = unpacked(entry), sha256 = entry.sha256 }
  end)
end

---@param path string
---@param planned pkgrun.PlannedMember[]
---@param settings { level: integer, date: integer, max_size: integer? }
---@return string records for the index
local function write_planned(path, planned, settings)
  local late = planned[#planned].late
  local function make_late(digests)
    return content.of_text(assert(late)(function(index)
      local member = planned[index]
      if member.entry and not member.content then
        return member.entry.sha256
      end
      return digests:sub((index - 1) * HEX_SIZE + 1, index * HEX_SIZE)
    end))
  end
  memory.reclaim(#planned) -- libzip is about to allocate for each member
  local options = tables.merge(settings, { make_late = late and make_late })
  return native.write(path, planned, options, progress.start("writing " .. paths.basename(path)))
end

---An earlier archive may prove damaged, or another step may replace it meanwhile. Then all is compressed anew.
---@param path string
---@param planned pkgrun.PlannedMember[]
---@param settings table as for write_planned
---@return string records
local function write_reusing(path, planned, settings)
  local substituted = reuse.substitute(planned, settings.level)
  if substituted then
    local written, result = failure.try(write_planned, path, substituted, settings)
    if written then
      return result
    elseif not reuse.distrust(substituted, result) then
      error(result, 0)
    end
  end
  return write_planned(path, planned, settings)
end

---Writes the members, in order, and replaces `path` by rename.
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
  trace.will_write(path, { role = "product" })
  trace.packed(members)
  rules.check_members(path, members, size_of)
  local records = write_reusing(path, reuse.identify(plan(members, settings.level)), settings)
  trace.wrote { path }
  reuse.remember(path, settings.level, records)
end

return M
