-- The files that a step's builds have put beside a project's sources, where a later build would take them for sources.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local names = require "pkgrun.frontend.names"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local sources = require "pkgrun.frontend.sources"
local stamps = require "pkgrun.sys.stamp"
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
---@field directories table<string, true> that the backend made for them
---@field maker? string the directory of the build that ran last
---@field files table<string, pkgrun.GeneratedFile>
local Generated = {}
Generated.__index = Generated

---@param name string
---@return boolean
function M.is_library(name)
  return name:find "%.so[.%d]*$" ~= nil
end

---A file that has been touched since, or that git now tracks, is the user's.
---@param record string
---@return pkgrun.GeneratedFiles?
local function read(record)
  local saved = file.stat(record) and plain.unseal(file.read(record))
  if not (saved and saved.project) then
    return nil
  end
  local tracked = next(saved.files) and sources.tracked(saved.project) or {}
  for name, entry in pairs(saved.files) do
    if tracked[name] or (file.lstat(name) or {}).stamp ~= entry.stamp then
      saved.files[name] = nil
    end
  end
  saved.record = record
  return setmetatable(saved, Generated)
end

---@param builds string a step's directory for its workspaces
---@param project string
---@return pkgrun.GeneratedFiles
function M.open(builds, project)
  local record = builds .. "/generated-" .. plain.digest(project):sub(1, 12)
  return read(record) or setmetatable({ record = record, project = project, files = {}, directories = {} }, Generated)
end

---@param builds string the same
---@return pkgrun.GeneratedFiles[] # for each project that the step has built
function M.all(builds)
  local all = {}
  for _, match in ipairs(file.find(builds, "generated-*")) do
    all[#all + 1] = read(match.path)
  end
  return all
end

---@param sought string[]
---@return string[]
function Generated:without(sought)
  return tables.without(sought, tables.keys(self.files))
end

---A library may have been the user's, copied there while a build ran. So the last one of each name is kept.
---@param name string
---@param builds string
local function rescue(name, builds)
  local state, step = builds:match "^(.*)/builds/([^/]*)$"
  local target = ("%s/rescued/%s/libraries/%s"):format(state, step, (name:gsub("^/", "")))
  file.mkdir(path.dirname(target))
  if not file.rename(name, target) then
    content.save(content.of_file(name), target, content.mode(true))
  end
  log.info("moved %s, which appeared during an earlier build, to %s", text.printable(name),
    text.printable(names.of(path.absolute(target))))
end

---@param name string one that is certain
function Generated:discard(name)
  if M.is_library(name) and file.stat(name) and not file.readlink(name) then
    rescue(name, path.dirname(self.record))
  end
  file.remove(name)
  self.files[name] = nil
  local directory = path.dirname(name)
  while self.directories[directory] and file.rmdir(directory) do
    self.directories[directory], directory = nil, path.dirname(directory)
  end
end

function Generated:remove()
  for name, entry in tables.sorted(self.files) do
    if entry.is_certain then
      self:discard(name)
    else
      entry.is_outdated = true
    end
  end
end

---A new directory outside the packages is left alone: it may be a download, which half a removal would spoil.
---@param before string[] the project's files
---@param after string[]
---@param run pkgrun.BuildRun
function Generated:add_new(before, after, run)
  local seen, is_old = run.seen, tables.set(tables.map(before, path.dirname))
  local created = tables.filter(tables.keys(seen.wrote), function(name)
    return not seen.wrote[name]
  end)
  for _, name in ipairs(tables.without(tables.append(created, after), before)) do
    local directory, info = path.dirname(name), file.lstat(name)
    local is_new = info and not self.files[name] and stamps.parse(info.stamp).changed >= run.started
    if is_new and (is_old[directory] or sources.is_packaged(directory, self.project)) then
      local is_certain = seen.wrote[name] == false or not seen.wrote[name] and M.is_library(name)
      if info.kind == "directory" then
        self.directories[name] = true
      elseif is_certain or seen.read[name] then
        self.files[name] = { stamp = "", is_certain = is_certain }
      end
    end
  end
end

---A build may back up a source before it patches that. The backup may then be the only copy of what the user wrote.
---@param before table<string, string> the digests of the sources
---@param after table<string, string>
---@param made table<string, string> those of the generated files
function Generated:disown_backups(before, after, made)
  local is_replaced = {}
  for name, digest in pairs(before) do
    is_replaced[digest] = is_replaced[digest] or after[name] ~= digest
  end
  for name in pairs(self.files) do
    if is_replaced[made[name]] then
      self.files[name] = nil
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
  local saved = { project = self.project, maker = maker, files = self.files, directories = self.directories }
  plain.save(self.record, saved)
end

return M
