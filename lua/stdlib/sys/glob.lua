-- Finds the files that patterns match, untraced.
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.FileInfo: pkgrun.Content
---@field path string
---@field kind "file"|"directory"|"link"|"other" "link" is a symlink that leads nowhere, or that is kept
---@field mode integer
---@field executable boolean

---@class pkgrun.Match: pkgrun.FileInfo
---@field name string what a copy keeps of the path

---@class pkgrun.GlobOptions
---@field from? string a literal directory where the patterns start
---@field directories? boolean give a matching directory itself, not the files below it
---@field links? boolean give a matching symlink itself, not what it leads to

---@class pkgrun.FindOptions: pkgrun.GlobOptions
---@field names_only? boolean a match may then lack all but its `path` and `name`
---@field passing_over? table<string, true> paths that are to count as absent

---@param expanded string a pattern without braces
---@param options pkgrun.FindOptions
---@return pkgrun.Match[]
local function find_expanded(expanded, options)
  local root, rest = pattern.split(expanded)
  local start = path.join(options.from or "", root)
  local kept = options.from and root or not rest and path.basename(root) or ""
  if not rest then
    local look = options.links and file.lstat or file.stat
    local info = look(start == "" and "." or start) or file.lstat(start)
    if not info or info.kind ~= "directory" or options.directories then
      return { info and tables.merge(info, { name = kept }) }
    end
  end
  local matches = file.find(start == "." and "" or start, rest or "*", options.directories, options.names_only,
    options.links)
  if kept ~= "" and kept ~= ".." then
    for _, match in ipairs(matches) do
      match.name = kept .. "/" .. match.name
    end
  end
  return matches
end

---@param matches pkgrun.Match[]
---@param removing string[]
---@param from? string
---@return pkgrun.Match[]
local function without(matches, removing, from)
  if #removing == 0 then
    return matches
  end
  local removed, kept = pattern.positions(removing, tables.pluck(matches, from and "name" or "path")), {}
  for i, match in ipairs(matches) do
    if not removed[i] then
      kept[#kept + 1] = match
    end
  end
  return kept
end

---@param lists pkgrun.Match[][] each sorted
---@return pkgrun.Match[]
local function union(lists)
  if #lists == 1 then
    return lists[1]
  end
  local by_path = {}
  for _, matches in ipairs(lists) do
    for _, match in ipairs(matches) do
      by_path[match.path] = by_path[match.path] or match
    end
  end
  return tables.map(tables.keys(by_path), function(key)
    return by_path[key]
  end)
end

---Whoever writes `ctx.out .. "/*.so"` cannot know that the checkout will be in "jobs/build [3]".
---@param patterns string[]
---@return string[]
local function with_literal_base(patterns)
  local base = file.cwd() .. "/"
  return tables.map(patterns, function(given)
    return text.starts(given, base) and pattern.escape(base) .. given:sub(#base + 1) or given
  end)
end

---@param patterns string[]
---@param options? pkgrun.FindOptions
---@return pkgrun.Match[] matches sorted by path
---@return string[] unmatched the patterns, with braces expanded, that match nothing
function M.find(patterns, options)
  options = options or {}
  local adding, removing = pattern.partition(patterns)
  adding, removing = with_literal_base(adding), with_literal_base(removing)
  local lists, unmatched = {}, {}
  for _, added in ipairs(adding) do
    -- Each name in `{a,b}.so` is asked for outright. With a wildcard, as in `*.{h,hpp}`, one match will do.
    local empty, any = {}, false
    for _, expanded in ipairs(pattern.expand(added)) do
      local matches = find_expanded(expanded, options)
      if options.passing_over then
        matches = tables.filter(matches, function(match)
          return not options.passing_over[match.path]
        end)
      end
      lists[#lists + 1] = matches
      any = any or #matches > 0
      if #matches == 0 and pattern.is_literal(expanded) then
        empty[#empty + 1] = expanded
      end
    end
    tables.append(unmatched, (any or #empty > 0) and empty or { added })
  end
  return without(union(lists), removing, options.from), unmatched
end

---All that is in a directory, with the two names that a wildcard passes over.
---@param directory string
---@return pkgrun.Match[]
function M.children(directory)
  return tables.append(file.find(directory, "*", true), file.find(directory, ".git", true),
    file.find(directory, ".pkgrun", true))
end

---The same as `find`, but only the paths, which is much faster.
---@param patterns string[]
---@param options? pkgrun.GlobOptions
---@return string[] paths
---@return string[] unmatched
function M.paths(patterns, options)
  local matches, unmatched = M.find(patterns, tables.merge(options, { names_only = true }))
  return tables.pluck(matches, "path"), unmatched
end

return M
