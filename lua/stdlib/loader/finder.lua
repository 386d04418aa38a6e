-- Finds a library's file where the loader would, and then where auditwheel would.
local content = require "pkgrun.sys.content"
local disk = require "pkgrun.loader.disk"
local edits = require "pkgrun.elf.edits"
local env = require "pkgrun.env"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local image = require "pkgrun.elf.image"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.SearchOptions
---@field search? string[] directories that are searched as if they began LD_LIBRARY_PATH
---@field ldpaths? string[] directories in place of LD_LIBRARY_PATH and the system's
---@field sysroot? string the root of the system that the binaries were built for

M.FIELDS = { search = "strings", ldpaths = "strings", sysroot = "string" }

---@class pkgrun.Finder
---@field root string the sysroot's real path, or "" for this machine
---@field private variable string[] stands where LD_LIBRARY_PATH does
---@field private ldpaths? string[]
---@field private files table<string, pkgrun.Binary|false> by real path
---@field private real table<string, string|false>
---@field private system table<string, string[]>
local Finder = {}
Finder.__index = Finder

local MUSL_NAMES = { i686 = "i386", armv7l = "armhf", ppc64le = "powerpc64le" }

---@param name string
---@return string[]
local function directories_in_variable(name)
  local value = env.get(name) or ""
  return tables.map(value ~= "" and text.split(value:gsub(";", ":"), ":") or {}, function(directory)
    return directory == "" and "." or directory
  end)
end

---@param options pkgrun.SearchOptions
---@return pkgrun.Finder
function M.new(options)
  local root = options.sysroot and (file.realpath(options.sysroot) or options.sysroot):gsub("/$", "") or ""
  if root ~= "" and #disk.matching(root, "{lib,lib64,usr}") == 0 then
    failure.raise("the sysroot %s has no lib, lib64 or usr directory", options.sysroot)
  end
  local variable = tables.append({}, options.search, directories_in_variable "AUDITWHEEL_LD_LIBRARY_PATH")
  if not options.ldpaths and root == "" then
    tables.append(variable, directories_in_variable "LD_LIBRARY_PATH")
  end
  local finder = { root = root, variable = variable, ldpaths = options.ldpaths, files = {}, real = {}, system = {} }
  return setmetatable(finder, Finder)
end

---The ELF file at a path, or nil. A file is one value, however many names lead to it.
---@param name string
---@return pkgrun.Binary?
function Finder:open(name)
  if self.real[name] == nil then
    self.real[name] = disk.real_file(name, self.root)
  end
  local real = self.real[name]
  if real and self.files[real] == nil then
    trace.read { real }
    local bytes = content.of_file(real)
    local facts = image.read(bytes, { symbols = { imports = true } })
    self.files[real] = facts ~= nil and {
      label = path.basename(name),
      role = "library",
      path = name,
      realpath = real,
      size = bytes.size,
      facts = facts,
      libc = process.libc_of(facts),
      -- Not normalised, because ".." after a symlink leads elsewhere than it seems to.
      origin = path.dirname(path.join(file.cwd(), name)),
      other_origin = path.dirname(real),
    }
  end
  return real and self.files[real] or nil
end

---The loader passes over a file for another machine, and so do we over one for the other C library.
---@private
---@param name string
---@param requester pkgrun.ElfFacts
---@param libc pkgrun.LibcName
---@return pkgrun.Binary?
function Finder:open_for(name, requester, libc)
  local found = self:open(name)
  local facts = found and (found.libc or libc) == libc and found.facts
  local fits = facts
    and facts.machine == requester.machine
    and facts.class == requester.class
    and facts.endian == requester.endian
    and facts.arch == requester.arch
    and facts.type == "shared"
  return fits and found or nil
end

