-- Remembers the members that a recipe has compressed, so that the next archive can copy them.
--
-- For each archive written, the recipe's state has an index: for each member a key that stands for its
-- source, edits and level, where its compressed bytes lie, and their CRC. Those bytes are summed again
-- while they are copied, so nothing else about the archive needs to be trusted.
local archive = require "pkgrun.zip.archive"
local build = require "pkgrun.native.build"
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local native = require "pkgrun.native.zip"
local paths = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"

local M = {}

-- Below this, compressing costs no more than keeping the books.
local SMALLEST = 2048

local SEAL_SIZE = 64
local HEADER = "<s4s4i8" -- maker, the archive's path, its size
local RECORD = "<c64c64I4I4i8i8" -- key, sha256, packed_crc, crc, offset, compressed_size

---A member of an earlier archive, with as much of a pkgrun.Entry as the writer needs.
---@class pkgrun.Donation
---@field archive { file: pkgrun.Content }
---@field offset integer
---@field compressed_size integer
---@field size? integer set once a member takes it
---@field crc integer
---@field sha256 string
---@field packed_crc integer of the compressed bytes, which are verified as they are copied

local maker ---@type string?

---Another compressor could give other bytes, and then a clean build would differ.
---@return string
local function this_maker()
  if not maker then
    local library = file.stat(native.COMPRESSOR_FILE)
    maker = build.id .. (library and content.sha256({ library })[1] or "")
  end
  return maker
end

---@return string
local function index_directory()
  return context.get().state_dir .. "/members"
end

---@param path string an archive's, absolute
---@return string
local function index_of(path)
  return index_directory() .. "/" .. content.sha256_text(path)
end

---@param source pkgrun.Content
---@return string
local function describe_pieces(source)
  local parts = {}
  for i, piece in ipairs(source.pieces) do
    parts[i] = type(piece) == "string" and string.pack("<c1s8", "b", piece)
      or type(piece) == "table" and string.pack("<c1i8i8", "c", piece[1], piece[2])
      or string.pack("<c1i8", "z", piece --[[@as integer]])
  end
  return table.concat(parts)
end

---The digests of the members' source files, which the step has mostly taken already.
---@param members pkgrun.PlannedMember[]
---@return table<pkgrun.PlannedMember, string|false>
local function source_digests(members)
  local from_files = tables.filter(members, function(member)
    return member.content.path and not member.sha256 and not archive.is_temporary(member.content)
  end)
  local sources, digests = tables.pluck(from_files, "content"), {}
  for i, digest in ipairs(trace.sha256(tables.pluck(sources, "path")) or {}) do
    -- A source that is no longer as it was planned is left for the writer to complain of.
    local now = file.stat(sources[i].path)
    digests[from_files[i]] = now and now.stamp == sources[i].stamp and digest
  end
  return digests
end

---Gives a `key` to a copy of each member that is worth remembering: its digest if that is cheap to know, and
---otherwise its source's digest and its edits. A digest found here also spares the writer the hashing.
---@param members pkgrun.PlannedMember[]
---@param level integer
---@return pkgrun.PlannedMember[]
function M.identify(members, level)
  if not context.get().state_dir then
    return members
  end
  local worthy = {}
  local identified = tables.map(members, function(member)
    -- A spliced member's bytes depend on its original's too, and it is cheap to make again.
    if not member.content or member.content.size < SMALLEST or member.splice then
      return member
    end
    worthy[#worthy + 1] = {
      name = member.name, executable = member.executable, content = member.content, sha256 = member.sha256,
    }
    return worthy[#worthy]
  end)
  local digests, unknown = source_digests(worthy), {}
  for _, member in ipairs(worthy) do
    if digests[member] and member.content.pieces then
      member.key = content.sha256_text(("%d %s "):format(level, digests[member]) .. describe_pieces(member.content))
    else
      member.sha256 = member.sha256 or digests[member] or nil
      if not member.sha256 then
        unknown[#unknown + 1] = member
      end
    end
  end
  for i, sha256 in ipairs(content.sha256(tables.pluck(unknown, "content"))) do
    unknown[i].sha256 = sha256
  end
  for _, member in ipairs(worthy) do
    member.key = member.key or content.sha256_text(level .. " " .. member.sha256)
  end
  return identified
end

---@param index string a path
---@return string? body
---@return integer? position of the first record
---@return pkgrun.Content? donor
local function open_index(index)
  local sealed = file.read(index)
  local body = sealed:sub(SEAL_SIZE + 1)
  if content.sha256_text(body) ~= sealed:sub(1, SEAL_SIZE) then
    return nil
  end
  local made_by, path, size, position = HEADER:unpack(body)
  local donor = content.of_file(path)
  return made_by == this_maker() and donor.size == size and body or nil, position, donor
end

---Adds an index's offers for the wanted keys. An index that can never serve again is removed.
---@param index string a path
---@param offers table<string, pkgrun.Donation|false> false where a key is wanted
local function read_index(index, offers)
  local readable, body, position, donor = failure.try(open_index, index)
  if not (readable and body) then
    os.remove(index)
    return
  end
  local earlier = { file = donor }
  while position <= #body do
    local key, sha256, packed_crc, crc, offset, compressed_size, next_position = RECORD:unpack(body, position)
    if offers[key] == false then
      offers[key] = {
        archive = earlier, offset = offset, compressed_size = compressed_size, crc = crc, sha256 = sha256,
        packed_crc = packed_crc,
      }
    end
    position = next_position
  end
end

---The members, with a copy from an earlier archive in place of each that has one.
---@param members pkgrun.PlannedMember[] identified
---@return pkgrun.PlannedMember[]? # nil if there is nothing to copy
function M.substitute(members)
  local offers, found = {}, false
  for _, member in ipairs(members) do
    if member.key then
      offers[member.key] = false
    end
  end
  if next(offers) then
    for _, index in ipairs(file.find(index_directory(), "*")) do
      read_index(index.path, offers)
    end
  end
  local substituted = tables.map(members, function(member)
    local offer = offers[member.key]
    if not offer then
      return member
    end
    found, offer.size = true, member.content.size
    return { name = member.name, executable = member.executable, key = member.key, entry = offer }
  end)
  return found and substituted or nil
end

---If a write failed on an archive that it was to copy from, forgets that archive.
---@param members pkgrun.PlannedMember[] from `substitute`
---@param problem pkgrun.Failure
---@return boolean forgotten
function M.distrust(members, problem)
  for _, member in ipairs(members) do
    if member.key and member.entry and member.entry.archive.file.path == problem.path then
      os.remove(index_of(problem.path))
      return true
    end
  end
  return false
end

---@param path string
---@param members pkgrun.PlannedMember[]
local function write_index(path, members)
  local parts = { HEADER:pack(this_maker(), path, content.of_file(path).size) }
  for _, member in ipairs(members) do
    parts[#parts + 1] = RECORD:pack(member.key, (member.entry or member).sha256, member.packed_crc, member.crc,
      member.offset, member.compressed_size)
  end
  local body = table.concat(parts)
  file.write(index_of(path), content.sha256_text(body) .. body)
end

---Indexes an archive that has just been written.
---@param path string
---@param members pkgrun.PlannedMember[]
function M.remember(path, members)
  if context.get().state_dir then
    write_index(paths.absolute(path), tables.filter(members, function(member)
      return member.key
    end))
  end
end

return M
