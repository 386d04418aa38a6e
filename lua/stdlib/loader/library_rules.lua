-- What the user said about each library: exclude, provided_by and forbid.
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.LibraryRules
---@field exclude? string[] left to the user's system
---@field forbid? string[] an error if anything needs them
---@field provided_by? table<string, string> in another wheel, in this directory of site-packages
---@field with? pkgrun.With the distributions that it is installed with, which are read and not judged
---@field plain_data? string[] members that are ELF files, but that nothing runs or loads
---@field allow? string[] findings to waive, each as KIND or KIND:GLOB
---@field isa_check? boolean false lets binaries need x86-64-v2 or later

-- The fields that a repair and a check have in common.
M.FIELDS = {
  exclude = "strings",
  forbid = "strings",
  provided_by = "map",
  with = "string|table",
  plain_data = "strings",
  allow = "strings",
  isa_check = "boolean",
}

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
    if exclude:find("/", 1, true) then
      patterns[#patterns + 1] = exclude:gsub("^%*/", "/**/")
    end
  end
  return pattern.matches(patterns, file)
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

---What the user or the platform has to say about a library that the wheel does not bring.
---@param rules pkgrun.LibraryRules
---@param target pkgrun.Policy?
---@param name string
---@return pkgrun.Answer?
function M.declared(rules, target, name)
  for names, directory in tables.sorted(rules.provided_by or {}) do
    if pattern.matches({ names }, name) then
      return { kind = "provided", directory = directory }
    end
  end
  if M.matches(rules.exclude, name) then
    return { kind = "excluded" }
  elseif target and target:provides(name) then
    return { kind = "platform" }
  end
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
  earlier = earlier or {}
  return {
    exclude = tables.append({}, earlier.exclude, later.exclude),
    forbid = tables.append({}, earlier.forbid, later.forbid),
    with = { earlier.with or false, later.with or false },
    plain_data = tables.append({}, earlier.plain_data, later.plain_data),
    allow = tables.append({}, earlier.allow, later.allow),
    provided_by = tables.merge(earlier.provided_by, later.provided_by),
    isa_check = tables.merge(earlier, later).isa_check,
  }
end

return M
