-- Chooses files by pattern, and names their copies. `fs.copy` and `w:add` share these rules.
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local glob = require "pkgrun.sys.glob"
local log = require "pkgrun.log"
local memory = require "pkgrun.base.memory"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.Selection: pkgrun.GlobOptions
---@field [integer] string patterns
---@field into? string a directory
---@field as? string the name of a single file
---@field flatten? boolean keep base names only
---@field optional? boolean allow a pattern to match nothing

---@type pkgrun.Schema
M.FIELDS = {
  ["..."] = "strings",
  from = "string",
  into = "string",
  as = "string",
  flatten = "boolean",
  optional = "boolean",
}

---@param patterns string[]
---@return string
local function describe(patterns)
  return "the files that match " .. table.concat(patterns, " ")
end

local _, note_glob = trace.probe("glob", describe, function(patterns, options)
  return (glob.paths(patterns, options))
end)

---@param spec pkgrun.Selection
---@return string[]
local function named_outright(spec)
  return tables.map(pattern.literals(spec --[=[@as string[]]=]), function(name)
    return path.join(spec.from or "", name)
  end)
end

---A file that the pattern would match but for its numbers, as that of another Python, or but for a slip.
---@param wanted string a pattern
---@param from? string
---@return string?
local function near_miss(wanted, from)
  local directory, last = wanted:match "^(.-)([^/]*)$"
  local loose = not last:find "[][]" and last:find "%d" and directory .. last:gsub("%d+", "*"):gsub("%*+", "*")
  local other_number = loose and glob.find({ loose }, { from = from, directories = true })[1]
  if other_number then
    return other_number.path
  elseif pattern.is_literal(wanted) then
    local place = path.join(from or "", pattern.unescape(directory))
    local neighbour = suggest.closest(pattern.unescape(last), tables.pluck(file.find(place, "*", true), "name"))
    return neighbour and path.join(place, neighbour)
  end
end

---@param wanted string a pattern that matches nothing
---@param from? string
---@return string
local function advice_for(wanted, from)
  if not pattern.is_literal(wanted) and file.stat(path.join(from or "", wanted)) then
    return "it is a path, but is read as a pattern: pass it through path.escape"
  end
  local near = near_miss(wanted, from)
  if near and not pattern.filter(wanted, { path.relative(near, from) })[1] then
    return ("there is %s: did you mean that, or is it from another build?"):format(text.printable(near))
  end
  return "correct it, or set optional = true"
end

---The matches, traced. A pattern without any is an error unless the selection is optional.
---@param spec pkgrun.Selection
---@param purpose? pkgrun.Purpose
---@return pkgrun.Match[]
function M.matches(spec, purpose)
  local patterns = table.move(spec, 1, #spec, 1, {})
  local options = { from = spec.from, directories = spec.directories, links = spec.links }
  pattern.check(patterns)
  local matches, unmatched = glob.find(patterns, options)
  memory.expect(#matches)
  local paths = note_glob(tables.pluck(matches, "path"), patterns, options)
  local left_over = trace.left_over(paths, spec.optional and purpose ~= "wheel" and {} or named_outright(spec), purpose)
  if next(left_over) then
    matches, unmatched = glob.find(patterns, tables.merge(options, { passing_over = left_over }))
  end
  if not spec.optional and (#unmatched > 0 or #matches == 0) then
    local missing = #unmatched > 0 and unmatched or #patterns > 0 and patterns or { "an empty list of patterns" }
    failure.raise("no file matches %s%s; %s", table.concat(missing, ", "), spec.from and " in " .. spec.from or "",
      advice_for(missing[1], spec.from))
  end
  return matches
end

---@param match pkgrun.Match
---@param keeps_links? boolean
local function check_readable(match, keeps_links)
  if match.kind == "link" and not keeps_links then
    failure.raise('%s is a symlink that leads nowhere; mend it, or leave it out with "!"', match.path)
  elseif match.kind == "other" then
    failure.raise('%s is not a regular file; leave it out with "!"', match.path)
  end
end

---In a .gitignore `*.pyc` holds at any depth. Here it does not, and the files would be shipped unnoticed.
---@param spec pkgrun.Selection
---@param matches pkgrun.Match[]
local function warn_of_idle_removals(spec, matches)
  local adding, removing = pattern.partition(spec --[=[@as string[]]=])
  local key = spec.from and "name" or "path"
  local anchored = tables.filter(removing, function(removed)
    return not text.starts(removed, "**")
  end)
  if #anchored == 0 then
    return
  end
  local missed = pattern.first_matches(tables.map(anchored, function(removed)
    return "**/" .. removed
  end), tables.pluck(matches, key))
  if not next(missed) then
    return
  end
  local found = pattern.first_matches(anchored, tables.pluck(glob.find(adding, { from = spec.from }), key))
  for i, removed in ipairs(anchored) do
    if missed[i] and not found[i] then
      log.warn('"!%s" leaves nothing out, since it is compared with the whole of %s; did you mean "!**/%s"?', removed,
        missed[i], removed)
    end
  end
end

---@param spec pkgrun.Selection
---@param matches pkgrun.Match[]
local function check_single(spec, matches)
  for _, wanted in ipairs(spec) do
    local info = pattern.is_literal(wanted) and file.stat(path.join(spec.from or "", pattern.unescape(wanted)))
    if info and info.kind == "directory" then
      failure.raise('as names one file, but %s is a directory; write { "**", from = "%s", into = "%s" }', info.path,
        info.path, spec.as)
    end
  end
  if #matches > 1 then
    failure.raise('as = "%s" names one file, but %d match, such as %s and %s; narrow the pattern, or use into',
      spec.as, #matches, matches[1].path, matches[2].path)
  end
end

---The matches, each with the `name` of its copy.
---@param spec pkgrun.Selection checked against FIELDS
---@param purpose? pkgrun.Purpose
---@return pkgrun.Match[]
function M.files(spec, purpose)
  local matches = M.matches(spec, purpose)
  if spec.as then
    check_single(spec, matches)
  end
  warn_of_idle_removals(spec, matches)
  local into = spec.into and path.normalize(spec.into)
  local prefix = into and into ~= "." and (into == "/" and into or into .. "/") or ""
  for _, match in ipairs(matches) do
    check_readable(match, spec.links)
    match.name = prefix .. (spec.as or spec.flatten and path.basename(match.path) or match.name)
  end
  return matches
end

return M
