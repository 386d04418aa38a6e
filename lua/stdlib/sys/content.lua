-- The bytes of a file that may not exist yet: a source file, and a plan of what to take from it. Untraced.
local files = require "pkgrun.native.file"
local native = require "pkgrun.native.content"
local progress = require "pkgrun.output.progress"

local M = {}

local SEARCH_BLOCK = 4 << 20

---Literal bytes, a number of zeros, or an offset and a length in the source.
---@alias pkgrun.Piece string|integer|integer[]

---@internal
---@class pkgrun.Content
---@field path? string the source
---@field stamp? string how the source looked; a change is an error when it is read
---@field size integer
---@field pieces? pkgrun.Piece[] absent for the whole source

---A long text that is made in parts. Most of it waits in temporary space, until it is closed.
---@class pkgrun.Spill
---@field add fun(self, text: string)
---@field content fun(self): pkgrun.Content

---@type fun(): pkgrun.Spill
M.spill = require("pkgrun.native.spill").new

---@type fun(path: string): pkgrun.Content
M.of_file = native.of_file

---@param text string
---@return pkgrun.Content
function M.of_text(text)
  return { size = #text, pieces = { text } }
end

---A range of a content that is a whole file.
---@param file pkgrun.Content
---@param offset integer
---@param length integer
---@return pkgrun.Content
function M.range(file, offset, length)
  return { path = file.path, stamp = file.stamp, size = length, pieces = { { offset, length } } }
end

---Reads a range, by default all. It stops at the end of the content.
---@param content pkgrun.Content
---@param offset? integer
---@param length? integer
---@return string
function M.read(content, offset, length)
  offset = math.min(offset or 0, content.size)
  return native.read(content, offset, math.min(length or content.size, content.size - offset))
end

---Whether the text occurs in it. A large content is read a block at a time.
---@param content pkgrun.Content
---@param needle string
---@return boolean
function M.holds(content, needle)
  for offset = 0, content.size - 1, SEARCH_BLOCK do
    if M.read(content, offset, SEARCH_BLOCK + #needle):find(needle, 1, true) then
      return true
    end
  end
  return false
end

---Whether a content's source is this very file, by whatever path. A hard link is another file.
---@param content pkgrun.Content
---@param info? pkgrun.FileInfo
---@return boolean
function M.comes_from(content, info)
  return info ~= nil and content.stamp == info.stamp and files.realpath(content.path) == files.realpath(info.path)
end

---The mode of a file that pkgrun makes, whatever the umask.
---@param executable? boolean
---@return integer
function M.mode(executable)
  return tonumber(executable and "755" or "644", 8)
end

---Writes by rename, with exactly this mode.
---@type fun(content: pkgrun.Content, path: string, mode: integer)
M.save = native.save

---Hashes on all cores.
---@param contents pkgrun.Content[]
---@return string[] # in hex
function M.sha256(contents)
  return native.digests(contents, false, progress.start "hashing")
end

---Digests for pkgrun's own use, on which the cores can work together even within one content.
---@param contents pkgrun.Content[]
---@return string[] # in hex
function M.sliced_digests(contents)
  return native.digests(contents, true, progress.start "hashing")
end

---@type fun(text: string): string
M.sha256_text = native.sha256_text

return M
