-- The programs and libraries in a wheel: what each one is, and which platform they are for.
local failure = require "pkgrun.base.failure"
local host = require "pkgrun.host"
local image = require "pkgrun.elf.image"
local layout = require "pkgrun.loader.layout"
local path = require "pkgrun.path"
local policy = require "pkgrun.platform.policy"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---A member of the wheel, or a library that is to become one.
---@class pkgrun.Bundled : pkgrun.Binary
---@field member? string its name in the wheel; absent for a graft
---@field place? string where it is installed
---@field realpath? string the file that a graft is copied from
---@field source? string the file that a member was added from
---@field size integer
---@field frozen? boolean
---@field role "extension"|"executable"|"library"
---@field libc? pkgrun.LibcName
---@field link pkgrun.Link the first way in which it was seen to be loaded
---@field needs table<string, pkgrun.Need>

local ENTRY_POINTS = { "PyInit_", "PyModExport_", "_cffi_pypyinit_", "init" }
local SYMBOLS = { symbols = { imports = true, export_prefixes = ENTRY_POINTS } }

---@param name string
---@param facts pkgrun.ElfFacts
---@return "extension"|"executable"|"library"
local function role_of(name, facts)
  if facts.type ~= "shared" then
    return "executable"
  end
  local module = path.basename(name):match "^[^.]*"
  module = module == "__init__" and path.basename(path.dirname(name)) or module
  local entry_points = tables.set(tables.map(ENTRY_POINTS, function(prefix)
    return prefix .. module
  end))
  for _, symbol in ipairs(facts.exports) do
    if entry_points[symbol.name] then
      return "extension"
    end
  end
  return "library"
end

---The kernel follows "lib/../lib64" only if there is a lib, and an installer makes only directories that hold files.
---@param w pkgrun.Wheel
---@param facts pkgrun.ElfFacts
---@param origin string
---@return table<string, boolean> entries
local function dead_ends(w, facts, origin)
  local found = {}
  for _, entry in ipairs(process.entries(facts)) do
    local directory = process.expand(entry, origin, facts.arch)[1]
    for after in (layout.is_installed(directory) and directory .. "/" or ""):gmatch "()/%.%.%f[/]" do
      local passed = path.normalize(directory:sub(1, after - 1))
      found[entry] = found[entry] or not (text.starts(origin .. "/", passed .. "/") or layout.holds(w:files(), passed))
    end
  end
  return found
end

---@param w pkgrun.Wheel
---@param name string
---@param facts pkgrun.ElfFacts
---@return pkgrun.Bundled
local function describe(w, name, facts)
  local stat, place = assert(w:stat(name)), layout.place(name)
  return {
    label = name,
    member = name,
    place = place,
    origin = path.dirname(place),
    other_origin = stat.source and path.dirname(stat.source),
    dead_ends = dead_ends(w, facts, path.dirname(place)),
    source = stat.source,
    size = stat.size,
    frozen = stat.frozen,
    facts = facts,
    role = role_of(name, facts),
    libc = process.libc_of(facts) or name:find "%-linux%-musl%a*%.so$" and "musl" or nil,
    needs = {},
  }
end

---The members that a loader could load. Object files, and code for GPUs and the like, are only data.
---@param w pkgrun.Wheel
---@return pkgrun.Bundled[] binaries
---@return pkgrun.Problem[] unreadable
function M.read(w)
  local binaries, unreadable = {}, {}
  for _, name in ipairs(w:elves()) do
    local ok, facts = failure.try(w.elf, w, name, SYMBOLS)
    if not ok then
      unreadable[#unreadable + 1] = { kind = "layout", member = name, message = facts.message }
    elseif facts and facts.arch and image.is_linked(facts) then
      binaries[#binaries + 1] = describe(w, name, facts)
    end
  end
  return binaries, unreadable
end

---A member's place without its suffixes, which is the same for each build of one extension module.
---@param binary pkgrun.Bundled
---@return string
function M.module_of(binary)
  return binary.origin .. "/" .. path.basename(binary.label):match "^[^.]*"
end

---Whether two files are different builds, as far as that shows without reading them.
---@param a pkgrun.Bundled|pkgrun.LibraryFile
---@param b pkgrun.Bundled|pkgrun.LibraryFile
---@return boolean
function M.differ(a, b)
  return a.facts.build_id ~= b.facts.build_id or not a.facts.build_id and a.size ~= b.size
end

---Splits the binaries into those that run on a platform and those that do not.
---@param binaries pkgrun.Bundled[]
---@param arch string?
---@param libc pkgrun.LibcName? nil accepts either
---@return pkgrun.Bundled[] native
---@return pkgrun.Bundled[] foreign
function M.split(binaries, arch, libc)
  local native, foreign = {}, {}
  for _, binary in ipairs(binaries) do
    local fits = binary.facts.arch == arch and (not libc or not binary.libc or binary.libc == libc)
    table.insert(fits and native or foreign, binary)
  end
  return native, foreign
end

---The binaries in the order in which to load them: those that start a process or an import, then libraries
---that nothing here needs, then the rest, which those before them have usually loaded.
---@param binaries pkgrun.Bundled[]
---@return pkgrun.Bundled[]
function M.load_order(binaries)
  local needed = {}
  for _, binary in ipairs(binaries) do
    for _, name in ipairs(binary.facts.needed) do
      needed[name] = true
    end
  end
  local groups = { extension = {}, executable = {}, library = {}, needed = {} }
  for _, binary in ipairs(binaries) do
    local is_needed = needed[path.basename(binary.label)] or needed[binary.facts.soname or ""]
    table.insert(groups[binary.role == "library" and is_needed and "needed" or binary.role], binary)
  end
  local order = {}
  for _, group in ipairs { "extension", "executable", "library", "needed" } do
    tables.append(order, groups[group])
  end
  return order
end

---@param binaries pkgrun.Bundled[]
---@return table<string, pkgrun.Bundled>
function M.by_place(binaries)
  local index = {}
  for _, binary in ipairs(binaries) do
    index[binary.place] = binary
  end
  return index
end

---The binaries that answer to each name: a file name, a soname, or the name of the file that was added.
---@param binaries pkgrun.Bundled[]
---@return table<string, pkgrun.Bundled[]>
function M.by_name(binaries)
  local index = {}
  for _, binary in ipairs(binaries) do
    local file = path.basename(binary.label)
    local names = { file, binary.facts.soname or file, binary.source and path.basename(binary.source) }
    for _, name in ipairs(binary.role ~= "executable" and tables.unique(names) or {}) do
      index[name] = index[name] or {}
      table.insert(index[name], binary)
    end
  end
  return index
end

---The architecture and libc to judge a wheel by: as asked, or else as its tags say, or else as its binaries are.
---@param w pkgrun.Wheel
---@param binaries pkgrun.Bundled[] at least one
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
  for _, binary in ipairs(order) do
    libc = libc or binary.facts.arch == arch and binary.libc or nil
  end
  return assert(arch), libc or host.libc.name
end

return M
