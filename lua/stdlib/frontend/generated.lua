-- The files that a step's builds have put beside a project's sources, where a later build would take them for sources.
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local sources = require "pkgrun.frontend.sources"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.GeneratedFile
---@field stamp string as a build left it
---@field is_certain boolean false if it only appeared meanwhile, so that the user may have made it
---@field is_outdated? boolean it stayed when the others were removed

---@class pkgrun.GeneratedFiles
---@field record string
---@field project string
---@field maker? string the directory of the build that ran last
---@field files table<string, pkgrun.GeneratedFile>
local Generated = {}
Generated.__index = Generated

---A file that has been touched since, or that git now tracks, is the user's.
---@param record string
---@param project string
---@return pkgrun.GeneratedFiles
function M.open(record, project)
  local saved = file.stat(record) and plain.unseal(file.read(record)) or { files = {} }
  local tracked = next(saved.files) and sources.tracked(project) or {}
  for name, entry in pairs(saved.files) do
    if tracked[name] or (file.lstat(name) or {}).stamp ~= entry.stamp then
      saved.files[name] = nil
    end
  end
  return setmetatable({ record = record, project = project, maker = saved.maker, files = saved.files }, Generated)
end

---@param names string[]
---@return string[]
function Generated:without(names)
  return tables.without(names, tables.keys(self.files))
end

function Generated:remove()
  for name, entry in pairs(self.files) do
    if entry.is_certain then
      file.remove(name)
      self.files[name] = nil
      local directory = path.dirname(name)
      while directory ~= self.project and file.rmdir(directory) do
        directory = path.dirname(directory)
      end
    else
      entry.is_outdated = true
    end
  end
end

---A new directory outside the packages is left alone: it may be a download, which half a removal would spoil.
---@param before string[] the project's files
---@param after string[]
---@param seen pkgrun.Observations
function Generated:add_new(before, after, seen)
  local is_old = tables.set(tables.map(before, path.dirname))
  local created = tables.filter(tables.keys(seen.wrote), function(name)
    return not seen.wrote[name]
  end)
  for _, name in ipairs(tables.append(created, tables.without(after, before))) do
    local directory = path.dirname(name)
    if not self.files[name] and (is_old[directory] or sources.is_packaged(directory, self.project)) then
      local is_certain = seen.wrote[name] == false or name:find "%.so[.%d]*$" ~= nil
      if is_certain or seen.read[name] then
        self.files[name] = { stamp = "", is_certain = is_certain }
      end
    end
  end
end

---Call it after a build.
---@param maker string
---@param is_touched fun(name: string): boolean by that build, as far as can be told
---@param seen pkgrun.Observations
function Generated:save(maker, is_touched, seen)
  for name, entry in tables.sorted(self.files) do
    local info = file.lstat(name)
    if not info or info.kind == "directory" then
      self.files[name] = nil
    elseif entry.stamp == "" or is_touched(name) then
      entry.stamp, entry.is_outdated = info.stamp, nil
    elseif entry.is_outdated and seen.read[name] then
      log.warn("the backend has used %s, which appeared during a build with other settings; remove it if it is "
        .. "left over", text.printable(name))
    end
  end
  file.write(self.record, plain.seal { maker = maker, files = self.files })
end

return M
