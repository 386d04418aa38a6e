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

-- Members are written in batches, so that what is kept for each in the meantime does not add up.
local BATCH_SIZE = 2048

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

---@param members pkgrun.PlannedMember[]
---@return integer # the bytes that the writer reads of them
local function work_of(members)
  local work = 0
  for _, member in ipairs(members) do
    work = work + (member.content and member.content.size or member.entry and member.entry.compressed_size or 0)
  end
  return work
end

---@param path string
---@param planned pkgrun.PlannedMember[]
---@return fun(batch: pkgrun.PlannedMember[]): pkgrun.Reporter? # reports each batch as its share of the whole
local function start_progress(path, planned)
  local report, finished = progress.start("writing " .. paths.basename(path)), 0
  local whole = report and work_of(planned)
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

---@param planned pkgrun.PlannedMember[]
---@param digests string[] for each batch
---@return pkgrun.PlannedMember
local function make_late(planned, digests)
  local last = planned[#planned]
  local bytes = last.late(function(index)
    local member, start = planned[index], (index - 1) % BATCH_SIZE * HEX_SIZE
    if member.entry and not member.content then
      return member.entry.sha256
    end
    return digests[(index - 1) // BATCH_SIZE + 1]:sub(start + 1, start + HEX_SIZE)
  end)
  return { name = last.name, executable = last.executable, content = content.of_text(bytes) }
end

---@param path string
---@param planned pkgrun.PlannedMember[]
---@param settings { level: integer, date: integer, max_size: integer? }
---@param supply? pkgrun.ReuseSupply
---@return string records for the index
local function write_planned(path, planned, settings, supply)
  local output <close> = native.open(path, settings.level, settings.date)
  local reporter_for, records, digests = start_progress(path, planned), {}, {}
  local early = planned[#planned].late and #planned - 1 or #planned
  for first = 1, early, BATCH_SIZE do
    local batch = table.move(planned, first, math.min(first + BATCH_SIZE - 1, early), 1, {})
    local identified = reuse.identify(batch)
    local substituted = supply and reuse.substitute(identified, supply) or identified
    records[#records + 1], digests[#digests + 1] = output:add(substituted, reporter_for(batch))
  end
  if early < #planned then
    output:add { make_late(planned, digests) }
  end
  output:finish(settings.max_size)
  return table.concat(records)
end

---An earlier archive may prove damaged, or another step may replace it meanwhile. Then all is compressed anew.
---@param path string
---@param planned pkgrun.PlannedMember[]
---@param settings table as for write_planned
---@return string records
local function write_reusing(path, planned, settings)
  local supply = reuse.supply(settings.level)
  local written, result = failure.try(write_planned, path, planned, settings, supply)
  if written then
    return result
  elseif not reuse.distrust(supply, result) then
    error(result, 0)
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
  local records = write_reusing(path, plan(members, settings.level), settings)
  trace.wrote { path }
  reuse.remember(path, settings.level, records)
end

return M
