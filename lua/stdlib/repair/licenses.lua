-- Ships the licence texts of the libraries that a wheel has taken from elsewhere.
local copyright = require "pkgrun.repair.debian_copyright"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local headers = require "pkgrun.metadata.headers"
local license = require "pkgrun.metadata.license"
local log = require "pkgrun.log"
local metadata = require "pkgrun.metadata.core"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local schema = require "pkgrun.base.schema"
local selection = require "pkgrun.sys.selection"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local DIRECTORY = ".dist-info/licenses/"

local WHY_NONE = {
  deb = "the package %s has no /usr/share/doc/%s/copyright here",
  rpm = "the package %s has no licence file installed",
  apk = "the package %s has no licence file installed, though its -doc package may have one",
  conda = "the package %s has none, or is no longer in conda's package cache",
}

---The files that the recipe names, by the pattern for their libraries.
---@alias pkgrun.NamedLicenses table<string, pkgrun.Match[]>

---Finds the files of the option `licenses`, so that a wrong path is refused before the wheel is changed.
---@param option? boolean|table<string, string|string[]>
---@return pkgrun.NamedLicenses? # nil if no licences are wanted
function M.named_by(option)
  if type(option) ~= "table" then
    return option and {} or nil
  end
  local named = {}
  for libraries, files in tables.sorted(option) do
    if type(libraries) ~= "string" then
      failure.raise 'repair: licenses must be true, or a table such as { ["libfoo*"] = "third_party/foo/LICENSE" }'
    end
    if files then
      named[libraries] = selection.files(schema.value("repair: licenses: " .. libraries, files, "strings"))
    end
  end
  return named
end

---@param library pkgrun.BundledLibrary
---@return string # its file's name, as it was before any repair
local function original_name(library)
  return (path.basename(library.member):gsub("^([^.]*)%-" .. ("%x"):rep(8), "%1"))
end

---@param libraries pkgrun.BundledLibrary[]
---@param named pkgrun.NamedLicenses
---@return table<pkgrun.BundledLibrary, pkgrun.LicenseText[]>
local function match_named(libraries, named)
  local texts = {}
  for wanted, files in tables.sorted(named) do
    local matching = tables.filter(libraries, function(library)
      local names = { library.member, path.basename(library.member), original_name(library), library.soname }
      return pattern.filter(wanted, names)[1]
    end)
    if not matching[1] then
      log.warn('licenses: "%s" matches no binary in the wheel', text.printable(wanted))
    end
    for _, library in ipairs(matching) do
      local folder = original_name(library):match "^(.+)%.so%f[.\0]" or original_name(library)
      texts[library] = tables.append(texts[library] or {}, tables.map(files, function(match)
        return { path = match.path, name = folder .. "/" .. match.name }
      end))
    end
  end
  return texts
end

---Adds a text, unless it is there. One that wants the name of another gets a number.
---@param w pkgrun.Wheel
---@param found pkgrun.LicenseText
---@return string # its name below DIRECTORY
local function store(w, found)
  local plain = found.name:gsub("[^%w/._+-]", "_"):gsub("%.%.+", "_") -- fit for a License-File
  local name, bytes, number = license.BUNDLED .. plain, fs.read(found.path), 1
  while w:stat(DIRECTORY .. name) do
    if w:read(DIRECTORY .. name) == bytes then
      return name
    end
    number = number + 1
    name = ("%s%s-%d"):format(license.BUNDLED, plain, number)
  end
  w:put(DIRECTORY .. name, bytes)
  return name
end

---A License-File must be UTF-8. A text in another encoding is shipped as it is, without one.
---@param w pkgrun.Wheel
---@param names string[]
local function declare(w, names)
  if metadata.is_at_least(w.core, "2.4") then
    local readable = tables.filter(names, function(name)
      return utf8.len(w:read(DIRECTORY .. name))
    end)
    local all = tables.unique(tables.append(headers.all(w.core, "License-File"), readable))
    w.core = headers.with(w.core, "License-File", all)
    w:set {} -- so that w.metadata shows them
  end
end

---@param library pkgrun.BundledLibrary
local function warn_of_none(library)
  local owner, why = library.owner, "it was grafted by an earlier repair"
  if owner then
    why = WHY_NONE[owner.type]:format(owner.name, owner.name)
  elseif library.source then
    why = "no package owns " .. library.source
  end
  local stem = original_name(library):match "^[^.]*"
  log.warn('no licence text for %s: %s; name one with licenses = { ["%s.*"] = FILE }, or --license-file',
    text.printable(library.member), text.printable(why), text.printable(stem))
end

---@param owner? pkgrun.Owner|false
---@return string[] # SPDX identifiers or expressions, and names where there are none
local function stated_by(owner)
  if owner and owner.type == "deb" and owner.texts[1] then
    return copyright.licenses(fs.read(owner.texts[1].path))
  end
  return { owner and owner.license or nil }
end

---Adds the texts, and sets `license_files` and `licenses` on each library that has any.
---@param w pkgrun.Wheel
---@param libraries pkgrun.BundledLibrary[]
---@param named pkgrun.NamedLicenses
function M.ship(w, libraries, named)
  local named_texts, stored = match_named(libraries, named), {}
  for _, library in ipairs(libraries) do
    local texts = tables.append({}, (library.owner or {}).texts, named_texts[library])
    local names = tables.map(texts, function(found)
      return store(w, found)
    end)
    library.license_files = tables.unique(tables.append(library.license_files or {}, names))
    library.licenses = stated_by(library.owner)
    tables.append(stored, names)
    if not library.license_files[1] and (library.is_graft or library.is_recorded or library.owner) then
      warn_of_none(library)
    end
  end
  stored = tables.keys(tables.set(stored))
  if stored[1] then
    declare(w, stored)
    log.info("added %s under %s", text.count(#stored, "licence text"), DIRECTORY .. license.BUNDLED)
  end
end

return M
