-- The wheel value: a list of members with pending edits, and metadata. Nothing is written before `write`.

local binaries = require "pkgrun.wheel.binaries"
local build = require "pkgrun.native.build"
local failure = require "pkgrun.base.failure"
local fields = require "pkgrun.wheel.fields"
local headers = require "pkgrun.metadata.headers"
local image = require "pkgrun.elf.image"
local log = require "pkgrun.log"
local members = require "pkgrun.wheel.members"
local metadata = require "pkgrun.metadata.core"
local methods = require "pkgrun.wheel.method_guard"
local packing = require "pkgrun.wheel.packing"
local pattern = require "pkgrun.sys.pattern"
local prune = require "pkgrun.wheel.prune"
local schema = require "pkgrun.base.schema"
local selection = require "pkgrun.sys.selection"
local split = require "pkgrun.wheel.split"
local tables = require "pkgrun.base.tables"
local tags = require "pkgrun.wheel.tags"
local write = require "pkgrun.wheel.write"

local M = {}

---@internal
---@class pkgrun.WheelState
---@field policies? table What the last repair was told, which the check in `write` inherits.
---@field sbom_is_settled? boolean An SBOM was made or declined, so one that is absent is meant to be.
---@field members table<string, pkgrun.Member> All but METADATA, WHEEL and RECORD.
---@field sorted? string[] Their names, until those change.
---@field sorted_elves? pkgrun.Member[]
---@field core pkgrun.Headers METADATA.
---@field info pkgrun.Headers WHEEL, as it was opened.
---@field shown pkgrun.Project What `metadata` held before the recipe saw it.
---@field identity { name: string, version: string } As the file name spells them.
---@field directories table<string, string> The full names of ".dist-info" and ".data".
---@field declared { python?: string[], abi?: string[], platform?: string[] } The tags that are not inferred.
---@field interpreter? { python_tag: string, abi_tag: string }
---@field build_tag? string
---@field variant_label? string
---@field variant_to_derive? pkgrun.Variant One whose properties follow the binaries.
---@field archive? table The file that it was opened from.
---@field origin? string What to call that file.
---@field splitting? pkgrun.Split
---@field main? pkgrun.Wheel Of a part.
---@field is_unshared? boolean A part has the Python tag of its main wheel, whatever it holds.
---@field name_problems string[]
---@field record_problems string[]

---@class pkgrun.Wheel : pkgrun.WheelState
---@field metadata pkgrun.Project To be read; `set` changes it.
local Wheel = {}

---@alias pkgrun.MemberPatterns string|{ [integer]: string, optional?: boolean }

---@class pkgrun.WheelAddOptions
---@field [integer] string Patterns.
---@field from? string The directory where the patterns start; matches keep their whole path below it.
---@field into? string A directory in the wheel.
---@field as? string The name of a single file.
---@field flatten? boolean Keep base names only.
---@field optional? boolean A pattern may match nothing.
---@field frozen? boolean Audited, but never patched or stripped.
---@field executable? boolean By default, as the source is.
---@field replace? boolean Take the place of members with the same names.

---@class pkgrun.WheelPutOptions
---@field executable? boolean
---@field replace? boolean

---@class pkgrun.WheelStripOptions
---@field level? "debug"|"unneeded"|"all" By default "unneeded".
---@field debug_into? string Where `write` puts the debug data, in a folder named for the wheel.
---@field debug_layout? "path"|"build-id" At the members' paths, which is the default, or in a .build-id tree.

---@class pkgrun.WheelTakeOptions
---@field into? string A directory in the wheel, below which the members are named as `move` would name them.
---@field replace? boolean Take the place of members with the same names.

---@class pkgrun.WheelWriteOptions
---@field level? integer The compression level.
---@field check? pkgrun.CheckOptions Options for the check, besides those that the repair left.

local PUT_FIELDS = { executable = "boolean", replace = "boolean" }
local TAKE_FIELDS = { into = "string", replace = "boolean" }
local ADD_FIELDS = tables.merge(selection.FIELDS, PUT_FIELDS, { frozen = "boolean" })

---@param label string
---@param given pkgrun.MemberPatterns
---@return { [integer]: string, optional?: boolean }
local function checked_patterns(label, given)
  local patterns = schema.check(label, given, { ["..."] = "strings!", optional = "boolean" })
  pattern.check(patterns)
  return patterns
end

---@param label string
---@param patterns any
---@param options pkgrun.Schema Of the second argument.
local function refuse_misplaced(label, patterns, options)
  for key in tables.sorted(type(patterns) == "table" and patterns or {}) do
    if options[key] then
      failure.raise('%s: %s goes in a table after the patterns, as in %s("**", { %s = ... })', label, key, label, key)
    end
  end
end

---@param w pkgrun.Wheel
---@param name string
---@return pkgrun.Member?
local function generated(w, name)
  local base = members.generated(w, members.expand(w, name))
  return base and base ~= "RECORD" and write.generated(w, base) or nil
end

