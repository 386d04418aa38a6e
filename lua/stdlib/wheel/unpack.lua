-- Writes a wheel value as a tree of files, with all edits so far.

local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local fields = require "pkgrun.wheel.fields"
local file = require "pkgrun.native.file"
local members = require "pkgrun.wheel.members"
local path = require "pkgrun.path"
local rules = require "pkgrun.zip.rules"
local sbom = require "pkgrun.repair.sbom"
local split = require "pkgrun.wheel.split"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"
local variant = require "pkgrun.wheel.variant"
local write = require "pkgrun.wheel.write"
local writer = require "pkgrun.zip.writer"

local M = {}

---With METADATA, WHEEL and RECORD.
---@param w pkgrun.Wheel
---@return pkgrun.Member[]
local function all_members(w)
  local listed, unedited = write.archive_members(w), {}
  local record = table.remove(listed)
  for _, member in ipairs(listed) do
    if not member.content then
      unedited[#unedited + 1] = member.entry
    end
  end
  archive.spool(unedited)
  record.content = writer.late_content(record.late, members.sha256(listed))
  return tables.append(listed, { record })
end

---An edited library would replace the one in the build tree, and the wheel could not be written afterwards.
---@param listed pkgrun.Member[]
---@param targets string[]
local function refuse_sources(listed, targets)
  local is_source = {}
  for _, member in ipairs(listed) do
    if member.path then
      is_source[file.realpath(member.path) or member.path] = true
    end
  end
  for _, target in ipairs(targets) do
    if is_source[file.realpath(target)] then
      failure.raise("w:unpack would overwrite %s, which the wheel is made from; choose another directory", target)
    end
  end
end

---@param w pkgrun.Wheel
---@param directory string
---@return string[] paths
function M.run(w, directory)
  if directory == "" then
    failure.raise 'w:unpack: the name of the directory is empty; write "." for the base directory'
  end
  fields.refuse_direct_changes(w, {})
  if w.splitting then
    w = split.whole(w, w.splitting.parts)
  end
  variant.refresh(w)
  sbom.refresh(w)
  local listed = all_members(w)
  rules.check_members("the wheel", listed, function(member) return members.content(member).size end)
  local targets = tables.map(listed, function(member) return path.join(directory, member.name) end)
  refuse_sources(listed, targets)
  trace.will_write(targets)
  archive.refuse_links(directory, listed)
  for index, member in ipairs(listed) do
    content.save(members.content(member), targets[index], content.mode(member.executable))
  end
  trace.wrote(targets)
  return targets
end

return M
