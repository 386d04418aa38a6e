-- The programs and libraries in a wheel: what each one is, and which platform they are for.
local extension = require "pkgrun.loader.extension"
local failure = require "pkgrun.base.failure"
local image = require "pkgrun.elf.image"
local layout = require "pkgrun.loader.layout"
local other_systems = require "pkgrun.loader.other_systems"
local machine_libc = require "pkgrun.loader.machine_libc"
local path = require "pkgrun.path"
local plain_data = require "pkgrun.loader.plain_data"
local policy = require "pkgrun.platform.policy"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local SYMBOLS = { symbols = { imports = true, export_prefixes = extension.INIT_PREFIXES } }

---The directories that installing the wheel makes, which are only those that hold files.
---@param w pkgrun.Wheel
---@return table<string, boolean>
local function directories_of(w)
  local made = {}
  for _, name in ipairs(w:files()) do
    local directory = path.dirname(layout.place(name))
    while not made[directory] do
      made[directory], directory = true, path.dirname(directory)
    end
  end
  return made
end

---The kernel follows "lib/../lib64" only if there is a lib.
---@param facts pkgrun.ElfFacts
---@param origin string
---@param exists fun(directory: string): boolean?
---@return table<string, boolean> entries
local function dead_ends(facts, origin, exists)
  local found = {}
  for _, entry in ipairs(process.entries(facts)) do
    local directory = process.expand(entry, origin, facts.arch)[1]
    for after in (directory .. "/"):gmatch "()/%.%.%f[/]" do
      local passed = path.normalize(directory:sub(1, after - 1))
      if layout.is_installed(directory) and not text.starts(origin .. "/", passed .. "/") and not exists(passed) then
        found[entry] = true
      end
    end
  end
  return found
end

---@param name string
---@param facts pkgrun.ElfFacts
---@return pkgrun.LibcName|"Android"|nil
local function libc_of(name, facts)
  if other_systems.is_android(name, facts) then
    return "Android"
  end
  return process.libc_of(facts) or name:find "%-linux%-musl%a*%.so$" and "musl" or nil
end

---@param w pkgrun.Wheel
---@param name string
---@param facts pkgrun.ElfFacts
---@param exists fun(directory: string): boolean?
---@return pkgrun.Binary
local function describe(w, name, facts, exists)
  local stat, place = assert(w:stat(name)), layout.place(name)
  return {
    label = name,
    member = name,
    place = place,
    origin = path.dirname(place),
    other_origin = stat.source and path.dirname(stat.source),
    dead_ends = dead_ends(facts, path.dirname(place), exists),
    source = stat.source,
    size = stat.size,
    frozen = stat.frozen,
    removed_needs = w.members[name].removed_needs,
    facts = facts,
    role = facts.type ~= "shared" and "executable" or extension.is_module(name, facts) and "extension" or "library",
    libc = libc_of(name, facts),
  }
end

---The members that a loader could load. Object files, and code for GPUs and the like, are only data.
---@param w pkgrun.Wheel
---@param data? string[] patterns of other members that are
---@return pkgrun.Binary[] binaries
---@return pkgrun.Problem[] unreadable
function M.read(w, data)
  local binaries, unreadable, directories = {}, {}, nil
  local function exists(directory)
    directories = directories or directories_of(w)
    return directories[directory]
  end
  for _, name in ipairs(tables.without(w:elves(), plain_data.members(w, data))) do
    local ok, facts = failure.try(w.elf, w, name, SYMBOLS)
    if not ok then
      unreadable[#unreadable + 1] = { kind = "layout", member = name, message = facts.message }
    elseif facts and facts.arch and image.is_linked(facts) then
      binaries[#binaries + 1] = describe(w, name, facts, exists)
    end
  end
  return binaries, unreadable
end

---A member's place without its suffixes, which is the same for each build of one extension module.
---@param binary pkgrun.Binary
---@return string
function M.module_of(binary)
  return binary.origin .. "/" .. path.basename(binary.label):match "^[^.]*"
end

---@param binary pkgrun.Binary
---@return boolean
function M.calls_dlopen(binary)
  local calls = tables.set(tables.pluck(binary.facts.imports, "name"))
  return calls["dlopen"] or calls["dlmopen"] or false
end

---Whether two files are different builds, as far as that shows without reading them.
---@param a pkgrun.Binary
---@param b pkgrun.Binary
---@return boolean
function M.differ(a, b)
  return a.facts.build_id ~= b.facts.build_id or not a.facts.build_id and a.size ~= b.size
end

---Splits the binaries into those that run on a platform and those that do not.
---@param binaries pkgrun.Binary[]
---@param arch string?
---@param libc pkgrun.LibcName? nil accepts either
---@return pkgrun.Binary[] native
---@return pkgrun.Binary[] foreign
function M.split(binaries, arch, libc)
  local native, foreign = {}, {}
  for _, binary in ipairs(binaries) do
    local fits_libc = binary.libc ~= "Android" and (not libc or not binary.libc or binary.libc == libc)
    table.insert(fits_libc and binary.facts.arch == arch and native or foreign, binary)
  end
  return native, foreign
end

---The binaries in the order in which to load them: those that start a process or an import, then libraries
---that nothing here needs, then the rest, which those before them have usually loaded.
---@param binaries pkgrun.Binary[]
---@return pkgrun.Binary[]
function M.load_order(binaries)
  local needed = {}
  for _, binary in ipairs(binaries) do
    for _, name in ipairs(process.wanted(binary)) do
      needed[name] = true
    end
  end
  local groups = { extension = {}, executable = {}, library = {}, needed = {} }
  for _, binary in ipairs(binaries) do
    local is_needed = needed[path.basename(binary.label)] or needed[binary.facts.soname or ""]
    table.insert(groups[binary.role == "library" and is_needed and "needed" or binary.role], binary)
  end
  return tables.append(groups.extension, groups.executable, groups.library, groups.needed)
end

---The architecture and libc to judge a wheel by: as asked, or else as its tags say, or else as its binaries are.
---@param w pkgrun.Wheel
---@param binaries pkgrun.Binary[] at least one
---@param asked pkgrun.PlatformTag
---@return string arch
---@return pkgrun.LibcName libc
function M.platform(w, binaries, asked)
  local arch, libc = asked.arch, asked.libc
  for _, tag in ipairs(w:tags().platform) do
    local parts = policy.parse(tag) or {}
    arch, libc = arch or policy.binary_arch(parts.arch), libc or parts.libc
  end
  local order = M.load_order(binaries)
  arch = arch or order[1].facts.arch
  for _, binary in ipairs(M.split(order, arch)) do
    libc = libc or binary.libc
  end
  return assert(arch), libc or machine_libc.name()
end

return M
