-- Which installed package a file belongs to, according to conda, dpkg, apk or rpm.
--
-- All but rpm keep their databases as text. Reading those is several times quicker than starting their tools,
-- and works in a sysroot too.
local answers = require "pkgrun.repair.answers"
local file = require "pkgrun.native.file"
local json = require "pkgrun.json"
local license_texts = require "pkgrun.repair.license_texts"
local path = require "pkgrun.path"
local rpm_database = require "pkgrun.repair.rpm_database"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.Owner
---@field type "conda"|"deb"|"apk"|"rpm"
---@field namespace? string the distribution
---@field name string
---@field version string
---@field license? string as the package states it
---@field texts? pkgrun.LicenseText[] if they were asked for

---An owner, with what leads to its licence texts.
---@class pkgrun.Package: pkgrun.Owner
---@field root string the sysroot or the conda environment; "" for this machine
---@field origin? string the source package
---@field license_files? string[] below the root, each with a leading slash
---@field unpacked? string its directory in conda's package cache

---@alias pkgrun.PackageFound fun(spelling: string, package: pkgrun.Package)

---Looks for the keys of `wanted`, which are paths as a package would list them. `found` takes them out of it.
---@alias pkgrun.PackageSource fun(wanted: table<string, string>, root: string, found: pkgrun.PackageFound)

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

---@param value any from a record that pkgrun did not write
---@return string?
local function if_string(value)
  if type(value) == "string" then
    return value
  end
end

---@param name string
---@return string? # the conda environment that it lies in
local function conda_prefix(name)
  repeat
    name = path.dirname(name)
    if file.stat(name .. "/conda-meta") then
      return name
    end
  until name == "/"
  return nil
end

