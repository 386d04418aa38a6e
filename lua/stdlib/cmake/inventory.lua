-- What pkgrun remembers of a build tree, and the shelf for files that are out of it for now. Untraced.
--
-- Both lie in the tree, so they go or move with it, and in a directory that wildcards pass over. A file on the shelf
-- keeps its time, so nothing that depends on it is compiled again when it returns.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.TreeProduct
---@field is_linked? boolean
---@field modified? integer its time when a build last ended

---@class pkgrun.ShelvedFile
---@field product? pkgrun.TreeProduct
---@field origin? string the product that it is, copies or links to; none for what configuring wrote

---Files go by their paths from the build directory.
---@class pkgrun.TreeRecord
---@field products table<string, pkgrun.TreeProduct> what targets have made
---@field configured table<string, string[]|false> the templates of each file; false for one that must stay regardless
---@field shelved table<string, pkgrun.ShelvedFile>
---@field run? string the last run of pkgrun that used the tree
---@field in_use table<string, true> what the steps of that run have made
---@field is_complete? boolean whether it covers all that was ever built in the tree

---@class pkgrun.Inventory
---@field directory string
---@field record pkgrun.TreeRecord
local Inventory = {}
Inventory.__index = Inventory

local HOME = "CMakeFiles/.pkgrun"

-- Any of these marks a directory as another project's sources or build.
local FOREIGN_MARKS = { "CMakeCache.txt", "CMakeLists.txt", ".git" }

---@param directory string an absolute path
---@return pkgrun.Inventory
function M.open(directory)
  local name = path.join(directory, HOME, "inventory")
  local record = file.stat(name) and plain.unseal(file.read(name))
  local empty = { products = {}, configured = {}, shelved = {}, in_use = {} }
  empty.is_complete = not file.stat(path.join(directory, "CMakeFiles"))
  return setmetatable({ directory = directory, record = record or empty }, Inventory)
end

function Inventory:save()
  plain.save(path.join(self.directory, HOME, "inventory"), self.record)
end

---@param name string
---@return string # an absolute path
function Inventory:path(name)
  return path.normalize(path.join(self.directory, name))
end

---@param place string an absolute path, or one from the build directory
---@return string
function Inventory:name(place)
  return path.relative(self:path(place), self.directory)
end

---@param name string
---@return string
function Inventory:shelf_path(name)
  return path.join(self.directory, HOME, content.sha256_text(name))
end

---@param entries table<string, pkgrun.ShelvedFile>
function Inventory:shelve(entries)
  self.record.shelved = tables.merge(self.record.shelved, entries)
  self:save()
  for name in pairs(entries) do
    if not file.rename(self:path(name), self:shelf_path(name)) then
      file.remove(self:path(name)) -- it is on another file system, and can be linked again
    end
  end
end

---Takes a file off the shelf.
---@param name string
---@param is_wanted boolean whether it returns to its place, or is dropped
function Inventory:unshelve(name, is_wanted)
  local shelved = self:shelf_path(name)
  if is_wanted and file.lstat(shelved) then
    file.mkdir(path.dirname(self:path(name)))
    file.rename(shelved, self:path(name))
  end
  file.remove(shelved)
  self.record.shelved[name] = nil
end

---@param directory string
---@return boolean
local function is_searched(directory)
  for _, mark in ipairs(FOREIGN_MARKS) do
    if file.lstat(path.join(directory, mark)) then
      return false
    end
  end
  return path.basename(directory) ~= "CMakeFiles" and file.can_list(directory)
end

---The files and symlinks of the tree, without those of CMake itself and of other projects.
---@return pkgrun.Match[]
function Inventory:files()
  local found, directories = {}, { self.directory }
  for _, directory in ipairs(directories) do
    for _, entry in ipairs(file.find(directory, "*", true)) do
      local info = file.lstat(entry.path)
      if info and info.kind ~= "directory" then
        found[#found + 1], info.name = info, entry.path:sub(#self.directory + 2)
      elseif info and is_searched(entry.path) then
        directories[#directories + 1] = entry.path
      end
    end
  end
  return found
end

---@param a? pkgrun.FileInfo
---@param b? pkgrun.FileInfo
---@return boolean
function M.are_same_files(a, b)
  if not (a and b and a.kind == "file" and b.kind == "file" and a.size == b.size) then
    return false
  end
  local digests = content.sliced_digests { a, b }
  return digests[1] == digests[2]
end

return M
