-- Patches and strips files on disk. All are planned before any is written, so a refusal changes nothing.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local image = require "pkgrun.elf.image"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.ElfStripOptions
---@field level? "debug"|"unneeded"|"all"
---@field debug_into? string
---@field debug_layout? "path"|"build-id"
---@field output? string for a single file

---@class pkgrun.ElfWrite
---@field path string
---@field content pkgrun.Content
---@field mode integer
---@field split_from? string for debug data whose original is stripped in place

local PERMISSIONS = tonumber("777", 8)

---Names that lead to the same file count once.
---@param names string[]
---@param output? string
---@return string[]
local function distinct(names, output)
  local seen = {}
  trace.read(names)
  names = tables.filter(names, function(name)
    local real = file.realpath(name) or name
    local is_new = not seen[real]
    seen[real] = true
    return is_new
  end)
  if output == "" then
    failure.usage "the name of the output is empty"
  elseif output and #names > 1 then
    failure.usage("one output is named, but there are %d files; change them one at a time", #names)
  end
  return names
end

---@param source pkgrun.Content a whole file
---@param result pkgrun.Content
---@param output? string
---@return pkgrun.ElfWrite? # nil if the file can stay as it is
local function replacement(source, result, output)
  if result == source and not output then
    return nil
  end
  local name = output or source.path --[[@as string]]
  local existing = file.stat(name)
  if existing and existing.kind ~= "file" then
    failure.raise("cannot write %s: it is not a regular file", name)
  end
  local target = file.readlink(name) and file.realpath(name) or name
  local mode = file.stat(source.path).mode
  return { path = target, content = result, mode = output and mode & PERMISSIONS or mode }
end

---@param writes pkgrun.ElfWrite[]
local function commit(writes)
  for _, write in ipairs(writes) do
    trace.will_write(write.path, { role = write.split_from and "debug", sources = { write.split_from } })
  end
  for _, write in ipairs(writes) do
    content.save(write.content, write.path, write.mode)
    trace.wrote(write.path)
  end
end

---@param names string[]
---@param edits pkgrun.ElfEdits
---@param output? string
---@return string[] # the files that were written
function M.patch(names, edits, output)
  local writes = {}
  for _, name in ipairs(distinct(names, output)) do
    local source = content.of_file(name)
    writes[#writes + 1] = replacement(source, image.patch(source, edits), output)
  end
  commit(writes)
  return tables.pluck(writes, "path")
end

---The whole path is kept, so that files with one base name do not share a debug file, even over several runs.
---@param source pkgrun.Content
---@param name string where the stripped file goes
---@param options pkgrun.ElfStripOptions
---@return string
local function debug_path(source, name, options)
  if options.debug_layout == "build-id" then
    local id = image.expect(source).build_id
      or failure.raise("%s has no build id: link it with -Wl,--build-id, or keep debug files by path", source.path)
    return path.join(options.debug_into, image.build_id_path(id))
  end
  local below = path.is_within(name, ".") and path.relative(name) or path.absolute(name):sub(2)
  return path.join(options.debug_into, below .. ".debug")
end

---The debug data of a file that was split before is still among what the step has made.
---@param source pkgrun.Content
---@param options pkgrun.ElfStripOptions
local function keep_earlier_split(source, options)
  if options.debug_layout ~= "build-id" or image.expect(source).build_id then
    trace.read(debug_path(source, source.path, options))
  end
end

---@param names string[]
---@param options pkgrun.ElfStripOptions
---@return string[] # the debug files that were written
function M.strip(names, options)
  if options.debug_into == "" then
    failure.usage 'the name of the debug directory is empty; write "." for the current one'
  end
  local debug_files, split_from, writes = {}, {}, {}
  for _, name in ipairs(distinct(names, options.output)) do
    local source, target = content.of_file(name), options.output or name
    local debug_name = options.debug_into and path.basename(target) .. ".debug"
    local stripped, debug = image.strip(source, { level = options.level, debug_name = debug_name })
    if debug then
      local debug_file = debug_path(source, target, options)
      debug_files[debug_file] = image.fuller_debug(debug, debug_files[debug_file])
      if not options.output then
        split_from[debug_file] = name
      end
    elseif options.debug_into and not options.output then
      keep_earlier_split(source, options)
    end
    writes[#writes + 1] = replacement(source, stripped, options.output)
  end
  local debug_writes = tables.map(tables.keys(debug_files), function(name)
    return { path = name, content = debug_files[name], mode = content.mode(), split_from = split_from[name] }
  end)
  -- Debug files go first: if one cannot be written, its data is still in the original.
  commit(tables.append({}, debug_writes, writes))
  return tables.pluck(debug_writes, "path")
end

return M
