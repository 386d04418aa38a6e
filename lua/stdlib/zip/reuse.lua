-- Remembers the members that a recipe has compressed, so that the next archive can copy them.
--
-- For each archive written, the recipe's state has an index: its level, and for each member a key that stands
-- for its source and edits, where its compressed bytes lie, and their CRC. Those bytes are summed again while they are
-- copied, so nothing else about the archive needs to be trusted.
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

local SEAL_SIZE, KEY_SIZE = 64, 64
local HEADER = "<s4s4i8B" -- maker, the archive's path, its size, its level. The native writer makes the records.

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

---A spliced member's bytes depend on its original's too, and it is cheap to make again.
---@param member pkgrun.PlannedMember
---@return boolean
local function is_worth_remembering(member)
  return member.content ~= nil and member.content.size >= SMALLEST and not member.splice
end

---Gives a `key` to a copy of each member that is worth remembering. That is its digest if it is cheap to know, which
---also spares the writer the hashing. Otherwise it comes from its source's digest and its edits, and is not hex.
---@param members pkgrun.PlannedMember[]
---@return pkgrun.PlannedMember[]
function M.identify(members)
  if not context.get().state_dir then
    return members
  end
  local worthy, unknown = tables.filter(members, is_worth_remembering), {}
  local keys = source_digests(worthy)
  for _, member in ipairs(worthy) do
    if keys[member] and member.content.pieces then
      keys[member] = "x" .. content.sha256_text(keys[member] .. describe_pieces(member.content)):sub(2)
    elseif member.sha256 then
      keys[member] = member.sha256
    elseif not keys[member] then
      unknown[#unknown + 1] = member
    end
  end
  for i, sha256 in ipairs(content.sha256(tables.pluck(unknown, "content"))) do
    keys[unknown[i]] = sha256
  end
  return tables.map(members, function(member)
    if not keys[member] then
      return member
    end
    return { name = member.name, executable = member.executable, content = member.content, key = keys[member] }
  end)
end

---@class pkgrun.ReuseIndex
---@field body string
---@field start integer of the first record in the body
---@field level integer
---@field donor { file: pkgrun.Content } the archive

---@param path string
---@return pkgrun.ReuseIndex?
local function open_index(path)
  local sealed = content.of_file(path)
  local body = content.read(sealed, SEAL_SIZE)
  if content.sha256_text(body) ~= content.read(sealed, 0, SEAL_SIZE) or string.unpack("<s4", body) ~= this_maker() then
    return nil
  end
  local _, archive_path, size, level, start = HEADER:unpack(body)
  local donor = content.of_file(archive_path)
  if donor.size == size then
    return { body = body, start = start, level = level, donor = { file = donor } }
  end
end

---What the archives of one level have to offer, by key.
---@class pkgrun.ReuseSupply
---@field level integer
---@field is_read? boolean the indexes are read when the first key is asked for
---@field records table<string, string>
---@field donors table<string, { file: pkgrun.Content }>
---@field used table<string, true> the paths of the archives that have been drawn on

---@param level integer
---@return pkgrun.ReuseSupply
function M.supply(level)
  return { level = level, records = {}, donors = {}, used = {} }
end

---An index that can never serve again is removed.
---@param path string of an index
---@param supply pkgrun.ReuseSupply
local function read_index(path, supply)
  local readable, index = failure.try(open_index, path)
  if not (readable and index) then
    os.remove(path)
  elseif index.level == supply.level then
    local records, donors = supply.records, supply.donors
    for position = index.start, #index.body, native.RECORD_SIZE do
      local key = index.body:sub(position, position + KEY_SIZE - 1)
      if not records[key] then
        records[key], donors[key] = index.body:sub(position, position + native.RECORD_SIZE - 1), index.donor
      end
    end
  end
end

---@param supply pkgrun.ReuseSupply
---@param key string
---@return string? record
local function look_up(supply, key)
  if not supply.is_read then
    supply.is_read = true
    for _, index in ipairs(file.find(index_directory(), "*")) do
      read_index(index.path, supply)
    end
  end
  return supply.records[key]
end

---The members, with a copy from an earlier archive in place of each that has one.
---@param members pkgrun.PlannedMember[] identified
---@param supply pkgrun.ReuseSupply
---@return pkgrun.PlannedMember[]
function M.substitute(members, supply)
  return tables.map(members, function(member)
    local record = member.key and look_up(supply, member.key)
    if not record then
      return member
    end
    local donor = supply.donors[member.key]
    supply.used[donor.file.path] = true
    return { name = member.name, executable = member.executable, record = record, donor = donor }
  end)
end

---If a write failed on an archive that it was to copy from, forgets that archive.
---@param supply pkgrun.ReuseSupply
---@param problem pkgrun.Failure
---@return boolean forgotten
function M.distrust(supply, problem)
  local is_donor = supply.used[problem.path] == true
  if is_donor then
    os.remove(index_of(problem.path))
  end
  return is_donor
end

---Indexes an archive that has just been written.
---@param path string
---@param level integer
---@param records string from the native writer
function M.remember(path, level, records)
  if context.get().state_dir then
    path = paths.absolute(path)
    local body = HEADER:pack(this_maker(), path, content.of_file(path).size, level) .. records
    file.write(index_of(path), content.sha256_text(body) .. body)
  end
end

return M
