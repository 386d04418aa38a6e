-- Binaries as they would lie once installed, from a wheel and its dependencies, and which of them the loader finds.
local layout = require "pkgrun.loader.layout"
local path = require "pkgrun.path"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Site
---@field binaries pkgrun.Binary[] the wheel's, all for one platform
---@field provided pkgrun.Binary[] the libraries of its dependencies, for the same
---@field provided_by_name table<string, pkgrun.Binary> one for each file name: the one that they load themselves
---@field by_name table<string, pkgrun.Binary[]> the wheel's libraries with a file name, soname or source of that name
---@field private by_place table<string, pkgrun.Binary>
---@field private impostors table<string, string>
---@field private bearers table<string, integer> how many files have each name as their own or as their soname
local Site = {}
Site.__index = Site

---@class pkgrun.SiteExtras
---@field provided? pkgrun.Binary[]
---@field impostors? string[] members that are named like libraries and are not ELF
---@field stand_ins? table<string, pkgrun.Binary> for each member that is to be removed, the copy that stays

---@param binaries pkgrun.Binary[]
---@param extras pkgrun.SiteExtras
---@return pkgrun.Site
function M.new(binaries, extras)
  local by_place, by_name, provided_by_name, impostors, bearers = {}, {}, {}, {}, {}
  local function count(name)
    bearers[path.basename(name)] = (bearers[path.basename(name)] or 0) + 1
  end
  for _, library in ipairs(extras.provided or {}) do
    local file = path.basename(library.label)
    by_place[library.place], provided_by_name[file] = library, provided_by_name[file] or library
    for _, name in ipairs(tables.unique { file, library.facts.soname }) do
      count(name)
    end
  end
  for _, binary in ipairs(binaries) do
    local file = path.basename(binary.label)
    by_place[binary.place] = binary
    for _, name in ipairs(tables.unique { file, binary.facts.soname or file, path.basename(binary.source or file) }) do
      count(name)
      if binary.role ~= "executable" then
        by_name[name] = tables.append(by_name[name] or {}, { binary })
      end
    end
  end
  for name, kept in tables.sorted(extras.stand_ins or {}) do
    count(name)
    by_place[layout.place(name)] = kept
    by_name[path.basename(name)] = by_name[path.basename(name)] or { kept }
  end
  for _, name in ipairs(extras.impostors or {}) do
    count(name)
    impostors[layout.place(name)] = name
  end
  local site = setmetatable({
    binaries = binaries,
    provided = extras.provided or {},
    provided_by_name = provided_by_name,
    by_name = by_name,
    by_place = by_place,
    impostors = impostors,
    bearers = bearers,
  }, Site)
  for _, library in ipairs(site.provided) do
    for _, name in ipairs(library.facts.needed) do
      local loaded = site:count(name) > 1 and site:find_alone(name, library)
      if loaded and loaded.distribution then
        provided_by_name[name] = loaded
      end
    end
  end
  return site
end

---@param place string
---@return pkgrun.Binary?
function Site:provided_at(place)
  local binary = self.by_place[place]
  if binary and binary.distribution then
    return binary
  end
end

---How many files a need of this name could mean, wherever they lie.
---@param name string
---@return integer
function Site:count(name)
  return self.bearers[path.basename(name)] or 0
end

---The first binary at the places that the loader tries for a need.
---@param name string
---@param link pkgrun.Link the requester
---@param libc pkgrun.LibcName
---@return pkgrun.Binary?
---@return string? impostor one that the loader meets before that, and gives up at
function Site:find(name, link, libc)
  local impostor
  if self:count(name) == 0 then
    return nil
  end
  for _, place in ipairs(layout.candidates(name, link, libc)) do
    if self.by_place[place] then
      return self.by_place[place], impostor
    end
    impostor = impostor or self.impostors[place]
  end
  return nil, impostor
end

---What a binary finds by its own rpath, whatever has loaded it.
---@param name string
---@param binary pkgrun.Binary
---@return pkgrun.Binary?
function Site:find_alone(name, binary)
  return (self:find(name, process.first_link(binary), "glibc"))
end

return M
