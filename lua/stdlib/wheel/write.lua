-- Turns a wheel value into a file: its name, the generated members, the check, the archive and the debug files.

local binaries = require "pkgrun.wheel.binaries"
local content = require "pkgrun.sys.content"
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local fields = require "pkgrun.wheel.fields"
local headers = require "pkgrun.metadata.headers"
local log = require "pkgrun.log"
local members = require "pkgrun.wheel.members"
local name = require "pkgrun.metadata.name"
local native = require "pkgrun.native.file"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local record = require "pkgrun.wheel.record"
local sbom = require "pkgrun.repair.sbom"
local tables = require "pkgrun.base.tables"
local tags = require "pkgrun.wheel.tags"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"
local variant = require "pkgrun.wheel.variant"
local writer = require "pkgrun.zip.writer"

local M = {}

local DATA_KEYS = { "data", "headers", "platlib", "purelib", "scripts" }
local MAX_FILE_NAME_BYTES = 255

---@param w pkgrun.Wheel
---@return string
function M.file_name(w)
  local parts = { build = w.build_tag, tags = tags.resolve(w), label = w.variant_label }
  local file = name.format(tables.merge(w.identity, parts))
  if #file > MAX_FILE_NAME_BYTES then
    failure.raise("the wheel's file name would have %d bytes, and the limit is %d: shorten its name, version or tags",
      #file, MAX_FILE_NAME_BYTES)
  end
  name.parse(file)
  return file
end

---@param w pkgrun.Wheel
---@return pkgrun.Headers
local function wheel_headers(w)
  local resolved, triples, info = tags.resolve(w), {}, w.info
  for _, python in ipairs(resolved.python) do
    for _, abi in ipairs(resolved.abi) do
      for _, platform in ipairs(resolved.platform) do
        triples[#triples + 1] = python .. "-" .. abi .. "-" .. platform
      end
    end
  end
  -- An opened wheel keeps its maker's choice, unless it has stopped being pure.
  local first_tag, is_pure = headers.get(info, "Tag"), resolved.platform[1] == "any"
  if not first_tag or (text.ends(first_tag, "-any") and not is_pure) then
    info = headers.with(info, "Root-Is-Purelib", { tostring(is_pure) })
  end
  return headers.with(headers.with(info, "Tag", triples), "Build", { w.build_tag })
end

---METADATA or WHEEL as it would be written now.
---@param w pkgrun.Wheel
---@param base string
---@return pkgrun.Member
function M.generated(w, base)
  local bytes = headers.format(base == "WHEEL" and wheel_headers(w) or w.core)
  return { name = members.expand(w, ".dist-info/" .. base), executable = false, content = content.of_text(bytes) }
end

---Installers give a meaning to every top directory that is named *.data or *.dist-info.
---@param w pkgrun.Wheel
function M.check_layout(w)
  for _, member in ipairs(pattern.filter("*.{data,dist-info}/*", members.names(w))) do
    local top, suffix, below = member:match "^([^/]*(%.[^./]*))/(.*)"
    if top ~= w.directories[suffix] then
      failure.raise("%s would be taken for the wheel's own %s, which is %s: rename or remove it", top, suffix,
        w.directories[suffix])
    elseif suffix == ".data" and not tables.contains(DATA_KEYS, below:match "^([^/]*)/") then
      failure.raise("%s cannot be installed: .data holds only the directories %s", member,
        table.concat(DATA_KEYS, ", "))
    end
  end
end

---Sorted, with .dist-info last, where a reader of a remote wheel finds it beside the central directory.
---@param w pkgrun.Wheel
---@param earlier? pkgrun.FileInfo the wheel that is being replaced, which is left out if a wildcard has added it
---@return pkgrun.Member[]
local function in_archive_order(w, earlier)
  local first, last, dist_info = {}, {}, w.directories[".dist-info"] .. "/"
  for _, member_name in ipairs(members.names(w)) do
    local member = w.members[member_name]
    if not (member.path and content.comes_from(member.content, earlier)) then
      table.insert(text.starts(member_name, dist_info) and last or first, member)
    end
  end
  return tables.append(first, last, { M.generated(w, "METADATA"), M.generated(w, "WHEEL") })
end

---All that the archive holds, with RECORD last.
---@param w pkgrun.Wheel
---@param earlier? pkgrun.FileInfo
---@return pkgrun.ZipMember[]
function M.archive_members(w, earlier)
  local listed, record_name = in_archive_order(w, earlier), members.expand(w, ".dist-info/RECORD")
  listed[#listed + 1] = { name = record_name, executable = false, late = record.late_text(listed, record_name) }
  return listed
end

---A wildcard finds the variants that were built before, too.
---@param listed { path?: string }[]
---@param directory string
local function warn_of_packed_neighbours(listed, directory)
  for _, member in ipairs(listed) do
    local source = member.path
    if source and text.ends(source, ".whl") and native.realpath(path.dirname(source)) == native.realpath(directory) then
      log.warn('%s is packed into the wheel that goes beside it; if a wildcard found it, leave it out with "!"', source)
    end
  end
end

---@param w pkgrun.Wheel
---@param directory string
---@param options pkgrun.WheelWriteOptions
---@param pack? fun(file: string, all: pkgrun.ZipMember[], options: pkgrun.ZipWriteOptions) Stands in for the writer.
---@return string file
function M.run(w, directory, options, pack)
  if text.ends(directory, ".whl") then
    failure.raise("%s would be a directory: say where the wheel goes, and its name follows from its fields", directory)
  end
  fields.refuse_direct_changes(w, {})
  local file_name = M.file_name(w)
  local file, debug_files = path.join(directory, file_name), binaries.debug_files(w, file_name:sub(1, -#".whl" - 1))
  variant.refresh(w)
  if context.get().lists_wheel then
    sbom.refresh(w)
    require("pkgrun.wheel.contents").give_instead(w, file, in_archive_order(w, native.stat(file)))
  end
  trace.will_write(tables.append({ file }, tables.keys(debug_files)))
  M.check_layout(w)
  tags.check_installable(tags.resolve(w), name.parse_tags(headers.all(w.info, "Tag")))
  local max_size = require("pkgrun.check.check").enforce(w, options.check or {})
  sbom.refresh(w)

  local all = M.archive_members(w, native.stat(file))
  warn_of_packed_neighbours(all, directory)
  -- The likely failure, a directory that cannot be made, then comes while there is no wheel to leave behind.
  for debug_file in next, debug_files do
    native.mkdir(path.dirname(debug_file))
  end
  pack = pack or writer.write
  pack(file, all, { level = options.level, max_size = max_size })
  for debug_file, debug in tables.sorted(debug_files) do
    content.save(debug, debug_file, content.mode())
    trace.wrote(debug_file)
  end
  return file
end

return M
