-- What the user said about each library: exclude, provided_by, keep_name and forbid.
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.LibraryRules
---@field exclude? string[] left to the user's system
---@field forbid? string[] an error if anything needs them
---@field provided_by? table<string, string> in another wheel, in this directory of site-packages
---@field keep_name? string[] grafted under their own names
---@field isa_check? boolean false lets binaries need x86-64-v2 or later

-- The fields that a repair and a check have in common.
M.FIELDS = { exclude = "strings", forbid = "strings", provided_by = "map", isa_check = "boolean" }

---A list may have a hundred patterns, and every binary asks about the same few names.
---@type table<string[], table<string, boolean>>
local answers = setmetatable({}, { __mode = "k" })

---@param patterns string[]? a list that does not change
---@param name string
---@return boolean
function M.matches(patterns, name)
  if not patterns then
    return false
  end
  answers[patterns] = answers[patterns] or {}
  if answers[patterns][name] == nil then
    answers[patterns][name] = pattern.matches(patterns, name)
  end
  return answers[patterns][name]
end

---Whether an exclude names the file that a library was found in. As in auditwheel, "*/" stands for any directory.
---@param rules pkgrun.LibraryRules
---@param file string
---@return boolean
function M.excludes_file(rules, file)
  local patterns = {}
  for _, exclude in ipairs(rules.exclude or {}) do
    patterns[#patterns + 1] = exclude:find("/", 1, true) and exclude:gsub("^%*/", "/**/") or nil
  end
  return M.matches(patterns, file)
end

local HASH = "%-%x%x%x%x%x%x%x%x%."

---Whether a file is named as grafts are.
---@param name string
---@return boolean
function M.is_hashed(name)
  return path.basename(name):find(HASH) ~= nil
end

---A library stays forbidden under the hashed name of a graft.
---@param rules pkgrun.LibraryRules
---@param name string
---@return boolean
function M.forbids(rules, name)
  local unhashed = path.basename(name):gsub(HASH, ".")
  return M.matches(rules.forbid, name) or M.matches(rules.forbid, unhashed)
end

---The directory of site-packages in which another wheel has the library.
---@param rules pkgrun.LibraryRules
---@param name string
---@return string?
function M.provider(rules, name)
  for names, directory in tables.sorted(rules.provided_by or {}) do
    if pattern.matches({ names }, name) then
      return directory
    end
  end
  return nil
end

---An exclude that seems meant for this library and does not match it, such as "libblas.so" for libblas.so.5.
---@param rules pkgrun.LibraryRules
---@param name string
---@return string? advice
function M.near_miss(rules, name)
  local stem = name:match "^(.-)%.so" or name
  for _, exclude in ipairs(rules.exclude or {}) do
    local meant = exclude:match "^(.-)%.so" or exclude
    if meant == stem or "lib" .. meant == stem then
      return ('the exclude "%s" does not match %s; did you mean "%s.so*"?'):format(exclude, name, stem)
    end
  end
  return nil
end

---The rules of both, with `later` having the last word.
---@param earlier pkgrun.LibraryRules?
---@param later pkgrun.LibraryRules
---@return pkgrun.LibraryRules
function M.combine(earlier, later)
  local combined = { exclude = {}, forbid = {}, provided_by = {} }
  for _, rules in ipairs { earlier or {}, later } do
    tables.append(combined.exclude, rules.exclude)
    tables.append(combined.forbid, rules.forbid)
    for names, directory in pairs(rules.provided_by or {}) do
      combined.provided_by[names] = directory
    end
    if rules.isa_check ~= nil then
      combined.isa_check = rules.isa_check
    end
  end
  return combined
end

return M