---@param w pkgrun.Wheel
---@param label string
---@param name string
---@return pkgrun.Member
local function readable(w, label, name)
  return generated(w, schema.value(label .. ": the name", name, "string")) or members.get(w, name)
end

---Adds files, which are read when the wheel is written.
---
---    w:add { "build/engine.*.so", as = "engine/engine.so" }
---@param files string|pkgrun.WheelAddOptions
---@return string[] names
function Wheel:add(files)
  local options = schema.check("w:add", files, ADD_FIELDS)
  return members.add(self, selection.files(options, "wheel"), options)
end

---Adds a member with these bytes.
---@param name string
---@param bytes string
---@param options? pkgrun.WheelPutOptions
function Wheel:put(name, bytes, options)
  schema.value("w:put: the name", name, "string")
  schema.value("w:put: the text", bytes, "string")
  members.put(self, name, bytes, schema.check("w:put", options, PUT_FIELDS))
end

---The bytes of a member, after all edits so far. METADATA and WHEEL can be read too.
---@param name string
---@return string
function Wheel:read(name)
  return members.read(readable(self, "w:read", name))
end

---The sorted names of the members that match, by default all. METADATA, WHEEL and RECORD are not among them.
---@param patterns? pkgrun.MemberPatterns
---@return string[]
function Wheel:files(patterns)
  return patterns and members.matching(self, checked_patterns("w:files", patterns)) or tables.copy(members.names(self))
end

---Facts about a member, or nil if there is none of that name.
---@param name string
---@return { size: integer, executable: boolean, frozen: boolean, source?: string }?
function Wheel:stat(name)
  schema.value("w:stat: the name", name, "string")
  local member = self.members[members.expand(self, name)] or generated(self, name)
  return member and {
    size = (member.content or member.entry).size,
    executable = member.executable,
    frozen = member.frozen == true,
    source = member.path,
  }
end

---A member's bytes as a description, for the planners and for saving.
---@param name string
---@return pkgrun.Content
function Wheel:content(name)
  local bytes = members.content(readable(self, "w:content", name))
  return { path = bytes.path, stamp = bytes.stamp, size = bytes.size, pieces = bytes.pieces }
end

---The digests of these members in hex, computed on all cores.
---@param names string|string[]
---@return string[]
function Wheel:sha256(names)
  local list = tables.map(schema.value("w:sha256", names, "strings"), function(name)
    return readable(self, "w:sha256", name)
  end)
  return members.sha256(list)
end

---Moves members into a directory, naming them as `add` would.
---@param patterns pkgrun.MemberPatterns
---@param directory string
---@return string[] names
function Wheel:move(patterns, directory)
  schema.value("w:move: the directory", directory, "string")
  return members.move(self, checked_patterns("w:move", patterns), directory)
end

---@param old string
---@param new string
function Wheel:rename(old, new)
  local member = members.get(self, schema.value("w:rename: the old name", old, "string"))
  members.rename(self, { [member.name] = schema.value("w:rename: the new name", new, "string") })
end

---@param patterns pkgrun.MemberPatterns
---@return string[] names
function Wheel:remove(patterns)
  local names = members.select(self, checked_patterns("w:remove", patterns), "w:remove")
  members.remove(self, names)
  return names
end

---Marks members as ones that are audited, but never patched or stripped.
---@param patterns pkgrun.MemberPatterns
function Wheel:freeze(patterns)
  for _, name in ipairs(members.select(self, checked_patterns("w:freeze", patterns), "w:freeze")) do
    self.members[name].frozen = true
  end
end

---Changes metadata and tags. The file name, .dist-info, .data, WHEEL and RECORD follow.
---
---    w:set { name = w.metadata.name .. "-cuda13", keywords = { w.metadata.keywords, "cuda13" } }
---@param changes pkgrun.WheelFields
function Wheel:set(changes)
  local function label(key)
    return "w:set: " .. key
  end
  local given = schema.check("w:set", changes, fields.FIELDS)
  fields.refuse_direct_changes(self, given)
  fields.set(self, given, label, changes.license_files)
end

---The tags as they would be written now.
---@return pkgrun.Tags
function Wheel:tags()
  return tags.resolve(self)
end

---@return string
function Wheel:file_name()
  return write.file_name(self)
end

---The name of the .dist-info directory.
---@return string
function Wheel:dist_info()
  return self.directories[".dist-info"]
end

---The name of the .data directory, whether or not anything is in it.
---@return string
function Wheel:data_dir()
  return self.directories[".data"]
end

---How file name, METADATA, WHEEL and RECORD disagreed in a wheel that was opened with `lenient`.
---@return string[]
function Wheel:inconsistencies()
  return tables.append({}, self.name_problems, self.record_problems)
end

---The sorted names of the ELF members.
---@return string[]
function Wheel:elves()
  return tables.pluck(binaries.all(self), "name")
end

