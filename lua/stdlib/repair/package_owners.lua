-- Which installed package a file belongs to, according to conda, dpkg, apk or rpm.
--
-- All but rpm keep their databases as text. Reading those is several times quicker than starting their tools,
-- and works in a sysroot too.
local exec = require "pkgrun.exec"
local file = require "pkgrun.native.file"
local host = require "pkgrun.host"
local json = require "pkgrun.json"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.Owner
---@field type "conda"|"deb"|"apk"|"rpm"
---@field namespace? string the distribution
---@field name string
---@field version string
---@field license? string

---@alias pkgrun.OwnerFound fun(spelling: string, owner: pkgrun.Owner)

---Looks for the keys of `wanted`, which are paths as a package would list them. `found` takes them out of it.
---@alias pkgrun.OwnerSource fun(wanted: table<string, string>, root: string, found: pkgrun.OwnerFound)

---@param name string
---@return string
local function read(name)
  return file.stat(name) and file.read(name) or ""
end

---@param directory string
---@param suffix string
---@return string[]
local function files_in(directory, suffix)
  return tables.pluck(file.find(directory, "*" .. suffix, true, true), "name")
end

---@param name string
---@return pkgrun.Owner?
local function conda_owner(name)
  local prefix = path.dirname(name)
  while prefix ~= "/" and not file.stat(prefix .. "/conda-meta") do
    prefix = path.dirname(prefix)
  end
  local relative = path.relative(name, prefix)
  for _, record in ipairs(files_in(prefix .. "/conda-meta", ".json")) do
    local source = read(prefix .. "/conda-meta/" .. record)
    local package = source:find(path.basename(name), 1, true) and json.decode(source)
    if package and tables.contains(package.files or {}, relative) then
      local license = type(package.license) == "string" and package.license or nil
      return { type = "conda", name = package.name, version = package.version, license = license }
    end
  end
  return nil
end

---A package is nearly always named for its library, and otherwise at least lib*. The lists of -dev ones are long.
---@param lists string[]
---@param wanted table<string, string>
---@return string[]
local function likeliest_first(lists, wanted)
  local stems, namesakes, libraries = {}, {}, {}
  for spelling in pairs(wanted) do
    stems[path.basename(spelling):lower():match "^%l*"] = true
  end
  for _, list in ipairs(lists) do
    if list:find "^lib" and not list:find "%-dev[:.]" then
      table.insert(stems[list:match "^%l*"] and namesakes or libraries, list)
    end
  end
  return tables.unique(tables.append(namesakes, libraries, lists))
end

---@type pkgrun.OwnerSource
local function dpkg(wanted, root, found)
  local info, status = root .. "/var/lib/dpkg/info", nil
  for _, list in ipairs(likeliest_first(files_in(info, ".list"), wanted)) do
    if not next(wanted) then
      return
    end
    local listed = read(info .. "/" .. list)
    local has_libraries = listed:find(".so", 1, true)
    for spelling in tables.sorted(wanted) do
      if has_libraries and listed:find(spelling .. "\n", 1, true)
        and ("\n" .. listed):find("\n" .. spelling .. "\n", 1, true) then
        status = status or read(root .. "/var/lib/dpkg/status")
        local name = list:match "^[^:]+":gsub("%.list$", "")
        local first_line = "Package: " .. name .. "\n"
        local start = text.starts(status, first_line) and 1 or status:find("\n" .. first_line, 1, true)
        local version = start and status:match("\nVersion: (%S+)", start)
        if version then
          found(spelling, { type = "deb", name = name, version = version })
        end
      end
    end
  end
end

---@type pkgrun.OwnerSource
local function apk(wanted, root, found)
  local fields = {}
  for key, value in read(root .. "/lib/apk/db/installed"):gmatch "(%a):([^\n]*)" do
    fields = key == "P" and {} or fields
    fields[key] = value
    local spelling = key == "R" and ("/%s/%s"):format(fields.F, value)
    if spelling and wanted[spelling] then
      found(spelling, { type = "apk", name = fields.P, version = fields.V, license = fields.L })
    end
  end
end

---@type pkgrun.OwnerSource
local function rpm(wanted, root, found)
  local database = file.stat(root .. "/usr/lib/sysimage/rpm") or file.stat(root .. "/var/lib/rpm")
  if not (database and next(wanted) and host.which "rpm") then
    return
  end
  for _, spelling in ipairs(tables.keys(wanted)) do
    local format = "%{NAME}\t%{VERSION}-%{RELEASE}\t%{LICENSE}\n"
    local query = { "rpm", "--dbpath", database.path, "--query", "--qf", format, "--file", spelling, check = false }
    local result = wanted[spelling] and exec.query(query)
    local name, version, license = (result and result.stdout or ""):match "^(%S+)\t(%S+)\t([^\n]*)"
    if name then
      found(spelling, { type = "rpm", name = name, version = version, license = license })
    end
  end
end

---@param files string[] real paths
---@param root string "" for this machine
---@return (pkgrun.Owner|false)[]
local function find(files, root)
  local owners, wanted = {}, {}
  for _, name in ipairs(files) do
    owners[name] = conda_owner(name)
    if not owners[name] and text.starts(name, root .. "/") then
      -- Where /lib is a link to /usr/lib, a package may list either.
      local spelling = name:sub(#root + 1)
      wanted[spelling], wanted[(spelling:gsub("^/usr/lib", "/lib"))] = name, name
    end
  end
  local distribution = ("\n" .. read(root .. "/etc/os-release")):match "\nID=[\"']?([%w._-]+)"
  for _, source in ipairs { dpkg, apk, rpm } do
    source(wanted, root, function(spelling, owner)
      local name = wanted[spelling]
      owners[name or ""], owner.namespace = owner, distribution
      for other, same in pairs(wanted) do
        if same == name then
          wanted[other] = nil
        end
      end
    end)
  end
  return tables.map(files, function(name)
    return owners[name] or false
  end)
end

---The owner of each file, or false.
M.find = trace.probe("owners", function()
  return "the packages that the grafts come from"
end, find)

return M
