-- The files in a wheel value: where each one's bytes come from, and the calls that add, rename and remove them.

local archive = require "pkgrun.zip.archive"
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local rules = require "pkgrun.zip.rules"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.Member
---@field name string
---@field executable boolean
---@field content? pkgrun.Content Its bytes after all edits; or else
---@field entry? table the entry of an opened archive that it still equals.
---@field original? pkgrun.Entry The entry of an opened archive that its content is an edit of.
---@field frozen? boolean
---@field path? string The file that it was added from.
---@field stamp? string How that looked. With these two, such a member is its own content until it is edited.
---@field size? integer Of that file.
---@field added_at? string The recipe's line that added it.
---@field is_elf? boolean Nil until someone asks.
---@field facts? table<string, pkgrun.ElfFacts> What has been read from these bytes.
---@field removed_needs? string[] The libraries that a patch has taken from its needs, apart from libpython.
---@field debug? pkgrun.DebugFile

local GENERATED = { METADATA = true, WHEEL = true, RECORD = true }
local MAX_NAMES_FOR_HINT = 1000 -- beyond this, the search would delay the message

---The directories that are named for the project can be written ".data" and ".dist-info".
---@param w pkgrun.Wheel
---@param name string
---@param escape? fun(name: string): string
---@return string
function M.expand(w, name, escape)
  local directory = text.starts(name, ".") and w.directories[name:match "^[^/]*"]
  return directory and (escape and escape(directory) or directory) .. name:match "^[^/]*(.*)" or name
end

