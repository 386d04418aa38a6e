-- What a table of edits means for one file: the soname, search path and libraries that it must end up with.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local log = require "pkgrun.log"
local native = require "pkgrun.native.elf"
local path = require "pkgrun.path"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---The directories with a colon in their names that a search path may have been meant to hold. They are guessed from
---the entries that start with neither "/" nor "$".
---@param search_path string
---@return string[]
function M.split_directories(search_path)
  local glued = tables.filter(text.split(search_path:gsub("([^:]):%f[^:/$\0]", "%1\0"), ":"), function(entry)
    return entry:find("\0", 1, true)
  end)
  return tables.map(glued, function(entry)
    return (entry:gsub("\0", ":"))
  end)
end

---@class pkgrun.ElfEdits
---@field rpath? string|string[] sets DT_RPATH, and removes DT_RUNPATH
---@field runpath? string|string[] the reverse
---@field add_rpath? string|string[] appends what is missing
---@field remove_rpath? boolean
---@field shrink_rpath? boolean|string|string[] drops directories with no needed library, or outside these prefixes
---@field rpath_kind? "rpath"|"runpath" by default the file's own kind
---@field soname? string
---@field add_needed? string|string[] goes before the others
---@field remove_needed? string|string[]
---@field replace_needed? table<string, string>
---@field interpreter? string
---@field execstack? boolean
---@field clear_symbol_version? string|string[]
---@field no_default_lib? boolean
---@field debug_tag? boolean
---@field os_abi? integer
---@field page_size? integer

---@type pkgrun.Schema
M.FIELDS = {
  rpath = "strings",
  runpath = "strings",
  add_rpath = "strings",
  remove_rpath = "boolean",
  shrink_rpath = "boolean|strings",
  rpath_kind = { "rpath", "runpath" },
  soname = "string",
  add_needed = "strings",
  remove_needed = "strings",
  replace_needed = "map",
  interpreter = "string",
  execstack = "boolean",
  clear_symbol_version = "strings",
  no_default_lib = "boolean",
  debug_tag = "boolean",
  os_abi = "integer",
  page_size = "integer",
}

local SEARCH_PATH_FIELDS = { "rpath", "runpath", "add_rpath", "remove_rpath", "shrink_rpath", "rpath_kind" }
local LARGEST_PAGE = 1 << 30
local LONGEST_NAME = 4095
local MOST_LIBRARIES = 4096

---@param field string
---@param names string[]
local function check_names(field, names)
  for _, name in ipairs(names) do
    if name == "" or name:find "[\0\r\n]" then
      failure.raise('%s must be one line and not empty, but is "%s"', field, text.printable(name))
    elseif #name > LONGEST_NAME then
      failure.raise("%s is longer than the limit of %d bytes", field, LONGEST_NAME)
    end
  end
end

---@param given string[]
local function warn_of_colons(given)
  for _, directory in ipairs(M.split_directories(table.concat(given, "::"))) do
    if fs.is_dir(directory) then
      log.warn('%s is a directory, but an rpath splits at each ":", so the loader will not search it', directory)
    end
  end
end

---@param wanted pkgrun.ElfEdits
---@return table # with lists where the edits take them
local function check(wanted)
  local edits = schema.check("the edits", wanted, M.FIELDS)
  if edits.rpath and edits.runpath then
    failure.raise "give rpath or runpath, not both: the loader ignores an rpath beside a runpath"
  elseif edits.os_abi and (edits.os_abi < 0 or edits.os_abi > 255) then
    failure.raise("os_abi must be from 0 to 255, not %d", edits.os_abi)
  end
  local page = edits.page_size
  if page and (page < 1 or page > LARGEST_PAGE or page & page - 1 ~= 0) then
    failure.raise("the page size must be a power of two up to 1 GiB, such as 65536, not %d", page)
  end
  warn_of_colons(tables.append({}, edits.rpath or edits.runpath, edits.add_rpath))
  check_names("the soname", { edits.soname })
  check_names("the interpreter", { edits.interpreter })
  check_names("a needed library", edits.add_needed or {})
  for _, name in tables.sorted(edits.replace_needed or {}) do
    check_names("a needed library", { name })
  end
  return edits
end

