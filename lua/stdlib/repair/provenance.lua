-- Records where a wheel's libraries come from: in the SBOM and, if asked, with their licence texts.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local licenses = require "pkgrun.repair.licenses"
local owners = require "pkgrun.repair.package_owners"
local sbom = require "pkgrun.repair.sbom"
local tables = require "pkgrun.base.tables"

local M = {}

---A binary in the wheel that may be someone else's work.
---@class pkgrun.BundledLibrary
---@field member string
---@field is_graft? boolean of this repair
---@field is_recorded? boolean in the SBOM, by an earlier one
---@field soname? string
---@field source? string the real path of the file that it came from, if a package may own that
---@field sha256? string of that file
---@field owner? pkgrun.Owner|false
---@field licenses? string[]
---@field license_files? string[] below .dist-info/licenses

---@param copy pkgrun.Placement
---@return pkgrun.BundledLibrary
local function of_graft(copy)
  return {
    member = copy.copy_as,
    is_graft = true,
    soname = copy.binary.facts.soname,
    source = copy.binary.realpath,
    sha256 = copy.sha256,
  }
end

---The binaries that this repair did not bring: the project's own, those of `w:add`, and earlier grafts.
---@param w pkgrun.Wheel
---@param grafts pkgrun.BundledLibrary[]
---@param root string
---@return pkgrun.BundledLibrary[]
local function others(w, grafts, root)
  local earlier = sbom.license_files(w)
  return tables.map(tables.without(w:elves(), tables.pluck(grafts, "member")), function(member)
    local library = { member = member, is_recorded = earlier[member] ~= nil, license_files = earlier[member] }
    library.soname = (w:elf(member) or {}).soname
    local added_from = w:stat(member).source
    local source = added_from and file.realpath(added_from)
    if source and owners.may_own(source, root) then
      library.source = source
    end
    return library
  end)
end

---@param libraries pkgrun.BundledLibrary[]
---@param root string
---@param with_texts boolean
local function find_owners(libraries, root, with_texts)
  local asked = tables.filter(libraries, function(library) return library.source end)
  if asked[1] then
    for index, owner in ipairs(owners.find(tables.pluck(asked, "source"), root, with_texts)) do
      local library = asked[index]
      library.owner = owner
      if owner and not library.sha256 then
        library.sha256 = content.sha256({ content.of_file(library.source) })[1]
      end
    end
  end
end

---@param w pkgrun.Wheel
---@param added pkgrun.Placement[] the grafts of this repair
---@param root string the sysroot, or ""
---@param wanted { sbom: boolean, licenses?: pkgrun.NamedLicenses }
function M.record(w, added, root, wanted)
  local libraries = tables.map(added, of_graft)
  if wanted.licenses then
    tables.append(libraries, others(w, libraries, root))
    find_owners(libraries, root, true)
    licenses.ship(w, libraries, wanted.licenses)
  elseif wanted.sbom then
    find_owners(libraries, root, false)
  end
  local foreign = tables.filter(libraries, function(library)
    return library.is_graft or library.owner or library.license_files[1]
  end)
  if wanted.sbom and foreign[1] then
    sbom.add(w, foreign)
  end
end

return M
