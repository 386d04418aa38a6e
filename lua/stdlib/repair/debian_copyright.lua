-- Reads a Debian copyright file: the common licences that it points to, and the licences that it names.
local license = require "pkgrun.metadata.license"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

-- These only add to another licence, which must go with them.
local SUPPLEMENTED = { ["LGPL-3"] = "GPL-3", LGPL = "GPL-3" }
local GNU = tables.set { "GPL", "LGPL", "AGPL", "GFDL" }
local SPDX_NAMES = { expat = "MIT", cc0 = "CC0-1.0" }

---The names of the files in /usr/share/common-licenses that it mentions.
---@param source string
---@return string[]
function M.common_licenses(source)
  local names = {}
  for mention in source:gmatch "common%-licenses/([%w{.,}-]*)" do
    local named = mention:match "^%b{}" or mention:match "^[%w.-]*"
    for name in named:gmatch "%w[%w.-]*" do
      name = name:gsub("[.-]+$", ""):gsub("^(L?GPL%-%d)%.0$", "%1")
      tables.append(names, { name, SUPPLEMENTED[name] })
    end
  end
  return tables.unique(names)
end

---Debian writes GPL-2+ for GPL-2.0-or-later, and may leave out a final ".0".
---@param name string
---@return string # its SPDX identifier, or else the name
local function identifier(name)
  local family, version, or_later = name:upper():match "^(%u+)[V-](%d[%d.]*)(%+?)$"
  local candidate = SPDX_NAMES[name:lower()] or name
  if family then
    candidate = family .. "-" .. (version:find "%." and version or version .. ".0")
    if GNU[family] then
      or_later = or_later == "+" and "-or-later" or "-only"
    end
    candidate = candidate .. or_later
  end
  return license.identifier(candidate) or name
end

---@param field string such as "GPL-2+ or LGPL-3+, and MIT"
---@return string[]
local function alternatives(field)
  local parted = field:gsub(",?[%s_]+[Oo][Rr][%s_]+", "\n"):gsub(",?%s+[Aa][Nn][Dd]%s+", "\n"):gsub("%s*[|,]%s*", "\n")
  return tables.map(text.matches(parted, "[^\n]+"), text.trim)
end

---Some files start the licence's text on the line that is for its name.
---@param names string[]
---@return boolean
local function is_sentence(names)
  return tables.filter(names, function(name)
    return name:gsub("%s+with%s.*", ""):find "%S%s+%S+%s+%S"
  end)[1] ~= nil
end

---Debian's own packaging is not in the library, and a paragraph without files only gives a text.
---@param source string
---@return string[]
local function stated_by_machine_readable(source)
  local names = {}
  for _, paragraph in ipairs(text.split(source:gsub("\n[ \t]*\n", "\n\0\n"), "\0")) do
    local files = paragraph:match "\nFiles:%s*([^\n]*)"
    local stated = alternatives(paragraph:match "\nLicen[cs]e:[ \t]*([^\n]*)" or "")
    if files and not files:find "^debian/%S*%s*$" and not is_sentence(stated) then
      tables.append(names, stated)
    end
  end
  return names
end

---In free prose, only a License line that is no more than identifiers can be trusted.
---@param source string
---@return string[]
local function stated_by_prose(source)
  local names = {}
  for field in source:gmatch "\nLicen[cs]e:[ \t]*([^\n]*)" do
    tables.append(names, tables.filter(alternatives(field), function(name)
      return license.identifier(identifier(name))
    end))
  end
  return names
end

---The licences of all files in the source package, as SPDX identifiers where those exist.
---@param source string
---@return string[] # sorted
function M.licenses(source)
  source = "\n" .. text.clean(source)
  local names = stated_by_machine_readable(source)
  if not names[1] then
    names = stated_by_prose(source)
  end
  return tables.keys(tables.set(tables.map(tables.filter(names, utf8.len), identifier)))
end

return M
