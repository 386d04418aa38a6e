-- Where each package manager keeps the licence texts of an installed package. Untraced.
local copyright = require "pkgrun.repair.debian_copyright"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local rpm_database = require "pkgrun.repair.rpm_database"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.LicenseText
---@field path string
---@field name string for its copy, starting with a folder

---@param candidates pkgrun.LicenseText[]
---@return pkgrun.LicenseText[] # those that are there, since images are often installed without documents
local function present(candidates)
  return tables.filter(candidates, function(candidate)
    local info = file.stat(candidate.path)
    return info ~= nil and info.kind == "file" and info.size > 0
  end)
end

---@param directory string
---@param folder string
---@param pattern? string
---@return pkgrun.LicenseText[]
local function below(directory, folder, pattern)
  return present(tables.map(file.find(directory, pattern or "*"), function(found)
    return { path = found.path, name = folder .. "/" .. found.name }
  end))
end

---@param package pkgrun.Package
---@return pkgrun.LicenseText[] # those that its own list of files has
local function listed(package)
  return present(tables.map(package.license_files, function(name)
    local kept = name:match "/share/licenses/[^/]+/(.+)" or name:match "/share/doc/[^/]+/(.+)" or path.basename(name)
    return { path = package.root .. name, name = package.name .. "/" .. kept }
  end))
end

---A copyright file does not repeat the common licences, but points to them.
---@param package pkgrun.Package
---@return pkgrun.LicenseText[]
local function of_deb(package)
  local texts = below(package.root .. "/usr/share/doc/" .. package.name, package.name, "copyright")
  if texts[1] then
    for _, name in ipairs(copyright.common_licenses(file.read(texts[1].path))) do
      local common = "common-licenses/" .. name
      texts[#texts + 1] = { path = package.root .. "/usr/share/" .. common, name = common }
    end
  end
  return present(texts)
end

---Alpine has them in the -doc package, in a folder named for the source package.
---@param package pkgrun.Package
---@return pkgrun.LicenseText[]
local function of_apk(package)
  local texts = {}
  for _, name in ipairs(tables.unique { package.name, package.origin }) do
    local documents = package.root .. "/usr/share/doc/" .. name
    tables.append(texts, below(package.root .. "/usr/share/licenses/" .. name, name),
      below(documents, name, "COPYING*"), below(documents, name, "LICEN[CS]E*"))
  end
  return texts
end

---Most are not installed into the environment, and stay in the package cache.
---@param package pkgrun.Package
---@return pkgrun.LicenseText[]
local function of_conda(package)
  local texts = listed(package)
  if package.unpacked then
    tables.append(texts, below(package.unpacked .. "/info/licenses", package.name),
      below(package.unpacked .. "/info", package.name, "LICENSE.txt"))
  end
  return texts
end

---@return fun(package: pkgrun.Package): pkgrun.LicenseText[] # for the packages of one machine or sysroot
function M.finder()
  local every_rpm
  -- A package may leave its licence to another of the same source, as libstdc++ does to libgcc.
  local function of_rpm(package)
    local texts = listed(package)
    if not texts[1] and package.origin ~= "(none)" then
      every_rpm = every_rpm or tables.pluck(rpm_database.all(package.root), "package")
      for _, other in ipairs(every_rpm) do
        if other.origin == package.origin then
          tables.append(texts, listed(other))
        end
      end
      table.sort(texts, function(a, b) return a.path < b.path end)
    end
    return texts
  end
  local finders = { deb = of_deb, apk = of_apk, conda = of_conda, rpm = of_rpm }
  return function(package)
    return finders[package.type](package)
  end
end

return M
