-- Where a wheel's members lie once it is installed, and the rpath that leads from one to another.
--
-- Places are paths in an imaginary virtual environment, so that rpaths resolve by ordinary path arithmetic.
local path = require "pkgrun.path"
local process = require "pkgrun.loader.process"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local PREFIX = "/<environment>"
local SITE = PREFIX .. "/lib/<python>/site-packages"
local SCHEME = { platlib = SITE, purelib = SITE, scripts = PREFIX .. "/bin", data = PREFIX, headers = "/<headers>" }

---The key of the `.data` directory that a member is in, and its name below that.
---@param name string
---@return string? key
---@return string? rest
function M.data_key(name)
  return name:match "^[^/]+%.data/([^/]+)/(.*)$"
end

---@param name string a member, or a directory in the wheel
---@return string
function M.place(name)
  local key, rest = M.data_key(name .. "/")
  return path.normalize(SCHEME[key] and SCHEME[key] .. "/" .. rest or SITE .. "/" .. name)
end

---@param place string
---@return boolean
function M.is_installed(place)
  return text.starts(place .. "/", PREFIX .. "/")
end

---The path of a place below site-packages, if it is there.
---@param place string
---@return string?
function M.in_site(place)
  return text.starts(place .. "/", SITE .. "/") and place:sub(#SITE + 2) or nil
end

---The name for a new member that is to be installed at a place.
---@param place string
---@param data_dir string the wheel's `.data` directory
---@return string
function M.name_at(place, data_dir)
  return M.in_site(place) or data_dir .. "/data" .. place:sub(#PREFIX + 1)
end

---Whether an rpath that leads here can be of use: in site-packages, or where wheels such as MKL's put libraries.
---@param place string
---@return boolean
function M.may_hold_libraries(place)
  return M.in_site(place) ~= nil or place == PREFIX .. "/lib"
end

---The rpath entry that leads from one directory to another. There is none between site-packages and the
---rest, because the way differs among installers and Python versions.
---@param from string
---@param to string
---@return string?
function M.route(from, to)
  if (M.in_site(from) == nil) ~= (M.in_site(to) == nil) then
    return nil
  end
  return from == to and "$ORIGIN" or "$ORIGIN/" .. path.relative(to, from)
end

-- Libraries share their rpaths, and each need walks one, so the same few directories come up again and again.
local normalized = {} ---@type table<string, string|false>

---@param directories string[]
---@return string[] places those that are in the environment
local function installed(directories)
  local places = {}
  for _, directory in ipairs(directories) do
    if normalized[directory] == nil then
      normalized[directory] = M.is_installed(directory) and path.normalize(directory)
    end
    if normalized[directory] then
      places[#places + 1] = normalized[directory]
    end
  end
  return places
end

---The installed directories on a binary's own rpath.
---@param binary pkgrun.Binary
---@return string[]
function M.own_directories(binary)
  return installed(process.own_directories(binary))
end

---Whether a binary's rpath reaches a directory by way of lib/python3.N/site-packages, as it does in some installations.
---@param binary pkgrun.Binary
---@param directory string
---@return boolean
function M.reaches_by_convention(binary, directory)
  for _, place in ipairs(M.own_directories(binary)) do
    if place:gsub("^" .. PREFIX .. "/lib%d*/python[%d.]+t?/site%-packages", SITE) == directory then
      return true
    end
  end
  return false
end

---The installed places that the loader tries for a request, in its order.
---@param name string
---@param link pkgrun.Link
---@param libc pkgrun.LibcName
---@return string[]
function M.candidates(name, link, libc)
  if name:find("/", 1, true) then
    return { path.normalize(process.expand(name, link.binary.origin)[1]) }
  end
  return tables.map(installed(tables.append(process.rpath_directories(link, libc))), function(directory)
    return directory .. "/" .. name
  end)
end

return M
