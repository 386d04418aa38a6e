-- Moves members between wheel values: into a part that the wheel then requires, and from one wheel into another.

local build = require "pkgrun.native.build"
local failure = require "pkgrun.base.failure"
local fields = require "pkgrun.wheel.fields"
local headers = require "pkgrun.metadata.headers"
local layout = require "pkgrun.loader.layout"
local manifest = require "pkgrun.zip.split_manifest"
local members = require "pkgrun.wheel.members"
local name = require "pkgrun.metadata.name"
local partition = require "pkgrun.size.partition"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local tables = require "pkgrun.base.tables"
local tags = require "pkgrun.wheel.tags"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.WheelSplitOptions
---@field [integer] string Patterns, for the members of one part.
---@field optional? boolean A pattern may match nothing.
---@field name? string The part's. By default the wheel's own with "-libs", "-libs2" and so on.
---@field max_size? integer|string `write` makes as many more parts as it takes to keep each file within this.
---@field shared? boolean False gives parts the wheel's own Python tag, where each Python has other libraries.

---@internal
---@class pkgrun.Split
---@field parts pkgrun.Wheel[]
---@field max_size? integer
---@field is_unshared? boolean Of the parts that `max_size` makes.

M.FIELDS = {
  ["..."] = "strings", optional = "boolean", name = "string", max_size = "integer|string", shared = "boolean",
}

-- What is as true of a part as of the whole, and the same for every Python.
local INHERITED_HEADERS = tables.set {
  "metadata-version", "name", "version", "author", "author-email", "maintainer", "maintainer-email", "home-page",
  "project-url", "license", "license-expression", "license-file",
}

---A value that can be changed without changing this one, as long as no member is edited or renamed.
---@param w pkgrun.Wheel
---@return pkgrun.Wheel
function M.copy(w)
  local copy = tables.merge(w, { members = tables.copy(w.members), declared = tables.copy(w.declared) })
  return setmetatable(copy, getmetatable(w))
end

---A member's directory in site-packages, as `provided_by` has it.
---@param member string
---@return string?
function M.directory_of(member)
  local directory = layout.in_site(path.dirname(layout.place(member)))
  return directory == "" and "." or directory
end

