-- Asks the index that is published to which files it holds itself, as against those that it finds elsewhere.
local curl = require "pkgrun.net.curl"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local scratch = require "pkgrun.sys.scratch"
local text = require "pkgrun.base.text"
local url = require "pkgrun.net.url"

local M = {}

---@alias pkgrun.Listing table<string, string|true> the SHA-256 of each file, or true where the index gives none

---@class pkgrun.RemoteIndex
---@field root string ends in a slash
---@field private credentials? string
local Index = {}
Index.__index = Index

---@param address string
---@param options pkgrun.CurlOptions
---@return string? body nil if there is no such page, or it lies elsewhere
---@return string? location where, then
local function get(address, options)
  local saved = path.join(scratch.directory "index", "page")
  options.missing_ok = true
  local found, location = curl.download(address, saved, options)
  if found then
    return file.read(saved)
  end
  return nil, location
end

---For a page that a server need not have, and may answer with any error.
---@param address string
---@param credentials? string
---@return string?
local function get_optional(address, credentials)
  local ok, body = failure.try(get, address, { credentials = credentials, follow = false, retries = 0 })
  if ok then
    return body
  end
end

---Some servers write the "+" of a local version as "&#43;".
---@param attribute string
---@return string
local function without_references(attribute)
  return (attribute:gsub("&#([xX]?)(%x+);", function(hex, digits)
    local code = tonumber(digits, hex == "" and 10 or 16)
    return code and code > 0 and code < 128 and string.char(code)
  end))
end

---@param root string
---@param credentials? string
---@return pkgrun.RemoteIndex
function M.at(root, credentials)
  return setmetatable({ root = root:gsub("/*$", "/", 1), credentials = credentials }, Index)
end

---The index that most likely goes with an address for uploads.
---@param address string
---@param credentials? string
---@return pkgrun.RemoteIndex
function M.beside(address, credentials)
  local base = address:gsub("/legacy/?$", ""):gsub("/*$", "/", 1)
  local is_devpi = (get_optional(base .. "+api", credentials) or ""):find '"simpleindex"'
  return M.at(base .. (is_devpi and "+simple" or "simple"), credentials)
end

---Whether the server answers for the index itself, and does not send the whole of it elsewhere.
---@return boolean
function Index:exists()
  return get_optional(self.root, self.credentials) ~= nil
end

---@param project string normalised
---@return string
function Index:page(project)
  return self.root .. project .. "/"
end

---@param project string normalised
---@return pkgrun.Listing? # nil if the index has no page of its own for it
function Index:listing(project)
  local body, location = get(self:page(project), { credentials = self.credentials, follow = false })
  -- pypiserver sends those who ask for an unknown project on to another index.
  if location and (text.starts(location, self.root) or not self:exists()) then
    body = get(self:page(project), { credentials = self.credentials })
  end
  if not body then
    return nil
  end
  local listing, is_devpi = {}, text.ends(self.root, "/+simple/")
  for href in body:gmatch "href%s*=%s*[\"']([^\"']+)" do
    -- devpi also lists the files of the indexes that this one inherits from, by paths that lead out of it.
    if not (is_devpi and text.starts(href, "../../../")) then
      local digest = href:match "#sha256=(%x+)"
      listing[url.file_name(without_references(href))] = digest and digest:lower() or true
    end
  end
  return listing
end

return M
