-- Compresses members ahead of their archive, so that its exact size is known before it is written. Writing then copies.
local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local file = require "pkgrun.native.file"
local native = require "pkgrun.native.zip"
local path = require "pkgrun.path"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local writer = require "pkgrun.zip.writer"

local M = {}

local HEADERS_SIZE, END_SIZE = 30 + 46, 22
local ZIP64_SIZE, ZIP64_END_SIZE = 20 + 28, 56 + 20
local MOST_MEMBERS, MOST_BYTES = 0xffff, 0xf0000000 -- without zip64
local DATE_OFFSET, DATE_SIZE = 10, 4

---@class pkgrun.Stage
---@field level integer
---@field private entries table<pkgrun.Content|pkgrun.Entry, pkgrun.Entry> by the source of their bytes
---@field private directory string
---@field private batches pkgrun.Archive[]
local Stage = {}
Stage.__index = Stage

function Stage:__close()
  file.remove(self.directory)
end

---@param member pkgrun.ZipMember|pkgrun.Member
---@return pkgrun.Entry? # where its compressed bytes lie, if they exist yet
function Stage:entry(member)
  local entry = not member.content and member.entry
  if entry and entry.deflated and entry.size > 0 and self.level <= native.USUAL_LEVEL then
    return entry
  end
  return self.entries[member.content or member.entry]
end

---@param members (pkgrun.ZipMember|pkgrun.Member)[]
function Stage:compress(members)
  local lacking = tables.filter(members, function(member)
    return not (member.late or self:entry(member))
  end)
  if not lacking[1] then
    return
  end
  local numbered, digests = {}, {}
  for index, member in ipairs(lacking) do
    numbered[index] = tables.merge(member, { name = tostring(index) })
  end
  local function collect_digests(first, some)
    table.move(some, 1, #some, first, digests)
    return ""
  end
  numbered[#numbered + 1] = { name = "end", late = { part = collect_digests, ending = "" } }
  local batch = path.join(self.directory, tostring(#self.batches), "members")
  writer.write(batch, numbered, { level = self.level })
  local opened = archive.open(batch)
  table.insert(self.batches, opened)
  for index, member in ipairs(lacking) do
    opened.entries[index].sha256 = digests[index]
    self.entries[member.content or member.entry] = opened.entries[index]
  end
end

---Compresses all members of an archive.
---@param members pkgrun.ZipMember[]
---@return pkgrun.ZipMember[] # the same, but a late one has its content
function Stage:seal(members)
  self:compress(members)
  local sealed, last = tables.copy(members), members[#members]
  if last.late then
    local digests = tables.map(table.move(members, 1, #members - 1, 1, {}), function(member)
      return assert(self:entry(member)).sha256 --[[@as string]]
    end)
    local bytes = writer.late_content(last.late, digests)
    sealed[#sealed] = { name = last.name, executable = last.executable, content = bytes }
    self:compress { sealed[#sealed] }
  end
  return sealed
end

---What a member adds to an archive, beside its bytes.
---@param name string
---@return integer
function M.overhead(name)
  return HEADERS_SIZE + 2 * #name
end

---The size of the archive. Where that needs zip64, it is at most this.
---@param sealed pkgrun.ZipMember[]
---@return integer
function Stage:size(sealed)
  local size, largest = END_SIZE, 0
  for _, member in ipairs(sealed) do
    local entry = assert(self:entry(member))
    size, largest = size + M.overhead(member.name) + entry.compressed_size, math.max(largest, entry.size)
  end
  if math.max(size, largest) >= MOST_BYTES then
    return size + ZIP64_END_SIZE + ZIP64_SIZE * #sealed
  end
  return #sealed > MOST_MEMBERS and size + ZIP64_END_SIZE or size
end

---@param sealed pkgrun.ZipMember[]
---@return table<string, pkgrun.Entry>
function Stage:by_name(sealed)
  local entries = {}
  for _, member in ipairs(sealed) do
    entries[member.name] = self:entry(member)
  end
  return entries
end

---@param entry pkgrun.Entry
---@return pkgrun.Content
local function compressed_bytes(entry)
  return content.range(entry.archive.file, entry.offset, entry.compressed_size)
end

---Whether an archive is already what `write` would make of the members.
---@param existing pkgrun.Archive
---@param sealed pkgrun.ZipMember[]
---@return boolean
function Stage:equals(existing, sealed)
  local function date(opened)
    return content.read(opened.file, DATE_OFFSET, DATE_SIZE)
  end
  local has_size = existing.file.size == self:size(sealed) and #existing.entries == #sealed
  if not has_size or date(existing) ~= date(self.batches[1]) then
    return false
  end
  local ranges = {}
  for index, member in ipairs(sealed) do
    local old, new = existing.entries[index], assert(self:entry(member))
    if old.name ~= member.name or old.executable ~= member.executable or old.crc ~= new.crc or old.size ~= new.size then
      return false
    end
    tables.append(ranges, { compressed_bytes(old), compressed_bytes(new) })
  end
  local digests = content.sliced_digests(ranges)
  for index = 1, #digests, 2 do
    if digests[index] ~= digests[index + 1] then
      return false
    end
  end
  return true
end

---In a recipe the writer finds by itself what it has compressed, and so remembers that for the next run too.
---@param target string
---@param sealed pkgrun.ZipMember[]
---@param max_size? integer
function Stage:write(target, sealed, max_size)
  local is_recipe = context.get().state_dir ~= nil
  local level = is_recipe and self.level or math.min(self.level, native.USUAL_LEVEL)
  writer.write(target, tables.map(sealed, function(member)
    local may_be_spliced = member.original and level <= native.USUAL_LEVEL
    if is_recipe and not may_be_spliced then
      return member
    end
    return { name = member.name, executable = member.executable, entry = self:entry(member) }
  end), { level = level, max_size = max_size })
end

---Its temporary files go when the variable is closed.
---@param level? integer
---@return pkgrun.Stage
function M.new(level)
  local parent = os.getenv "TMPDIR" or ""
  local directory = context.get().tmp_dir and scratch.directory "sizes"
    or file.mkdtemp(path.join(parent ~= "" and parent or "/tmp", "pkgrun-"))
  return setmetatable({ level = level or native.USUAL_LEVEL, entries = {}, batches = {}, directory = directory }, Stage)
end

return M