---@param list string[] each a directory, or several joined by colons
---@return string[]
local function directories(list)
  local joined = table.concat(list, ":")
  if joined:find "[\0\r\n]" then
    failure.raise('an rpath must be one line, but is "%s"', text.printable(joined))
  end
  return joined == "" and {} or text.split(joined, ":")
end

---@param name string
---@param facts pkgrun.ElfFacts
---@return boolean
local function is_library_for(name, facts)
  if not fs.exists(name) or fs.is_dir(name) then
    return false
  end
  trace.read(name)
  local library = native.read(content.of_file(name))
  return library ~= nil and library.machine == facts.machine and library.class == facts.class
end

---Keeps each directory that is the first to hold a needed library. One that is not absolute cannot be judged here.
---@param list string[]
---@param prefixes string[]
---@param needed string[]
---@param facts pkgrun.ElfFacts
---@return string[]
local function shrink(list, prefixes, needed, facts)
  local found = {}
  return tables.filter(list, function(directory)
    if not path.is_absolute(directory) then
      return directory ~= ""
    end
    local allowed, useful = #prefixes == 0, false
    for _, prefix in ipairs(prefixes) do
      allowed = allowed or text.starts(directory, prefix)
    end
    if allowed then
      for _, library in ipairs(needed) do
        if not found[library] and is_library_for(directory .. "/" .. library, facts) then
          found[library], useful = true, true
        end
      end
    end
    return useful
  end)
end

---A new path is a DT_RPATH, since a DT_RUNPATH would also hide the rpaths of whatever loads the file.
---@param facts pkgrun.ElfFacts
---@param edits table
---@param needed string[]
---@return { rpath?: string, runpath?: string }
local function search_path(facts, edits, needed)
  if #tables.filter(SEARCH_PATH_FIELDS, function(field) return edits[field] end) == 0 then
    return { rpath = facts.rpath, runpath = facts.runpath }
  end
  local old = edits.remove_rpath and {} or { facts.runpath or facts.rpath }
  local list = directories(edits.rpath or edits.runpath or old)
  for _, directory in ipairs(directories(edits.add_rpath or {})) do
    if not tables.contains(list, directory) then
      list[#list + 1] = directory
    end
  end
  if edits.shrink_rpath then
    list = shrink(list, edits.shrink_rpath == true and {} or edits.shrink_rpath, needed, facts)
  end
  local kind = edits.rpath_kind or (edits.runpath or facts.runpath and not edits.rpath) and "runpath" or "rpath"
  return { [kind] = #list > 0 and table.concat(list, ":") or nil }
end

---@param facts pkgrun.ElfFacts
---@param edits table
---@return string[] needed
---@return string[] renamed pairs of an old and a new name
local function libraries(facts, edits)
  local removed, replaced = tables.set(edits.remove_needed or {}), edits.replace_needed or {}
  local kept, renamed = {}, {}
  for _, name in ipairs(facts.needed) do
    if not removed[name] then
      kept[#kept + 1] = replaced[name] or name
      tables.append(renamed, replaced[name] and { name, replaced[name] } or {})
    end
  end
  for _, name in ipairs(tables.append({}, facts.filters, facts.auxiliaries)) do
    tables.append(renamed, replaced[name] and { name, replaced[name] })
  end
  local added = tables.without(tables.unique(edits.add_needed or {}), kept)
  if #added + #kept > MOST_LIBRARIES then
    failure.raise("a file can need at most %d libraries", MOST_LIBRARIES)
  end
  return tables.append(added, #renamed > 0 and tables.unique(kept) or kept), renamed
end

---What the planner is asked for; see ElfEdit in src/elf/edit.h.
---@param facts pkgrun.ElfFacts
---@param wanted pkgrun.ElfEdits
---@return table
function M.request(facts, wanted)
  local edits = check(wanted)
  local needed, renamed = libraries(facts, edits)
  return tables.merge(search_path(facts, edits, needed), {
    soname = edits.soname or facts.soname,
    needed = needed,
    renamed = renamed,
    unversioned = edits.clear_symbol_version,
    interpreter = edits.interpreter ~= facts.interpreter and edits.interpreter or nil,
    execstack = edits.execstack,
    os_abi = edits.os_abi,
    no_default_lib = edits.no_default_lib,
    debug_tag = edits.debug_tag,
    page_size = edits.page_size,
  })
end

return M
