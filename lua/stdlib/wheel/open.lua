-- Fills a wheel value from a wheel file or from an unpacked one, and notes where its parts disagree.

local archive = require "pkgrun.zip.archive"
local failure = require "pkgrun.base.failure"
local fields = require "pkgrun.wheel.fields"
local fs = require "pkgrun.fs"
local headers = require "pkgrun.metadata.headers"
local log = require "pkgrun.log"
local members = require "pkgrun.wheel.members"
local name = require "pkgrun.metadata.name"
local path = require "pkgrun.path"
local record = require "pkgrun.wheel.record"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local variant = require "pkgrun.wheel.variant"
local version = require "pkgrun.metadata.version"

local M = {}

-- These files are read into memory whole.
local SIZE_LIMITS = { METADATA = 16 << 20, WHEEL = 1 << 20, ["entry_points.txt"] = 1 << 20, RECORD = 256 << 20 }

-- RECORD cannot list itself, nor its signatures, which any rewrite makes void.
local UNLISTED = { "RECORD", "RECORD.jws", "RECORD.p7s" }

local MAX_PROBLEMS_SHOWN = 10

---@param w pkgrun.Wheel
---@return string[]
local function unlisted(w)
  return tables.map(UNLISTED, function(base)
    return members.expand(w, ".dist-info/" .. base)
  end)
end

---@param w pkgrun.Wheel
---@param files { name: string }[]
---@param origin string
local function find_directories(w, files, origin)
  local found, tops = { [".dist-info"] = {}, [".data"] = {} }, {}
  for _, file in ipairs(files) do
    tops[file.name:match "^([^/]*)/" or ""] = true
  end
  for top in next, tops do
    local set = found[top:match "%.[^.]*$"]
    if set then
      set[top] = true
    end
  end
  local dist_infos = tables.keys(found[".dist-info"]) ---@type string[]
  if #dist_infos ~= 1 then
    failure.raise("%s must have one .dist-info directory at its top, but has %s", origin,
      dist_infos[1] and text.printable(table.concat(dist_infos, " and ")) or "none")
  end
  local own = dist_infos[1]:gsub("dist%-info$", "data")
  w.directories = { [".dist-info"] = dist_infos[1], [".data"] = own }
  for data in tables.sorted(found[".data"]) do
    if not found[".data"][own] and name.normalise(data) == name.normalise(own) then
      w.directories[".data"] = data
    end
  end
end

---@param w pkgrun.Wheel
---@param files { name: string, size: integer }[]
---@param origin string
local function check_sizes(w, files, origin)
  local limits = {}
  for base, limit in next, SIZE_LIMITS do
    limits[members.expand(w, ".dist-info/" .. base)] = limit
  end
  for _, file in ipairs(files) do
    if file.size > (limits[file.name] or math.maxinteger) then
      failure.raise("%s: %s has %s, and the limit for that file is %d MiB", origin, file.name, text.size(file.size),
        limits[file.name] >> 20)
    end
  end
end

---Takes a file of .dist-info out of the members, since `write` makes it anew.
---@param w pkgrun.Wheel
---@param base string
---@param origin string
---@return string? text
---@return string label
local function take(w, base, origin)
  local full = members.expand(w, ".dist-info/" .. base)
  local member, label = w.members[full], origin .. ": " .. full
  members.remove(w, { full })
  return member and members.text(member, label), label
end

---@param w pkgrun.Wheel
---@param base string
---@param required string[]
---@param origin string
---@return pkgrun.Headers
local function take_headers(w, base, required, origin)
  local source, label = take(w, base, origin)
  local parsed = headers.parse(source or failure.raise("%s is missing", label), label)
  for _, header in ipairs(required) do
    if not headers.get(parsed, header) then
      failure.raise("%s has no %s field", label, header)
    end
  end
  return parsed
end

---@param w pkgrun.Wheel
---@param origin string
---@return pkgrun.Tags
local function load_dist_info(w, origin)
  w.core = take_headers(w, "METADATA", { "Name", "Version" }, origin)
  w.info = take_headers(w, "WHEEL", { "Wheel-Version", "Tag" }, origin)
  local format = headers.get(w.info, "Wheel-Version") --[[@as string]]
  if not format:find "^1%.%d+$" then
    failure.raise("%s has Wheel-Version %s, and pkgrun knows version 1 only", origin, text.printable(format))
  elseif format ~= "1.0" then
    log.warn("%s has Wheel-Version %s, which is newer than pkgrun knows", origin, format)
  end
  members.remove(w, unlisted(w))
  fields.show(w)
  return name.parse_tags(headers.all(w.info, "Tag"))
    or failure.raise("%s: each Tag in WHEEL must be written as PYTHON-ABI-PLATFORM", origin)
end