---The same member for another wheel, whose .data and .dist-info have other names.
---@param from pkgrun.Wheel
---@param member pkgrun.Member
---@param to pkgrun.Wheel
---@return pkgrun.Member
function M.transferred(from, member, to)
  local copy = tables.copy(member)
  for suffix, directory in next, from.directories do
    if text.starts(member.name, directory .. "/") then
      copy.name = to.directories[suffix] .. member.name:sub(#directory + 1)
    end
  end
  return copy
end

---@param w pkgrun.Wheel
---@return string
local function next_name(w)
  local taken = {}
  for _, part in ipairs(w.splitting.parts) do
    taken[name.normalise(part.metadata.name)] = true
  end
  local candidate, number = w.metadata.name .. "-libs", 1
  while taken[name.normalise(candidate)] do
    number = number + 1
    candidate = w.metadata.name .. "-libs" .. number
  end
  return candidate
end

---@param w pkgrun.Wheel
---@return pkgrun.Headers
local function inherited_metadata(w)
  local core = tables.filter(w.core, function(header)
    local key = header.name:lower()
    -- PyPI refuses a wheel with a classifier that starts with "Private".
    local topic = key == "classifier" and header.value:match "^%a+"
    return INHERITED_HEADERS[key] or topic == "Private" or topic == "License"
  end)
  return tables.merge(core, { body = "" })
end

---@param w pkgrun.Wheel
---@return string[] # Its members in .dist-info that are licences, wherever its format keeps them.
local function license_members(w)
  local named = {}
  for _, file in ipairs(headers.all(w.core, "License-File")) do
    named[file], named[file:match "[^/]*$"] = true, true
  end
  local directory = w.directories[".dist-info"] .. "/"
  return tables.filter(members.matching(w, { ".dist-info/**" }), function(member)
    local below = member:sub(#directory + 1)
    return named[below] or pattern.matches("{licenses/**,LICEN[CS]E*,COPYING*,NOTICE*}", below)
  end)
end

---Gives a part the version and the tags that go with the wheel's.
---@param part pkgrun.Wheel
---@param w pkgrun.Wheel
function M.follow(part, w)
  local resolved, is_tied = tags.resolve(w), part.is_unshared
  part:elves() -- which tells them from the rest in one batch
  for _, member in ipairs(members.names(part)) do
    is_tied = is_tied or partition.needs_python(part, member)
  end
  part.declared = is_tied and resolved or { python = { "py3" }, abi = { "none" }, platform = resolved.platform }
  part.build_tag, part.variant_label = w.build_tag, w.variant_label
  if part.metadata.version ~= w.metadata.version then
    part:set { version = w.metadata.version }
  end
  -- Where purelib and platlib are two directories, an rpath holds only if both wheels go to the same one.
  local own = headers.parse(w:read ".dist-info/WHEEL", "WHEEL")
  local info = headers.parse("Wheel-Version: 1.0\nGenerator: pkgrun " .. build.version, "WHEEL")
  part.info = headers.with(headers.with(info, "Root-Is-Purelib", headers.all(own, "Root-Is-Purelib")), "Tag",
    headers.all(own, "Tag"))
end

---A part that has metadata and licences, and that the wheel does not know of yet.
---@param w pkgrun.Wheel
---@param part_name? string
---@return pkgrun.Wheel
function M.new_part(w, part_name)
  local part = M.copy(w)
  part.members, part.core, part.sorted, part.sorted_elves = {}, inherited_metadata(w), nil, nil
  part.splitting, part.variant_to_derive, part.interpreter, part.main = nil, nil, nil, w
  for _, member in ipairs(members.list(w, license_members(w))) do
    part.members[member.name] = tables.copy(member)
  end
  fields.show(part)
  local description = ("A part of %s, which is the package to install"):format(w.metadata.name)
  part:set { name = part_name or next_name(w), description = description }
  return part
end

---@param w pkgrun.Wheel
---@param part pkgrun.Wheel
---@param names string[]
---@param is_unshared? boolean
function M.attach(w, part, names, is_unshared)
  members.insert(part, tables.map(members.list(w, names), function(member)
    return M.transferred(w, member, part)
  end), {})
  w.declared, part.is_unshared = tags.resolve(w), is_unshared -- they would change with the members
  members.remove(w, names)
  M.follow(part, w)
  table.insert(w.splitting.parts, part)
end

---@param w pkgrun.Wheel
---@param parts pkgrun.Wheel[]
function M.check_names(w, parts)
  local seen = { [name.normalise(w.metadata.name)] = true }
  for _, part in ipairs(parts) do
    if seen[name.normalise(part.metadata.name)] then
      failure.raise("two wheels of the split would be named %s: give each part a name of its own", part.metadata.name)
    end
    seen[name.normalise(part.metadata.name)] = true
  end
end

---A pattern that names a directory stands for all below it, as it does in `w:add`.
---@param w pkgrun.Wheel
---@param patterns table
---@param label string
---@param is_movable fun(w: pkgrun.Wheel, name: string): boolean
---@return string[] names
local function choose(w, patterns, label, is_movable)
  local spelt = tables.copy(patterns)
  for index, wanted in ipairs(patterns) do
    local below = wanted:match "^!?(.-)/*$" .. "/**"
    if not wanted:find "[*?]" and members.matching(w, { below })[1] then
      spelt[index] = wanted:match "^!?" .. below
    end
  end
  return tables.filter(members.select(w, spelt, label), function(member)
    return is_movable(w, member)
  end)
end

---@param w pkgrun.Wheel
---@param options pkgrun.WheelSplitOptions Checked.
---@return pkgrun.Wheel?
function M.split(w, options)
  local max_size = options.max_size and require("pkgrun.check.check").size_limit { max_size = options.max_size }
  if not (options[1] or max_size) or options.name and not options[1] then
    failure.raise 'w:split: give patterns for the members of a part, or max_size, as in { max_size = "100MB" }'
  elseif w.main or w.members[members.expand(w, manifest.MEMBER)] then
    failure.raise("%s comes from a split already: split the original wheel instead", w:file_name())
  end
  local names = options[1] and choose(w, options, "w:split", partition.is_movable) or {}
  if options[1] and not names[1] and not options.optional then
    failure.raise "w:split: the patterns leave nothing to move; .dist-info and .data/headers stay with their wheel"
  end
  w.splitting = w.splitting or { parts = {} }
  if max_size then
    w.splitting.max_size, w.splitting.is_unshared = max_size, options.shared == false
  end
  if names[1] then
    local part = M.new_part(w, options.name)
    M.check_names(w, tables.append({}, w.splitting.parts, { part }))
    M.attach(w, part, names, options.shared == false)
    return part
  end
end

---The wheel and its parts as they would lie once installed, as one wheel.
---@param w pkgrun.Wheel
---@param parts pkgrun.Wheel[]
---@return pkgrun.Wheel
function M.whole(w, parts)
  local whole = M.copy(w)
  whole.splitting, whole.sorted, whole.sorted_elves = nil, nil, nil
  for _, part in ipairs(parts) do
    for _, member_name in ipairs(members.names(part)) do
      if not text.starts(member_name, part.directories[".dist-info"] .. "/") then
        local member = M.transferred(part, part.members[member_name], whole)
        if whole.members[member.name] then
          failure.raise("%s is in %s and in another wheel of the split, so removing either would take it from both",
            member.name, part.metadata.name)
        end
        whole.members[member.name] = member
      end
    end
  end
  return whole
end

---@param w pkgrun.Wheel
---@param other pkgrun.Wheel
---@param patterns table
---@param options { into?: string, replace?: boolean }
---@return string[] names
function M.take(w, other, patterns, options)
  local asked = tables.set(members.matching(other, tables.filter(patterns, function(wanted)
    return wanted:find "^[^/!]*%.dist%-info"
  end)))
  local names = choose(other, patterns, "w:take", function(_, member)
    return asked[member] or not text.starts(member, other.directories[".dist-info"] .. "/")
  end)
  local new_names = options.into and members.names_below(other, patterns, names, members.expand(w, options.into))
  local taken = tables.map(members.list(other, names), function(member)
    local copy = M.transferred(other, member, w)
    copy.name = new_names and new_names[member.name] or copy.name
    return copy
  end)
  members.insert(w, taken, options)
  return tables.pluck(taken, "name")
end

return M
