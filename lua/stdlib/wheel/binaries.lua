-- The ELF members of a wheel value: finding, reading, patching and stripping them. An edit is only planned here.

local failure = require "pkgrun.base.failure"
local image = require "pkgrun.elf.image"
local json = require "pkgrun.json"
local members = require "pkgrun.wheel.members"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.DebugFile What a strip split off, to be written beside the wheel.
---@field content pkgrun.Content
---@field into string
---@field link string The base name that the member's debug link holds.
---@field build_id? string Set if the file goes in a .build-id tree.

---Finds out, in batches, which of the members that nobody has asked about are ELF files.
---@param list pkgrun.Member[]
local function classify(list)
  for batch in tables.batches(tables.filter(list, function(member)
    return member.is_elf == nil
  end)) do
    for index, is_elf in ipairs(image.detect(tables.pluck(batch, "content"))) do
      local member = batch[index] --[[@as pkgrun.Member]]
      member.is_elf = is_elf
    end
  end
end

---@param list pkgrun.Member[]
---@return pkgrun.Member[]
local function elves_among(list)
  classify(list)
  return tables.filter(list, function(member)
    return member.is_elf
  end)
end

---Every ELF member, sorted by name. The list is shared: do not change it.
---@param w pkgrun.Wheel
---@return pkgrun.Member[]
function M.all(w)
  if not w.sorted_elves then
    local candidates = {}
    for name, member in next, w.members do
      if member.is_elf ~= false then
        candidates[name] = true
      end
    end
    w.sorted_elves = elves_among(members.list(w, tables.keys(candidates)))
  end
  return w.sorted_elves
end

---Runs a reader or a planner. Its message names a source file, which may be temporary, so this adds the member.
---@param member pkgrun.Member
---@param work function
---@param ... any
---@return any, any
function M.on_content(member, work, ...)
  local bytes = members.content(member)
  local ok, first, second = failure.try(work, bytes, ...)
  if not ok then
    first.message = member.name .. ": " .. first.message
    error(first, 0)
  end
  return first, second
end

---@param member pkgrun.Member
---@param options? { symbols?: boolean|table, gpu?: boolean }
---@return pkgrun.ElfFacts?
function M.facts(member, options)
  classify { member }
  if not member.is_elf then
    return nil
  end
  local symbols = options and options.symbols or nil
  local key = type(symbols) == "table" and json.encode(symbols) or tostring(symbols)
  if options and options.gpu then
    key = key .. " and gpu"
  end
  member.facts = member.facts or {}
  member.facts[key] = member.facts[key] or M.on_content(member, image.read, options)
  return member.facts[key]
end

---A wildcard passes over what cannot be edited; naming it outright is a mistake.
---@param w pkgrun.Wheel
---@param patterns { [integer]: string, optional?: boolean }
---@param label string
---@param suits? fun(facts: pkgrun.ElfFacts): boolean
---@return pkgrun.Member[]
function M.editable(w, patterns, label, suits)
  local list = elves_among(members.list(w, members.select(w, patterns, label)))
  local named = {}
  for _, wanted in ipairs(members.demands(patterns)) do
    local member = members.named(w, wanted)
    if member and member.frozen then
      failure.raise("%s: %s is frozen, so it cannot be changed", label, member.name)
    elseif member and member.is_elf == false then
      failure.raise("%s: %s is not an ELF file", label, member.name)
    end
    named[member or false] = true
  end
  return tables.filter(list, function(member)
    return named[member] or not member.frozen and M.is_linked(member) and (not suits or suits(assert(M.facts(member))))
  end)
end

---Whether the member is a library or a program for a processor, rather than an object file or a GPU kernel.
---@param member pkgrun.Member
---@return boolean
function M.is_linked(member)
  local facts = M.facts(member)
  return facts ~= nil and facts.arch ~= nil and image.is_linked(facts)
end

---An edit that changes nothing leaves the member to be copied raw.
---@param member pkgrun.Member
---@param edited pkgrun.Content
function M.replace_content(member, edited)
  if edited ~= (member.content or member.entry.content) then
    member.original = member.original or member.entry
    member.content, member.entry, member.facts = edited, nil, nil
  end
end

---@param w pkgrun.Wheel
---@param patterns { [integer]: string, optional?: boolean }
---@param edits table
function M.patch(w, patterns, edits)
  local function has_what_to_edit(facts)
    return image.suits(facts, edits)
  end
  for _, member in ipairs(M.editable(w, patterns, "w:patch", has_what_to_edit)) do
    for _, name in ipairs(edits.remove_needed or {}) do
      if tables.contains(M.facts(member).needed, name) and not name:find "libpython" then
        member.removed_needs = tables.append(member.removed_needs or {}, { name })
      end
    end
    M.replace_content(member, (M.on_content(member, image.patch, edits, member.name)))
  end
end

---@param member pkgrun.Member
---@return string
local function build_id(member)
  return M.facts(member).build_id
    or failure.raise("w:strip: %s has no build id: link it with -Wl,--build-id, or leave out debug_layout", member.name)
end

---@param w pkgrun.Wheel
---@param patterns { [integer]: string, optional?: boolean }
---@param options pkgrun.WheelStripOptions
function M.strip(w, patterns, options)
  for _, member in ipairs(M.editable(w, patterns, "w:strip")) do
    -- A second strip finds less to split off, and must not replace the first debug file.
    local link = options.debug_into and not member.debug and path.basename(member.name) .. ".debug" or nil
    local how = { level = options.level or "unneeded", debug_name = link }
    local stripped, debug = M.on_content(member, image.strip, how)
    if link and debug then
      local id = options.debug_layout == "build-id" and build_id(member) or nil
      member.debug = { content = debug, into = options.debug_into, link = link, build_id = id }
    end
    M.replace_content(member, stripped)
  end
end

---The debug files of the members that are in the wheel now.
---@param w pkgrun.Wheel
---@param folder string The wheel's own folder, under each `debug_into`.
---@return table<string, pkgrun.Content> by_path
function M.debug_files(w, folder)
  local files = {}
  for _, member in ipairs(M.all(w)) do
    local debug = member.debug
    if debug then
      local id = debug.build_id
      local below = id and image.build_id_path(id) or path.join(path.dirname(member.name), debug.link)
      local file = path.join(debug.into, folder, below)
      if files[file] and not id then
        failure.raise("two members would have the debug file %s: rename members before stripping them", file)
      end
      files[file] = image.fuller_debug(debug.content, files[file])
    end
  end
  return files
end

return M
