-- Removing trees, with a guard against the slips that cost a checkout or a home directory. Untraced.
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local glob = require "pkgrun.sys.glob"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local tables = require "pkgrun.base.tables"

local M = {}

local getenv = os.getenv

---Where the entry really is. A symlink is removed itself, so only the way to it is resolved.
---@param name string
---@return string?
local function locate(name)
  if file.readlink(name) then
    return path.join(file.realpath(path.dirname(name)), path.basename(name))
  end
  return file.realpath(name)
end

---@param name string
---@return string? # the protected directory that it is or holds, in words
function M.protected(name)
  local real = name ~= "" and locate(name)
  if real == "/" then
    return "the root directory"
  end
  local protected = { ["the base directory"] = ".", ["the recipe's directory"] = context.get().recipe_dir }
  protected["the home directory"] = getenv "HOME"
  for what, directory in tables.sorted(protected) do
    local kept = real and file.realpath(directory)
    if kept and path.is_within(kept, real --[[@as string]]) then
      return what
    end
  end
end

---@param name string
local function check(name)
  local what = M.protected(name)
  if what then
    failure.raise("will not remove %s: it is or holds %s", name, what)
  end
end

---Whether a wildcard reached the match through a symlink, which may lead anywhere.
---@param match pkgrun.Match
---@return boolean
local function behind_symlink(match)
  local parent = match.path
  for _ in match.name:gmatch "/" do
    parent = path.dirname(parent)
    if file.readlink(parent) then
      return true
    end
  end
  return false
end

---Where a directory really is, if it seems to lie below the base directory but a symlink puts it outside.
---@param directory string
---@return string?
function M.linked_outside(directory)
  local base = file.cwd()
  local seems_inside = not path.is_absolute(directory) and path.is_within(path.normalize(directory), base)
  local real = seems_inside and file.realpath(directory)
  return real and not path.is_within(real, base) and real or nil
end

---@param paths string[]
---@param verb string what would be done to them
function M.refuse_symlinked(paths, verb)
  for _, parent in ipairs(tables.unique(tables.map(paths, path.dirname))) do
    local real = M.linked_outside(parent)
    if real then
      failure.raise("will not %s what is in %s: a symlink leads from there to %s; if that is meant, name it so", verb,
        parent, real)
    end
  end
end

---The paths to remove for these patterns: whole directories, unless a `!` may spare something inside.
---@param patterns string[]
---@return string[]
function M.expand(patterns)
  if tables.contains(patterns, "") then
    failure.raise "will not remove an empty path; is a variable unset?"
  end
  local adding, sparing = pattern.partition(patterns)
  local matches = glob.find(adding, { directories = true })
  for _, match in ipairs(matches) do
    check(match.path)
  end
  if #sparing > 0 then
    matches = glob.find(patterns)
  end
  local paths = tables.pluck(tables.filter(matches, function(match)
    return not behind_symlink(match)
  end), "path")
  M.refuse_symlinked(paths, "remove")
  return paths
end

---Removes all of the paths or, if one is protected, none.
---@param paths string[]
function M.remove(paths)
  for _, name in ipairs(paths) do
    check(name)
  end
  for _, name in ipairs(paths) do
    file.remove(name)
  end
end

return M