---@param w pkgrun.Wheel
---@return { name: string, version: string }
local function directory_identity(w)
  local project, release = w.directories[".dist-info"]:match "^(.*)%-([^-]*)%.dist%-info$"
  return { name = project or "", version = release or "" }
end

---@param w pkgrun.Wheel
---@param other { name: string, version: string }
---@param label string
---@return string? problem
local function compare_identity(w, other, label)
  local own = w.metadata
  if name.normalise(own.name) ~= name.normalise(other.name) or not version.equal(own.version, other.version) then
    return text.printable(("%s says %s %s, but METADATA says %s %s"):format(label, other.name, other.version, own.name,
      own.version))
  end
end

---@param w pkgrun.Wheel
---@param parts pkgrun.WheelName
---@param listed pkgrun.Tags
---@return string[]
local function compare_names(w, parts, listed)
  local problems, build = {}, headers.get(w.info, "Build")
  problems[#problems + 1] = compare_identity(w, parts, "the file name")
  problems[#problems + 1] = compare_identity(w, directory_identity(w), "the .dist-info directory")
  if name.format_tags(parts.tags) ~= name.format_tags(listed) then
    problems[#problems + 1] = ("the file name has the tags %s, but WHEEL has %s"):format(name.format_tags(parts.tags),
      name.format_tags(listed))
  end
  if parts.build ~= build then
    problems[#problems + 1] = ("the file name has the build tag %s, but WHEEL has %s"):format(parts.build or "(none)",
      text.printable(build or "(none)"))
  end
  if parts.label then
    local agrees, fault = failure.try(variant.read_label, w, parts.label)
    if not agrees then
      problems[#problems + 1] = fault.message
    end
  end
  return problems
end

---@param w pkgrun.Wheel
---@param origin string
---@return string[]
local function compare_record(w, origin)
  local source, label = take(w, "RECORD", origin)
  local exempt = tables.set(unlisted(w))
  return source and record.verify(source, w.archive.entries, exempt, label) or { "the wheel has no RECORD" }
end

---Every member is inflated and verified. The file name decides the tags, as it does for an installer.
---@param w pkgrun.Wheel An empty value.
---@param file string
function M.file(w, file)
  local opened = archive.open(file)
  local parts = name.parse(path.basename(file))
  find_directories(w, opened.entries, file)
  check_sizes(w, opened.entries, file)
  archive.scan(opened)
  for _, entry in ipairs(opened.entries) do
    local is_elf = entry.content ~= nil
    w.members[entry.name] = { name = entry.name, executable = entry.executable, entry = entry, is_elf = is_elf }
  end
  w.archive, w.declared, w.build_tag = opened, tables.copy(parts.tags), parts.build
  w.identity, w.variant_label = { name = parts.name, version = parts.version }, parts.label
  w.record_problems = compare_record(w, file)
  w.name_problems = compare_names(w, parts, load_dist_info(w, file))
end

---Raises if there are problems, and names the first few.
---@param file string
---@param problems string[]
function M.refuse(file, problems)
  if not problems[1] then
    return
  end
  local lines = table.move(problems, 1, MAX_PROBLEMS_SHOWN, 1, {})
  if #problems > #lines then
    lines[#lines + 1] = ("and %d more"):format(#problems - #lines)
  end
  failure.raise("%s contradicts itself, so it was damaged, or changed or renamed by hand:\n  %s\n"
    .. "If only the tags disagree, `pkgrun tags WHEEL` mends it to agree with its name. Otherwise start from the "
    .. "original, and change that with `pkgrun tags`, `edit`, or `unpack` and `pack`.", file,
    table.concat(lines, "\n  "))
end

---Here WHEEL decides the tags, and RECORD is ignored: the files are meant to have been edited.
---@param w pkgrun.Wheel An empty value.
---@param directory string
function M.directory(w, directory)
  if not fs.is_dir(directory) then
    failure.raise("%s is not a directory", directory)
  end
  local files = selection.files({ "**", from = directory, optional = true }, "wheel")
  find_directories(w, files, directory)
  check_sizes(w, files, directory)
  local directories = w.directories
  w.directories = {} -- so that the generated files can be added, and then taken
  members.add(w, files, {})
  w.directories = directories
  w.declared = load_dist_info(w, directory)
  w.identity, w.build_tag = directory_identity(w), headers.get(w.info, "Build")
  w.variant_label = variant.read_label(w)
  local problem = compare_identity(w, w.identity, "the .dist-info directory")
  if problem then
    failure.raise("%s: %s; undo the change, and use `pkgrun edit` on the packed wheel", directory, problem)
  elseif w.identity.name:find "%-" then
    w:set { name = w.metadata.name } -- which respells it: a file name cannot hold that hyphen
  end
end

return M
