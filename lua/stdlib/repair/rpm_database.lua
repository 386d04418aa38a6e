-- Asks rpm about installed packages. Starting it is slow, so each question covers many of them, and a recipe keeps
-- the answers until the database changes.
local answers = require "pkgrun.repair.answers"
local exec = require "pkgrun.exec"
local file = require "pkgrun.native.file"
local host = require "pkgrun.host"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local FORMAT = "%{NAME}\t%{VERSION}-%{RELEASE}\t%{SOURCERPM}\t%{LICENSE}\n[%{FILEFLAGS} %{FILENAMES}\n]"
local IS_DOCUMENT, IS_LICENSE = 1 << 1, 1 << 7

---@class pkgrun.RpmListing
---@field package pkgrun.Package
---@field files string[]

---Packages from before %license mark their licences as documents.
---@param name string
---@param flags integer
---@return boolean
local function is_license(name, flags)
  local base = name:match "[^/]*$":upper()
  local is_named_so = base:find "^COPY[IR]" or base:find "LICEN[CS]E" or base:find "^NOTICE"
  return flags & IS_LICENSE ~= 0 or flags & IS_DOCUMENT ~= 0 and is_named_so ~= nil
end

---Without the locks, the shared memory and the empty journal, which readers touch too.
---@param database string
---@return string[]
local function stamps_of(database)
  local stamps = {}
  for _, found in ipairs(file.find(database, "*")) do
    if found.size > 0 and not (found.name:find "^__db%." or text.ends(found.name, "-shm")) then
      stamps[#stamps + 1] = found.name .. " " .. found.stamp
    end
  end
  return stamps
end

---@param database string
---@param selection string[]
---@return string # what rpm prints
local function answer(database, selection)
  local command = tables.append({ "rpm", "--dbpath", database, "--query", "--qf", FORMAT }, selection)
  return answers.kept(command, stamps_of(database), function()
    -- It fails if any file has no owner, but still lists the others. No other error is worth keeping.
    local result = exec.query { command, env = { LC_ALL = "C" }, check = false }
    return result.stdout, not result.signal and not result.stderr:gsub("error: file [^\n]*\n", ""):find "error"
  end)
end

---@param root string
---@param selection string[] the arguments that choose packages
---@return pkgrun.RpmListing[]
local function query(root, selection)
  local database = file.stat(root .. "/usr/lib/sysimage/rpm") or file.stat(root .. "/var/lib/rpm")
  if not (database and host.which "rpm") then
    return {}
  end
  local listings = {}
  for _, line in ipairs(text.lines(answer(database.path, selection))) do
    local name, version, origin, license = line:match "^(%S+)\t(%S+)\t(%S+)\t(.*)"
    local flags, listed = line:match "^(%d+) (/.*)"
    local last = listings[#listings]
    if name then
      local package = { type = "rpm", name = name, version = version, origin = origin, license = license }
      package.root, package.license_files = root, {}
      listings[#listings + 1] = { package = package, files = {} }
    elseif listed and last then
      table.insert(last.files, listed)
      if is_license(listed, tonumber(flags) --[[@as integer]]) then
        table.insert(last.package.license_files, listed)
      end
    end
  end
  return listings
end

---@param files string[] absolute paths, as they are inside the root
---@param root string "" for this machine
---@return pkgrun.RpmListing[]
function M.owners(files, root)
  return query(root, tables.append({ "--file" }, files))
end

---Every installed package.
---@param root string
---@return pkgrun.RpmListing[]
function M.all(root)
  return query(root, { "--all" })
end

return M
