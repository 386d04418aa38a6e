-- Sets the fields of a wheel value, and makes its directories, entry points and licence files follow.

local entry_points = require "pkgrun.metadata.entry_points"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local headers = require "pkgrun.metadata.headers"
local license = require "pkgrun.metadata.license"
local log = require "pkgrun.log"
local members = require "pkgrun.wheel.members"
local metadata = require "pkgrun.metadata.core"
local name = require "pkgrun.metadata.name"
local project = require "pkgrun.metadata.project"
local tables = require "pkgrun.base.tables"
local tags = require "pkgrun.wheel.tags"
local text = require "pkgrun.base.text"
local variant = require "pkgrun.wheel.variant"
local version = require "pkgrun.metadata.version"

local M = {}

---@class pkgrun.WheelFields : pkgrun.Project
---@field local_version? string Replaces what follows the "+" of the version; "" removes it.
---@field python? string|table An interpreter, as `python.find` takes it, whose tags the wheel gets.
---@field python_tag? string|string[]
---@field abi_tag? string|string[]
---@field platform? string|string[] The architecture may be left out, as in "manylinux_2_28".
---@field build_tag? string|integer Starts with a digit; "" removes it.
---@field variant? string|pkgrun.Variant A string is its label; "" makes the wheel a plain one.

M.FIELDS = tables.merge(project.FIELDS, {
  local_version = "string",
  python = "string|table",
  python_tag = "strings",
  abi_tag = "strings",
  platform = "strings",
  build_tag = "string|integer",
  variant = "string|table",
})

local TAG_FIELDS = { python_tag = "python", abi_tag = "abi", platform = "platform" }
local ENTRY_POINTS = ".dist-info/entry_points.txt"

---@param w pkgrun.Wheel
---@return pkgrun.EntryPoints
local function read_entry_points(w)
  local member = w.members[members.expand(w, ENTRY_POINTS)]
  return member and entry_points.parse(members.text(member, member.name)) or {}
end

---@param w pkgrun.Wheel
---@return pkgrun.Project
local function read_fields(w)
  local fields, groups = metadata.read(w.core), read_entry_points(w)
  for key, group in next, entry_points.SCRIPT_GROUPS do
    fields[key], groups[group] = groups[group] or {}, nil
  end
  fields.entry_points = groups
  return fields
end

---Makes `w.metadata` show the wheel as it is now.
---@param w pkgrun.Wheel
function M.show(w)
  w.metadata, w.shown = read_fields(w), read_fields(w)
end

---@param w pkgrun.Wheel
---@param fields table
local function set_entry_points(w, fields)
  local old = read_entry_points(w)
  local groups = tables.copy(fields.entry_points or old)
  for key, group in next, entry_points.SCRIPT_GROUPS do
    groups[group] = fields[key] or old[group]
  end
  local formatted = entry_points.format(groups)
  members.remove(w, { members.expand(w, ENTRY_POINTS) })
  if formatted ~= "" then
    members.put(w, ENTRY_POINTS, formatted, {})
  end
end

---@param w pkgrun.Wheel
---@param file string as a License-File header names it
---@return pkgrun.Member?
local function license_member(w, file)
  return w.members[members.expand(w, ".dist-info/licenses/" .. file)]
    or w.members[members.expand(w, ".dist-info/" .. file)]
    or w.members[members.expand(w, ".dist-info/" .. file:match "[^/]*$")]
end