---The base name, if this is one of the files that pkgrun writes itself.
---@param w pkgrun.Wheel
---@param name string
---@return string?
function M.generated(w, name)
  local directory = w.directories[".dist-info"]
  local base = directory and text.starts(name, directory) and name:match("^/(%u+)$", #directory + 1)
  return GENERATED[base] and base or nil
end

---The full name for a new member, which must be one that every installer puts where it is meant to go.
---@param w pkgrun.Wheel
---@param given string
---@return string
local function checked_name(w, given)
  local name = M.expand(w, given)
  local fault = rules.fault_of(name) or M.generated(w, name) and "is written by pkgrun, from the fields of w:set"
  if fault then
    rules.refuse("the wheel", name, fault)
  end
  return name
end

---@param w pkgrun.Wheel
---@param member? pkgrun.Member That comes or goes.
local function note_change(w, member)
  w.sorted = nil
  if member and member.is_elf ~= false then
    w.sorted_elves = nil
  end
end

---@param member pkgrun.Member
---@return string
local function origin(member)
  local what = member.path or (member.entry and "the opened wheel" or "a text")
  return member.added_at and ("%s (added at %s)"):format(what, member.added_at) or what
end

---Enters all of the members, or none.
---@param w pkgrun.Wheel
---@param list pkgrun.Member[]
---@param options { executable?: boolean, replace?: boolean }
function M.insert(w, list, options)
  local entered, replace, sets_mode = {}, options.replace, options.executable ~= nil
  for _, member in ipairs(list) do
    member.name = checked_name(w, member.name)
    local old = entered[member.name] or not replace and w.members[member.name]
    if old and not (old.path and old.path == member.path) then
      failure.raise("%s has two sources, %s and %s: give one another name, or pass replace = true to the later call",
        member.name, origin(old), member.path or "a text")
    elseif old and member.frozen and not old.frozen then
      failure.raise("%s is in the wheel already, from %s, and is not frozen there: leave it out of that call, "
        .. "or use w:freeze", member.name, origin(old))
    elseif old and sets_mode and old.executable ~= member.executable then
      failure.raise("%s is in the wheel already, from %s, with another mode: pass replace = true to the later call",
        member.name, origin(old))
    end
    entered[member.name] = old or member
  end
  for name, member in next, entered do
    note_change(w, w.members[name])
    note_change(w, member)
    w.members[name] = member
  end
end

---The files themselves become the members. With `is_elf` one has eight fields, and a ninth would double its table.
---@param w pkgrun.Wheel
---@param files table[] As `selection.files` gives them.
---@param options { frozen?: boolean, executable?: boolean, replace?: boolean }
---@return string[] names
function M.add(w, files, options)
  local added_at = failure.where()
  for _, member in ipairs(files) do
    member.kind, member.mode = nil, nil
    member.content, member.added_at = member, added_at
    if options.executable ~= nil then
      member.executable = options.executable
    end
    if options.frozen then
      member.frozen = true
    end
  end
  trace.read(tables.pluck(files, "path"))
  M.insert(w, files, options)
  return tables.pluck(files, "name")
end

---@param w pkgrun.Wheel
---@param name string
---@param bytes string
---@param options { executable?: boolean, replace?: boolean }
function M.put(w, name, bytes, options)
  local old, executable = w.members[M.expand(w, name)], options.executable
  if executable == nil then
    executable = old ~= nil and old.executable
  end
  local member = { name = name, executable = executable, content = content.of_text(bytes), added_at = failure.where() }
  member.is_elf = text.starts(bytes, "\127ELF")
  M.insert(w, { member }, options)
end

---Every name, sorted. The list is shared: do not change it.
---@param w pkgrun.Wheel
---@return string[]
function M.names(w)
  w.sorted = w.sorted or tables.keys(w.members)
  return w.sorted
end

---@param w pkgrun.Wheel
---@param names string[] Of members.
---@return pkgrun.Member[]
function M.list(w, names)
  return tables.map(names, function(name)
    return w.members[name]
  end)
end

---@param w pkgrun.Wheel
---@param name string
---@param advice? string
---@return string
local function hint(w, name, advice)
  return suggest.hint(name, #M.names(w) <= MAX_NAMES_FOR_HINT and M.names(w) or {}, advice)
end

---@param w pkgrun.Wheel
---@param name string
---@return pkgrun.Member
function M.get(w, name)
  local full = M.expand(w, name)
  return w.members[full]
    or failure.raise('the wheel has no member "%s"%s', text.printable(full), hint(w, full))
end

---@param member pkgrun.Member
---@return pkgrun.Content
function M.content(member)
  return member.content or archive.content(member.entry)
end

---@param member pkgrun.Member
---@return string
function M.read(member)
  return member.content and content.read(member.content) or archive.read(member.entry)
end

---A text file of .dist-info. For Python's readers a lone CR ends a line too, so it must not hide one here.
---@param member pkgrun.Member
---@param label string Names it in messages.
---@return string
function M.text(member, label)
  local decoded = text.decode(M.read(member), label)
  return decoded:find("\r", 1, true) and (decoded:gsub("\r", "\n")) or decoded
end

---@param list pkgrun.Member[]
---@return string[] sha256 In hex, one for each.
function M.sha256(list)
  local unknown = {}
  for _, member in ipairs(list) do
    unknown[#unknown + 1] = member.content
  end
  local computed, taken = content.sha256(unknown), 0
  return tables.map(list, function(member)
    taken = taken + (member.content and 1 or 0)
    return member.content and computed[taken] or member.entry.sha256
  end)
end

---If a failure is about a source that is no longer what was added, raises one that names the call that added it.
---@param w pkgrun.Wheel
---@param problem pkgrun.Failure
function M.blame_source(w, problem)
  for _, name in ipairs(M.names(w)) do
    local member = w.members[name]
    if member.path and member.path == problem.path then
      local now = file.stat(member.path)
      if not now or now.stamp ~= member.stamp then
        failure.raise_at(member.added_at, "%s %s after it was added as %s: add it once it is final, and keep it until "
          .. "the wheel is written", member.path, now and "changed" or "vanished", name)
      end
    end
  end
end

---The member that a pattern names outright, with no wildcard.
---@param w pkgrun.Wheel
---@param wanted string
---@return pkgrun.Member?
function M.named(w, wanted)
  return pattern.is_literal(wanted) and w.members[M.expand(w, pattern.unescape(wanted))] or nil
end

---@param w pkgrun.Wheel
---@param patterns string[]
---@return string[]
local function expand_patterns(w, patterns)
  return tables.map(patterns, function(wanted)
    local negation, rest = wanted:match "^(!?)(.*)"
    return negation .. M.expand(w, rest, pattern.escape)
  end)
end

---The sorted names that the patterns match.
---@param w pkgrun.Wheel
---@param patterns string[]
---@return string[]
function M.matching(w, patterns)
  local only = #patterns == 1 and M.named(w, patterns[1])
  return only and { only.name } or pattern.filter(expand_patterns(w, patterns), M.names(w))
end

---The patterns that must each match. As on the disk, `{a,b}.so` names two files, and `*.{h,hpp}` asks for one.
---@param patterns string[]
---@return string[]
function M.demands(patterns)
  local demands = {}
  for _, wanted in ipairs((pattern.partition(patterns))) do
    local literals = tables.filter(pattern.expand(wanted), pattern.is_literal)
    tables.append(demands, literals[1] and literals or { wanted })
  end
  return demands
end

---As `matching`, but each pattern must match something unless `patterns.optional`.
---@param w pkgrun.Wheel
---@param patterns { [integer]: string, optional?: boolean }
---@param label string
---@return string[]
function M.select(w, patterns, label)
  local names = M.matching(w, patterns)
  for _, wanted in ipairs(patterns.optional and {} or M.demands(patterns)) do
    if not M.matching(w, { wanted })[1] then
      local near = hint(w, wanted, "pass optional = true if that may be")
      failure.raise('%s: no member matches "%s"%s', label, text.printable(wanted), near)
    end
  end
  return names
end

---@param w pkgrun.Wheel
---@param names string[]
function M.remove(w, names)
  for _, name in ipairs(names) do
    note_change(w, w.members[name])
    w.members[name] = nil
  end
end

---Renames all at once, so that one member may take the name that another gives up.
---@param w pkgrun.Wheel
---@param new_names table<string, string> By old name.
function M.rename(w, new_names)
  local moved = {}
  for old, given in tables.sorted(new_names) do
    local new = checked_name(w, given)
    local other = moved[new] or not new_names[new] and w.members[new]
    if other then
      failure.raise("%s cannot be renamed to %s: %s has that name", old, new, origin(other))
    end
    moved[new] = w.members[old]
  end
  M.remove(w, tables.keys(new_names))
  for new, member in next, moved do
    member.name, w.members[new] = new, member
  end
end

---As when files are added, a match keeps its path from the pattern's first wildcard on, or else its last name.
---@param expanded string A pattern without braces.
---@return integer length Of what its matches lose.
local function dropped_length(expanded)
  local root, rest = pattern.split(expanded)
  return rest and root ~= "" and #root + 1 or #(root:match "^.*/" or "")
end

---@param w pkgrun.Wheel
---@param patterns string[]
---@param names string[] That they match.
---@param directory string
---@return table<string, string> # For each of those, its name in the directory.
function M.names_below(w, patterns, names, directory)
  local new_names = {}
  for _, wanted in ipairs((pattern.partition(expand_patterns(w, patterns)))) do
    for _, expanded in ipairs(pattern.expand(wanted)) do
      local into, dropped = path.normalize(directory), dropped_length(expanded)
      for _, name in ipairs(pattern.filter(expanded, names)) do
        new_names[name] = new_names[name] or path.join(into, name:sub(dropped + 1))
      end
    end
  end
  return new_names
end

---@param w pkgrun.Wheel
---@param patterns { [integer]: string, optional?: boolean }
---@param directory string
---@return string[] names The new ones.
function M.move(w, patterns, directory)
  local names = M.select(w, patterns, "w:move")
  local new_names = M.names_below(w, patterns, names, M.expand(w, directory))
  M.rename(w, new_names)
  return tables.map(names, function(old)
    return new_names[old]
  end)
end

return M
