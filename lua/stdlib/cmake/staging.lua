-- The directory that is DESTDIR for one installation, and the way of its files from there to their places. Untraced.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.DestDir
---@field top string
---@field path string the value of DESTDIR, at or below the top

---@class pkgrun.StagedEntry: pkgrun.FileInfo
---@field destination string an absolute path
---@field is_empty? boolean for a directory

-- At the root, `..` leads to the root again. Above DESTDIR it leads to directories of this name, which stand for that.
local PADDING = "/_"
local OWNER_MAY_DO_ALL = tonumber("700", 8)

---@param climb integer how many `..` a destination may hold
---@return pkgrun.DestDir
function M.new(climb)
  local top = scratch.directory "install"
  return { top = top, path = top .. PADDING:rep(climb) }
end

---@param destdir pkgrun.DestDir
---@param staged string
---@return string
local function destination_of(destdir, staged)
  local destination = staged:sub(#destdir.top + 1)
  for _ = 1, (#destdir.path - #destdir.top) // #PADDING do
    if text.starts(destination .. "/", PADDING .. "/") then
      destination = destination:sub(#PADDING + 1)
    end
  end
  return path.normalize("/" .. destination)
end

---@param directory string
---@return string[]
local function children(directory)
  local passed_over = tables.filter({ directory .. "/.git", directory .. "/.pkgrun" }, file.lstat)
  return tables.append(tables.pluck(file.find(directory, "*", true), "path"), passed_over)
end

---@param destdir pkgrun.DestDir
---@return pkgrun.StagedEntry[] # each directory before what it holds
function M.list(destdir)
  local entries = {}
  local function add(name)
    local entry = file.lstat(name) --[[@as pkgrun.StagedEntry]]
    entries[#entries + 1], entry.destination = entry, destination_of(destdir, name)
    if entry.kind == "directory" then
      file.chmod(name, entry.mode | OWNER_MAY_DO_ALL)
      entry.is_empty = true
      for _, child in ipairs(children(name)) do
        entry.is_empty = false
        add(child)
      end
    end
  end
  add(destdir.top)
  return entries
end

---A link that names DESTDIR, or that climbs out of it as under CMAKE_INSTALL_MODE, would dangle once it has moved.
---@param destdir pkgrun.DestDir
---@param entry pkgrun.StagedEntry
---@return string
local function link_target(destdir, entry)
  local target = file.readlink(entry.path) --[[@as string]]
  local reached = path.normalize(path.join(path.dirname(entry.path), target))
  local is_staged = path.is_within(reached, destdir.top)
  if path.is_absolute(target) and is_staged then
    return destination_of(destdir, reached)
  elseif not path.is_absolute(target) and not is_staged and file.stat(reached) then
    return path.relative(reached, path.dirname(entry.destination))
  end
  return target
end

---@param destdir pkgrun.DestDir
---@param entry pkgrun.StagedEntry
local function move(destdir, entry)
  file.mkdir(path.dirname(entry.destination))
  if entry.kind == "link" then
    local existing = file.lstat(entry.destination)
    if existing and existing.kind ~= "directory" then
      file.remove(entry.destination)
    end
    file.symlink(link_target(destdir, entry), entry.destination)
  elseif not file.rename(entry.path, entry.destination) then
    content.save(content.of_file(entry.path), entry.destination, entry.mode)
  end
end

---Moves entries to their destinations. A directory that is there already keeps its mode, even a read-only one.
---@param destdir pkgrun.DestDir
---@param entries pkgrun.StagedEntry[] in the order of `list`
function M.deliver(destdir, entries)
  local modes = {}
  for _, entry in ipairs(entries) do
    local existing = file.stat(entry.destination)
    if entry.kind ~= "directory" then
      move(destdir, entry)
    elseif not existing or existing.mode & OWNER_MAY_DO_ALL ~= OWNER_MAY_DO_ALL then
      local mode = (existing or entry).mode
      file.mkdir(entry.destination)
      file.chmod(entry.destination, mode | OWNER_MAY_DO_ALL)
      modes[#modes + 1] = { entry.destination, mode }
    end
  end
  for i = #modes, 1, -1 do
    file.chmod(table.unpack(modes[i]))
  end
end

---While `action` runs, a directory lies at its place below DESTDIR, and its own name is a symlink to there.
---@param destdir pkgrun.DestDir
---@param directory string an absolute path that no other step uses, on the file system of `ctx.tmp`
---@param action fun()
function M.with_alias(destdir, directory, action)
  local staged = destdir.path .. directory
  file.mkdir(path.dirname(staged))
  if not file.rename(directory, staged) then
    return action()
  end
  file.symlink(staged, directory)
  local _ <close> = setmetatable({}, { __close = function()
    file.remove(directory)
    file.mkdir(directory)
  end })
  action()
end

return M