---@param record table
---@param prefix string
---@return pkgrun.Package
local function conda_package(record, prefix)
  local license_files = {}
  for _, name in ipairs(record.files) do
    if text.starts(name, "share/licenses/") then
      license_files[#license_files + 1] = "/" .. name
    end
  end
  return {
    type = "conda",
    name = record.name,
    version = record.version,
    license = if_string(record.license),
    root = prefix,
    license_files = license_files,
    unpacked = if_string(record.extracted_package_dir) or type(record.link) == "table" and record.link.source or nil,
  }
end

---Parsing is what takes time, so a record that mentions none of the files is passed over.
---@param files string[] of one environment
---@param prefix string
---@param packages table<string, pkgrun.Package> gains their owners
local function conda(files, prefix, packages)
  local base_names, wanted = tables.map(files, path.basename), tables.set(files)
  local function mentions_any(source)
    for _, name in ipairs(base_names) do
      if source:find(name, 1, true) then
        return true
      end
    end
    return false
  end
  for _, record_name in ipairs(files_in(prefix .. "/conda-meta", ".json")) do
    local source, package = read(prefix .. "/conda-meta/" .. record_name), nil
    local record = mentions_any(source) and json.decode(source) or {}
    for _, listed in ipairs(record.files or {}) do
      local name = path.join(prefix, listed)
      if wanted[name] and not packages[name] then
        package = package or conda_package(record, prefix)
        packages[name] = package
      end
    end
  end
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

---@param listed string with a line break before each line
---@param starts string[]
---@return string[] # the lines that start with one of these
local function lines_starting(listed, starts)
  local lines = {}
  for _, start in ipairs(starts) do
    local position = listed:find("\n" .. start, 1, true)
    while position do
      lines[#lines + 1] = listed:match("[^\n]*", position + 1)
      position = listed:find("\n" .. start, position + 1, true)
    end
  end
  return lines
end

---@param wanted table<string, string> as for a pkgrun.PackageSource
---@param database string
---@return string # a line for each file that has an owner: its name, its version and the file
local function search_dpkg(wanted, database)
  local info, status, left, lines = database .. "/info", nil, {}, {}
  for _, name in pairs(wanted) do
    left[name] = true
  end
  local tops = tables.unique(tables.map(tables.keys(wanted), function(spelling)
    return spelling:match "^/[^/]+/[^/]+/[^/]+/" or spelling:match "^.*/"
  end))
  for _, list in ipairs(likeliest_first(files_in(info, ".list"), wanted)) do
    if not next(left) then
      break
    end
    for _, spelling in ipairs(lines_starting("\n" .. read(info .. "/" .. list), tops)) do
      if left[wanted[spelling]] then
        status = status or read(database .. "/status")
        local name = list:match "^[^:]+":gsub("%.list$", "")
        local heading = "Package: " .. name .. "\n"
        local start = text.starts(status, heading) and 1 or status:find("\n" .. heading, 1, true)
        local version = start and status:match("\nVersion: (%S+)", start)
        if version then
          lines[#lines + 1], left[wanted[spelling]] = ("%s %s %s\n"):format(name, version, spelling), nil
        end
      end
    end
  end
  return table.concat(lines)
end

---dpkg replaces its files by rename, so the stamp of the lists' directory stands for them all.
---@type pkgrun.PackageSource
local function dpkg(wanted, root, found)
  local database = root .. "/var/lib/dpkg"
  local status, info = file.stat(database .. "/status"), file.stat(database .. "/info")
  if not (status and info) then
    return
  end
  local question = tables.append({ database }, tables.keys(wanted))
  local lines = answers.kept(question, { status.stamp, info.stamp }, function()
    return search_dpkg(wanted, database), true
  end)
  for name, version, spelling in lines:gmatch "(%S+) (%S+) ([^\n]+)\n" do
    if wanted[spelling] then
      found(spelling, { type = "deb", name = name, version = version, root = root })
    end
  end
end

---@type pkgrun.PackageSource
local function apk(wanted, root, found)
  local fields = {}
  for key, value in read(root .. "/lib/apk/db/installed"):gmatch "(%a):([^\n]*)" do
    fields = key == "P" and {} or fields
    fields[key] = value
    local spelling = key == "R" and ("/%s/%s"):format(fields.F, value)
    if spelling and wanted[spelling] then
      found(spelling,
        { type = "apk", name = fields.P, version = fields.V, license = fields.L, root = root, origin = fields.o })
    end
  end
end

---@type pkgrun.PackageSource
local function rpm(wanted, root, found)
  for _, listing in ipairs(rpm_database.owners(tables.keys(wanted), root)) do
    for _, spelling in ipairs(listing.files) do
      if wanted[spelling] then
        found(spelling, listing.package)
      end
    end
  end
end

---@param files string[]
---@param root string
---@param packages table<string, pkgrun.Package> gains the owners of those files that have none yet
local function ask_system(files, root, packages)
  local wanted, spellings = {}, {}
  for _, name in ipairs(files) do
    if not packages[name] and text.starts(name, root .. "/") then
      -- Where /lib is a link to /usr/lib, a package may list either.
      local spelling = name:sub(#root + 1)
      local merged = spelling:match "^/usr(/lib.*)" or spelling:match "^/usr(/s?bin/.*)" or spelling
      wanted[spelling], wanted[merged], spellings[name] = name, name, { spelling, merged }
    end
  end
  local distribution = ("\n" .. read(root .. "/etc/os-release")):match "\nID=[\"']?([%w._-]+)"
  local function found(spelling, package)
    local name = wanted[spelling]
    packages[name], package.namespace = package, distribution
    for _, other in ipairs(spellings[name]) do
      wanted[other] = nil
    end
  end
  for _, source in ipairs { dpkg, apk, rpm } do
    if next(wanted) then
      source(wanted, root, found)
    end
  end
end

---@param files string[] real paths
---@param root string "" for this machine
---@param with_texts? boolean
---@return (pkgrun.Owner|false)[]
local function find(files, root, with_texts)
  local packages, by_prefix = {}, {}
  for _, name in ipairs(files) do
    local prefix = conda_prefix(name)
    if prefix then
      by_prefix[prefix] = tables.append(by_prefix[prefix] or {}, { name })
    end
  end
  for prefix, inside in pairs(by_prefix) do
    conda(inside, prefix, packages)
  end
  ask_system(files, root, packages)
  local texts_of = with_texts and license_texts.finder()
  return tables.map(files, function(name)
    local package = packages[name]
    if not package then
      return false
    end
    return {
      type = package.type,
      namespace = package.namespace,
      name = package.name,
      version = package.version,
      license = package.license,
      texts = texts_of and texts_of(package) or nil,
    }
  end)
end

---The owner of each file, or false.
M.find = trace.probe("owners", function()
  return "the packages that the grafts come from"
end, find)

---False for the project's own files. To ask about those would tie a step to the place of its checkout.
---@param name string a real path
---@param root string
---@return boolean
function M.may_own(name, root)
  return not text.starts(name, file.cwd() .. "/") or root ~= "" and text.starts(name, root .. "/")
    or conda_prefix(name) ~= nil
end

return M