---@param w pkgrun.Wheel
---@param files table[] One without a `path` is the wheel's own, and stays.
local function set_license_files(w, files)
  local new_names, added, dropped = {}, {}, {}
  for _, file in ipairs(files) do
    local target = ".dist-info/licenses/" .. file.name
    if file.path then
      added[#added + 1] = tables.merge(file, { name = target })
    else
      new_names[assert(license_member(w, file.name)).name] = target
    end
  end
  for _, old in ipairs(headers.all(w.core, "License-File")) do
    local member = license_member(w, old)
    if member and not new_names[member.name] then
      dropped[#dropped + 1] = member.name
    end
  end
  members.remove(w, dropped)
  members.rename(w, new_names)
  members.add(w, added, { executable = false, replace = true })
end

---@param list any
---@param wanted table
---@return boolean
local function holds_list(list, wanted)
  if type(list) ~= "table" or list == wanted then
    return list == wanted
  end
  return tables.filter(list, function(item)
    return holds_list(item, wanted)
  end)[1] ~= nil
end

---The wheel's own licence files among those that are being set: all of them if `w.metadata.license_files` was passed,
---and otherwise those for which there is no file. Those that a repair has collected always stay.
---@param w pkgrun.Wheel
---@param patterns string[]
---@param written any The same, as the recipe wrote them.
---@return string[]
local function own_license_files(w, patterns, written)
  local is_passed = holds_list(written, w.metadata.license_files or {})
  return tables.filter(headers.all(w.core, "License-File"), function(file)
    local is_kept = tables.contains(patterns, file) and (is_passed or not fs.exists(file))
    return (is_kept or text.starts(file, license.BUNDLED)) and license_member(w, file)
  end)
end

---From format 2.4 on, readers look for licence files under licenses/ only.
---@param w pkgrun.Wheel
local function move_old_license_files(w)
  local new_names = {}
  for _, file in ipairs(headers.all(w.core, "License-File")) do
    local old = members.expand(w, ".dist-info/" .. file:match "[^/]*$")
    new_names[old] = w.members[old] and ".dist-info/licenses/" .. file
  end
  members.rename(w, new_names)
end

---Gives the file and the two directories the normal form of the name and version.
---@param w pkgrun.Wheel
---@param core pkgrun.Headers
local function follow_identity(w, core)
  local spelt, release = assert(headers.get(core, "Name")), assert(headers.get(core, "Version"))
  local identity = { name = name.escape(spelt), version = version.normalise(release) or release }
  local new_names, directories = {}, {}
  for _, suffix in ipairs { ".dist-info", ".data" } do
    local old = w.directories[suffix]
    directories[suffix] = identity.name .. "-" .. identity.version .. suffix
    for member in next, old and w.members or {} do
      if text.starts(member, old .. "/") then
        new_names[member] = directories[suffix] .. member:sub(#old + 1)
      end
    end
  end
  members.rename(w, new_names)
  w.identity, w.directories = identity, directories
end

---An extra such as `all = ["demo[gpu]"]` would now install the project that this one is a variant of.
---@param old? string
---@param core pkgrun.Headers
local function warn_of_needing(old, core)
  if not old or name.normalise(old) == name.normalise(assert(headers.get(core, "Name"))) then
    return
  end
  for _, line in ipairs(headers.all(core, "Requires-Dist")) do
    if name.normalise(line:match "^[%w._-]*") == name.normalise(old) then
      log.warn("the wheel is no longer named %s, but still requires it: %s", old, text.printable(line))
    end
  end
end

---@param base string
---@param label string
---@param field string Names it in messages.
---@return string
local function with_local_version(base, label, field)
  local public, trimmed = base:match "^[^+]*", text.trim(label)
  return trimmed == "" and public
    or version.normalise(public .. "+" .. trimmed)
    or failure.raise('%s: "%s" is invalid: it has letters and digits, with dots between parts, as in cu130.torch2',
      field, text.printable(label))
end

---@param given string|integer
---@param field string
---@return string
local function checked_build_tag(given, field)
  local build = tostring(given)
  return (build == "" or name.is_build_tag(build)) and build
    or failure.raise('%s: "%s" is invalid: it starts with a digit, and has letters, digits, "." and "_" only', field,
      text.printable(build))
end

---@param w pkgrun.Wheel
---@param given pkgrun.WheelFields
---@param label fun(key: string): string
local function set_tags(w, given, label)
  if given.python then
    w.interpreter = require("pkgrun.python").find(given.python)
    w.declared.python, w.declared.abi = nil, nil
  end
  for key, part in tables.sorted(TAG_FIELDS) do
    w.declared[part] = given[key] and tags.checked(given[key], label(key)) or w.declared[part]
  end
  if given.build_tag then
    local build = checked_build_tag(given.build_tag, label "build_tag")
    w.build_tag = build ~= "" and build or nil
  end
end

---@param a any
---@param b any
---@return boolean
local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for key in next, tables.merge(a, b) do
    if not same(a[key], b[key]) then
      return false
    end
  end
  return true
end

---A change made to `w.metadata` itself would be lost without a word, unless it is being passed to `w:set`.
---@param w pkgrun.Wheel
---@param being_set table
function M.refuse_direct_changes(w, being_set)
  for key in tables.sorted(tables.merge(w.shown, w.metadata)) do
    if not being_set[key] and not same(w.shown[key], w.metadata[key]) then
      failure.raise("w.metadata.%s was changed in place, which has no effect: use w:set { %s = ... }", key, key)
    end
  end
end

---@param w pkgrun.Wheel
---@param fields table The project's fields, normalised.
---@param given pkgrun.WheelFields
---@param label fun(key: string): string Names a field in messages.
function M.apply(w, fields, given, label)
  if given.local_version then
    local base = fields.version or headers.get(w.core, "Version") or ""
    fields.version = with_local_version(base, given.local_version, label "local_version")
  end
  local core = metadata.update(w.core, fields)
  set_tags(w, given, label)
  if fields.name or fields.version then
    follow_identity(w, core)
    warn_of_needing(headers.get(w.core, "Name"), core)
  end
  if given.variant then
    variant.set(w, variant.checked(given.variant, label "variant"))
  end
  if fields.license_files then
    set_license_files(w, fields.license_files)
  elseif metadata.is_at_least(core, "2.4") and not metadata.is_at_least(w.core, "2.4") then
    move_old_license_files(w)
  end
  if fields.scripts or fields.gui_scripts or fields.entry_points then
    set_entry_points(w, fields)
  end
  w.core = core
  M.show(w)
end

---@param w pkgrun.Wheel
---@param given pkgrun.WheelFields Checked against FIELDS.
---@param label fun(key: string): string
---@param license_files any That field, as the recipe wrote it.
function M.set(w, given, label, license_files)
  if not given.license_files then
    return M.apply(w, project.normalise(given, label, "."), given, label)
  end
  local own = own_license_files(w, given.license_files, license_files)
  local fields = project.normalise(tables.merge(given, { license_files = tables.without(given.license_files, own) }),
    label, ".")
  local kept = tables.map(tables.without(own, tables.pluck(fields.license_files, "name")), function(file)
    return { name = file }
  end)
  fields.license_files = tables.append(kept, fields.license_files)
  M.apply(w, fields, given, label)
end

return M
