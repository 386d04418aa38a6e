-- Writes zip archives: decides for each member whether it is compressed or copied, then makes one pass.
local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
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
---@field late? pkgrun.LateText for the last member, in place of a content

---A text that depends on the digests of the other members.
---@class pkgrun.LateText
---@field part fun(first: integer, digests: string[]): string about some members, from that position on; called in order
---@field ending string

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

---Other tools compress at the default level. To ask for more is to ask for a smaller file, so nothing is copied.
---@param level integer
---@return boolean
local function recompresses(level)
  return level > native.USUAL_LEVEL
end

---@param members pkgrun.ZipMember[]
---@param level integer
local function prepare_entries(members, level)
  local entries = {}
  for _, member in ipairs(members) do
    if not member.content then
      entries[#entries + 1] = member.entry
    end
  end
  if recompresses(level) then
    archive.spool(entries)
  end
  archive.verify(entries)
end

---@param members pkgrun.ZipMember[]
---@param level integer
---@return pkgrun.PlannedMember[]
local function plan(members, level)
  local may_copy = not recompresses(level)
  return tables.map(members, function(member)
    local entry = not member.content and member.entry
    if not entry then
      return may_copy and spliced(member) or member
    elseif entry.deflated and entry.size > 0 and may_copy then
      return member
    end
    return { name = member.name, executable = member.executable, content = unpacked(entry), sha256 = entry.sha256 }
  end)
end

---@param members pkgrun.ZipMember[]
---@return integer # about as many bytes as the writer reads of them
local function work_of(members)
  local work = 0
  for _, member in ipairs(members) do
    work = work + (member.content and member.content.size or member.entry and member.entry.compressed_size or 0)
  end
  return work
end

---@param path string
---@param members pkgrun.ZipMember[]
---@return fun(batch: pkgrun.ZipMember[]): pkgrun.Reporter? # reports each batch as its share of the whole
local function start_progress(path, members)
  local report, finished = progress.start("writing " .. paths.basename(path)), 0
  local whole = report and work_of(members)
  return function(batch)
    if report then
      local before, share = finished, work_of(batch)
      finished = before + share
      return function(done, total)
        report(before + math.floor(share * (done / math.max(total, 1))), whole)
      end
    end
  end
end

---@param batch pkgrun.ZipMember[]
---@param computed string the native writer's digests
---@return string[]
local function digests_of(batch, computed)
  local digests = {}
  for i, member in ipairs(batch) do
    digests[i] = member.content and computed:sub((i - 1) * HEX_SIZE + 1, i * HEX_SIZE) or member.entry.sha256
  end
  return digests
end

---@param path string
---@param members pkgrun.ZipMember[]
---@param settings { level: integer, date: integer, max_size: integer? }
---@param supply? pkgrun.ReuseSupply
---@return string records for the index
local function write_batches(path, members, settings, supply)
  local output <close> = native.open(path, settings.level, settings.date)
  local late_text <close> = content.spill()
  local reporter_for, records, last = start_progress(path, members), {}, members[#members]
  for batch, first in tables.batches(members, last.late and #members - 1) do
    local planned = reuse.identify(plan(batch, settings.level))
    local recorded, digests = output:add(supply and reuse.substitute(planned, supply) or planned, reporter_for(batch))
    records[#records + 1] = recorded
    if last.late then
      late_text:add(last.late.part(first, digests_of(batch, digests)))
    end
  end
  if last.late then
    late_text:add(last.late.ending)
    output:add { { name = last.name, executable = last.executable, content = late_text:content() } }
  end
  output:finish(settings.max_size)
  return table.concat(records)
end

---An earlier archive may prove damaged, or another step may replace it meanwhile. Then all is compressed anew.
---@param path string
---@param members pkgrun.ZipMember[]
---@param settings table as for write_batches
---@return string records
local function write_reusing(path, members, settings)
  local supply = reuse.supply(settings.level)
  local written, result = failure.try(write_batches, path, members, settings, supply)
  if written then
    return result
  elseif not reuse.distrust(supply, result) then
    error(result, 0)
  end
  return write_batches(path, members, settings)
end

---The content of a late member, for a caller that knows the digests of all others.
---@param late pkgrun.LateText
---@param digests string[]
---@return pkgrun.Content
function M.late_content(late, digests)
  return content.of_text(late.part(1, digests) .. late.ending)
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
  prepare_entries(members, settings.level)
  local records = write_reusing(path, members, settings)
  trace.wrote { path }
  reuse.remember(path, settings.level, records)
end

return M
