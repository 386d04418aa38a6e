-- Reads zip archives: a list of members that is safe to act on, and their verified bytes.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local memory = require "pkgrun.base.memory"
local native = require "pkgrun.native.unzip"
local paths = require "pkgrun.path"
local progress = require "pkgrun.output.progress"
local rules = require "pkgrun.zip.rules"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.Archive
---@field path string
---@field entries pkgrun.Entry[] the files, in the archive's order
---@field file pkgrun.Content the archive as it was when opened
---@field spools userdata[] its temporary files, which go when it is collected: keep it while you use its contents
---@field scanned? boolean

---It has eight fields of its own, which is as many as fit a table before that doubles.
---@class pkgrun.Entry
---@field name string
---@field size integer
---@field compressed_size integer
---@field executable boolean
---@field archive pkgrun.Archive by way of the metatable
---@field offset integer of the data in the archive
---@field crc integer
---@field kind? "directory"|"link"|"other" nil for a file, as all are once the archive is open
---@field deflated boolean
---@field sha256? string hex; set once the member has been verified
---@field content? pkgrun.Content set once the member is in temporary space
---@field boundaries? string where its deflate blocks end, for splicing; set with `content`

local LARGEST_IN_MEMORY = 1 << 20

---@param path string
---@param entry pkgrun.Entry
local function check_other_than_file(path, entry)
  if entry.kind == "link" then
    rules.refuse(path, entry.name, "is a symbolic link")
  elseif entry.kind == "other" then
    rules.refuse(path, entry.name, "is not a regular file")
  elseif entry.size > 0 then
    rules.refuse(path, entry.name, "is a directory that holds data")
  elseif entry.name ~= "./" then
    rules.check_name(path, entry.name:sub(1, -2))
  end
end

---Members that share bytes are how a small archive unpacks to terabytes.
---@param archive pkgrun.Archive
local function check_disjoint(archive)
  local room = archive.file.size
  for _, entry in ipairs(archive.entries) do
    room = room - entry.compressed_size
    if room < 0 then
      rules.refuse(archive.path, entry.name, "overlaps another")
    end
  end
end

---Lists an archive. Refuses unsafe names, links, duplicates and what is past the limits.
---@param path string
---@return pkgrun.Archive
function M.open(path)
  trace.read { path }
  local listed, whole = native.list(path, rules.MAX_MEMBERS)
  memory.expect(#listed)
  local archive = { path = path, file = whole, entries = {}, spools = {} }
  local shared = { __index = { archive = archive } }
  for _, entry in ipairs(listed) do
    if entry.kind then
      check_other_than_file(path, entry)
    else
      archive.entries[#archive.entries + 1] = setmetatable(entry, shared)
    end
  end
  rules.check_members(path, archive.entries, function(entry) return entry.size end)
  check_disjoint(archive)
  return archive
end

---@param archive pkgrun.Archive
---@param entries pkgrun.Entry[]
---@param magic? string those that start so go to temporary space
---@param targets? string[] the files to write them to
local function inflate(archive, entries, magic, targets)
  if #entries == 0 then
    return
  end
  local label = (targets and "unpacking " or "reading ") .. paths.basename(archive.path)
  local spool = native.unpack(archive.file, entries, magic, targets, progress.start(label))
  if spool then
    table.insert(archive.spools, spool)
  end
end

---@param entries pkgrun.Entry[]
---@param missing "sha256"|"content"
---@param magic? string
local function inflate_lacking(entries, missing, magic)
  local archives, lacking = {}, {}
  for _, entry in ipairs(entries) do
    if not entry[missing] then
      if not lacking[entry.archive] then
        archives[#archives + 1], lacking[entry.archive] = entry.archive, {}
      end
      table.insert(lacking[entry.archive], entry)
    end
  end
  for _, archive in ipairs(archives) do
    inflate(archive, lacking[archive], magic)
  end
end

---Verifies every member, and sets `sha256` on each and `content` on those that are ELF files.
---@param archive pkgrun.Archive
function M.scan(archive)
  if not archive.scanned then
    inflate(archive, tables.filter(archive.entries, function(entry) return not entry.content end), "\127ELF")
    archive.scanned = true
  end
end

---Verifies the entries, of any archives, that have not been verified yet, and sets their `sha256`.
---@param entries pkgrun.Entry[]
function M.verify(entries)
  inflate_lacking(entries, "sha256")
end

---Sets `content` on all of these entries, in temporary space.
---@param entries pkgrun.Entry[]
function M.spool(entries)
  inflate_lacking(entries, "content", "")
end

---@param entry pkgrun.Entry
---@return string
function M.read(entry)
  return native.read(entry.archive.file, entry)
end

---@param entry pkgrun.Entry
---@return pkgrun.Content
function M.content(entry)
  if not entry.content and entry.size > LARGEST_IN_MEMORY then
    M.spool { entry }
  end
  return entry.content or content.of_text(M.read(entry))
end

---Whether a content reads from temporary space, whose path says nothing about its bytes.
---@param source pkgrun.Content
---@return boolean
function M.is_temporary(source)
  return source.path ~= nil and source.path:find "^/proc/self/fd/" ~= nil
end

---Frees the archive's temporary space without waiting for the collector. Its contents stop working.
---@param archive pkgrun.Archive
function M.close(archive)
  for _, spool in ipairs(archive.spools) do
    native.close_spool(spool)
  end
  for _, entry in ipairs(archive.entries) do
    if entry.content then -- to assign nil to a new key makes a full table grow
      entry.content = nil
    end
  end
  archive.spools, archive.scanned = {}, nil
end

---Only the members' own directories are remembered. All above them would take memory by the square of a name's length.
---@param dir string
---@param entries { name: string }[]
function M.refuse_links(dir, entries)
  local done = {}
  for _, entry in ipairs(entries) do
    local own = entry.name:match "^(.*)/"
    local directory = own
    while directory and not done[directory] do
      local path = paths.join(dir, directory)
      if file.readlink(path) then
        failure.raise("cannot unpack through the symbolic link %s; remove it, or choose another directory", path)
      end
      done[own], directory = true, directory:match "^(.*)/"
    end
  end
end

---Writes members below `dir`. They are verified first, so a damaged archive writes nothing.
---@param archive pkgrun.Archive
---@param dir string
---@param entries? pkgrun.Entry[] by default, all
---@return string[] paths
function M.extract(archive, dir, entries)
  entries = entries or archive.entries
  local targets = tables.map(entries, function(entry) return paths.join(dir, entry.name) end)
  trace.will_write(targets)
  M.refuse_links(dir, entries)
  M.verify(entries)
  inflate(archive, entries, nil, targets)
  trace.wrote(targets)
  return targets
end

return M