---The directories that the loader tries last, then those that only ldconfig or a cross compiler knows.
---@private
---@param arch string
---@param libc pkgrun.LibcName
---@return string[]
function Finder:system_directories(arch, libc)
  local key, triplet = arch .. libc, process.TRIPLETS[arch] or arch
  if self.ldpaths then
    return self.ldpaths
  elseif not self.system[key] and libc == "musl" then
    self.system[key] = disk.musl_path(("/etc/ld-musl-%s.path"):format(MUSL_NAMES[arch] or arch), self.root)
  elseif not self.system[key] then
    local function rooted(directory)
      return self.root .. directory
    end
    local defaults = { "/lib/" .. triplet, "/usr/lib/" .. triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib" }
    local cross = rooted("/usr/" .. triplet:gsub("^i386", "i686") .. "/lib")
    self.system[key] = tables.unique(tables.append(tables.map(defaults, rooted), disk.configured(self.root), { cross }))
  end
  return self.system[key]
end

---An absolute rpath may mean the sysroot, or a build tree on this machine.
---@private
---@param directories string[]
---@return string[]
function Finder:on_disk(directories)
  local found = {}
  for _, directory in ipairs(directories) do
    if not text.starts(directory, "/<") then -- such a place is in an installed wheel, and on no disk
      if self.root ~= "" and directory:find "^/" and not text.starts(directory, self.root .. "/") then
        found[#found + 1] = self.root .. directory
      end
      found[#found + 1] = directory
    end
  end
  return found
end

---Every rpath up the chain, whatever its kind, and with $ORIGIN also where the file really lies.
---@private
---@param link pkgrun.Link?
---@return string[]
function Finder:guesses(link)
  local directories = {}
  while link do
    tables.append(directories, process.own_directories(link.binary))
    tables.append(directories, process.own_directories(link.binary, link.binary.other_origin))
    link = link.parent
  end
  return self:on_disk(directories)
end

---The paths to try for a request, a stage at a time, so that a step depends only on what was consulted.
---@private
---@param name string
---@param link pkgrun.Link
---@param libc pkgrun.LibcName
---@return (fun(): string[])[]
function Finder:stages(name, link, libc)
  local binary = link.binary
  local arch = binary.facts.arch or ""
  if name:find("/", 1, true) then
    local places = process.expand(name, binary.origin, arch)
    tables.append(places, process.expand(name, binary.other_origin or binary.origin, arch))
    -- The build tree may have moved since the link, and then only the last part of the path is of use.
    return tables.append({ function() return self:on_disk(places) end }, self:stages(path.basename(name), link, libc))
  end
  local function inside(directories)
    return tables.map(directories, function(directory)
      return path.join(directory, name)
    end)
  end
  local before, after = process.rpath_directories(link, libc)
  local uses_cache = libc == "glibc" and not self.ldpaths
  return {
    function() return inside(tables.append(self:on_disk(before), self.variable, self:on_disk(after))) end,
    -- A member's $ORIGIN meant its build directory, which the linker preferred to the system's.
    function() return inside(self:on_disk(process.own_directories(binary, binary.other_origin))) end,
    function() return uses_cache and disk.cached(name, self.root) or {} end,
    function() return inside(self:system_directories(arch, libc)) end,
    function() return inside(self:guesses(link)) end,
  }
end

---@param name string from DT_NEEDED
---@param link pkgrun.Link the requester
---@param libc pkgrun.LibcName
---@return pkgrun.Binary?
function Finder:find(name, link, libc)
  for _, stage in ipairs(self:stages(name, link, libc)) do
    for _, candidate in ipairs(stage()) do
      local found = self:open_for(candidate, link.binary.facts, libc)
      log.debug("%s needs %s: %s %s", link.binary.label, name, found and "found" or "not at", candidate)
      if found then
        return found
      end
    end
  end
  return nil
end

---@private
---@param name string
---@param directories string[]
---@return string? # the first that has an ELF file of this name
function Finder:holder(name, directories)
  return tables.filter(self:on_disk(directories), function(directory)
    return self:open(path.join(directory, path.basename(name)))
  end)[1]
end

---For a library that was not found: what to do, if a colon is the cause.
---@param name string
---@param link pkgrun.Link the requester
---@return string?
function Finder:colon_advice(name, link)
  local binary, meant, listed = link.binary, {}, {}
  for _, entries in ipairs { process.entries(binary.facts), self.variable, self.ldpaths } do
    for _, entry in ipairs(edits.split_directories(table.concat(entries, ":"))) do
      tables.append(meant, process.expand(entry, binary.other_origin or binary.origin, binary.facts.arch))
    end
  end
  for _, directory in ipairs(self.variable) do
    tables.append(listed, directory:find ":" and text.matches(directory, "[^:]+"))
  end
  local split, joined = self:holder(name, meant), self:holder(name, listed)
  return split and split .. ' has it, but a search path splits at each ":"; rename it, or use search (--search)'
    or joined and joined .. " has it, but search (--search) takes each directory on its own"
end

---The libraries that a name, a path or a pattern for either stands for. Each is labelled with the name that
---matched: its soname, if several links to one file did.
---@param wanted string
---@param users pkgrun.Binary[] at least one; their rpaths are searched too
---@param libc pkgrun.LibcName
---@return pkgrun.Binary[]
function Finder:match(wanted, users, libc)
  local facts, directories = users[1].facts, { path.dirname(wanted) }
  if not wanted:find("/", 1, true) then
    directories = tables.copy(self.variable)
    for _, user in ipairs(users) do
      tables.append(directories, self:guesses(process.first_link(user)))
    end
    tables.append(directories, self:system_directories(facts.arch or "", libc))
  end
  local matches, by_file, taken = {}, {}, {}
  for _, directory in ipairs(tables.unique(directories)) do
    for _, name in ipairs(disk.matching(directory, path.basename(wanted))) do
      local found = not taken[name] and self:open_for(path.join(directory, name), facts, libc)
      if found and not by_file[found] then
        by_file[found] = tables.merge(found, { label = name })
        matches[#matches + 1] = by_file[found]
      elseif found and name == found.facts.soname then
        by_file[found].label = name
      end
      taken[name] = taken[name] or found
    end
  end
  return matches
end

return M