---What `elf.read` would say of a member after all edits so far, or nil if it is not ELF. Do not change the result.
---@param name string
---@param options? { symbols?: boolean|table, gpu?: boolean }
---@return pkgrun.ElfFacts?
function Wheel:elf(name, options)
  options = schema.check("w:elf", options, { symbols = "boolean|table", gpu = "boolean" })
  return binaries.facts(readable(self, "w:elf", name), options)
end

---Edits ELF members, as `elf.patch` edits files.
---
---    w:patch("engine/*.so", { rpath = "$ORIGIN" })
---@param patterns pkgrun.MemberPatterns
---@param edits pkgrun.ElfEdits
function Wheel:patch(patterns, edits)
  refuse_misplaced("w:patch", patterns, image.EDITS)
  local checked = schema.check("w:patch", schema.value("w:patch: the edits", edits, "table"), image.EDITS)
  binaries.patch(self, checked_patterns("w:patch", patterns), checked)
end

---Strips ELF members, by default all that are not frozen.
---@param patterns? pkgrun.MemberPatterns
---@param options? pkgrun.WheelStripOptions
function Wheel:strip(patterns, options)
  refuse_misplaced("w:strip", patterns, image.STRIP_FIELDS)
  local checked = schema.check("w:strip", options, image.STRIP_FIELDS)
  image.check_debug_layout("w:strip", checked)
  binaries.strip(self, checked_patterns("w:strip", patterns or { "**", optional = true }), checked)
end

---Removes the CUDA code that the given GPUs would not run.
---
---    w:prune("engine/*.so", { gpus = { "9.0" } })
---@param patterns? pkgrun.MemberPatterns
---@param options pkgrun.WheelPruneOptions
function Wheel:prune(patterns, options)
  refuse_misplaced("w:prune", patterns, prune.FIELDS)
  local gpus = prune.targets("w:prune: gpus", schema.check("w:prune", options, prune.FIELDS).gpus)
  prune.run(self, checked_patterns("w:prune", patterns or { "**", optional = true }), gpus)
end

---Makes the wheel self-contained, and tags it.
---@param options? pkgrun.RepairOptions
---@return table<string, string> grafts From old name to new.
function Wheel:repair(options)
  if self.main or self.splitting and self.splitting.parts[1] then
    failure.raise "w:repair needs all of the wheel's libraries: call it before w:split"
  end
  return require("pkgrun.repair.repair").run(self, options or {})
end

---The report on dependencies and symbols.
---@param options? pkgrun.AuditOptions
---@return pkgrun.Audit
function Wheel:audit(options)
  return require("pkgrun.repair.audit").run(self, options or {})
end

---Moves members into a second wheel, which this one then requires. With `max_size`, `write` chooses the members.
---
---    local libs = w:split { "engine/lib*.so", "engine.libs", name = "engine-libs" }
---@param options string|pkgrun.WheelSplitOptions
---@return pkgrun.Wheel? part Nil if no pattern matched.
function Wheel:split(options)
  local checked = schema.check("w:split", options, split.FIELDS)
  pattern.check(checked)
  return split.split(self, checked)
end

---Copies members from another wheel value, without compressing them again. By default it takes all but .dist-info.
---@param other pkgrun.Wheel
---@param patterns? pkgrun.MemberPatterns
---@param options? pkgrun.WheelTakeOptions
---@return string[] names
function Wheel:take(other, patterns, options)
  if getmetatable(other) ~= getmetatable(self) then
    failure.raise 'w:take: the first argument must be a wheel value, such as wheel.open "other.whl"'
  end
  refuse_misplaced("w:take", patterns, TAKE_FIELDS)
  local checked = schema.check("w:take", options, TAKE_FIELDS)
  return split.take(self, other, checked_patterns("w:take", patterns or "**"), checked)
end

---Checks the wheel and writes it into a directory, with its parts and debug files. A wheel that fails leaves no file.
---@param directory string
---@param options? pkgrun.WheelWriteOptions
---@return string path
function Wheel:write(directory, options)
  schema.value("w:write: the directory", directory, "string")
  if type(options) == "table" and options.check == false then
    log.warn "check = false does nothing, since every wheel is checked; check = { needs = false } leaves out what \z
      its binaries need"
  end
  local files = packing.write(self, directory, schema.check("w:write", options, { level = "integer", check = "table" }))
  return files[#files]
end

---Writes the files that the wheel and its parts would hold now below a directory, with all edits so far.
---@param directory string
---@return string[] paths
function Wheel:unpack(directory)
  return require("pkgrun.wheel.unpack").run(self, schema.value("w:unpack: the directory", directory, "string"))
end

local METATABLE = methods.metatable(Wheel)

---A value with no members and no name yet.
---@return pkgrun.Wheel
function M.empty()
  return setmetatable({
    members = {},
    core = metadata.empty(),
    info = headers.parse("Wheel-Version: 1.0\nGenerator: pkgrun " .. build.version, "WHEEL"),
    directories = {},
    declared = {},
    name_problems = {},
    record_problems = {},
  }, METATABLE)
end

return M
