-- Unpacks a tar or zip archive into a staging directory, and refuses one that reaches outside it.
local archive = require "pkgrun.zip.archive"
local exec = require "pkgrun.exec"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local glob = require "pkgrun.sys.glob"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

local OWNER_ALL = tonumber("700", 8)
local MOST_LINKS = 40 -- Linux follows no more for one path

---@param name string
---@return "tar"|"zip"|nil
function M.format_of(name)
  name = name:lower()
  if name:find "%.tar$" or name:find "%.tar%.%w+$" or name:find "%.t[gbx]z2?$" then
    return "tar"
  end
  return name:find "%.zip$" and "zip" or nil
end

---tar itself never writes above its directory or through a link, but it mends an absolute name and goes on.
---@param source string
---@param directory string
---@param label string
local function untar(source, directory, label)
  local flags = { "--no-same-owner", "--no-same-permissions", "-xvf", path.absolute(source) }
  local outcome = exec.query { "tar", flags, cwd = directory, env = { TAR_OPTIONS = false }, check = false }
  for _, name in ipairs(text.lines(outcome.stdout)) do
    if name:find "^/" or ("/" .. name .. "/"):find "/%.%./" then
      failure.raise("%s: the member %s leads outside the destination", label, name)
    end
  end
  if outcome.status ~= 0 then
    failure.raise("cannot extract %s:\n%s", label, text.trim(outcome.stderr))
  end
end

---Everything below a directory, without following links. Directories are made writable, so that they can be removed.
---@param root string
---@param below? string
---@param kinds? table<string, string>
---@return table<string, string> # the kind of each path below the root
local function survey(root, below, kinds)
  kinds = kinds or {}
  for _, child in ipairs(glob.children(path.join(root, below or ""))) do
    local name, info = path.join(below or "", child.name), file.lstat(child.path)
    kinds[name] = info.kind
    if info.kind == "directory" then
      file.chmod(child.path, info.mode | OWNER_ALL)
      survey(root, name, kinds)
    end
  end
  return kinds
end

---@param root string
---@param levels integer
---@param label string
---@return string
local function descend(root, levels, label)
  for _ = 1, levels do
    local found = glob.children(root)
    if #found ~= 1 or file.lstat(found[1].path).kind ~= "directory" then
      failure.raise("%s: strip_components needs a single directory, but finds %s", label,
        found[1] and text.printable(table.concat(tables.pluck(found, "name"), ", ")) or "nothing")
    end
    root = found[1].path
    file.chmod(root, found[1].mode | OWNER_ALL)
  end
  return root
end

---Follows the link a name at a time, since other links may lie on its way, and its target may not exist yet.
---@param root string
---@param name string
---@return boolean
local function link_stays_inside(root, name)
  local ahead, reached, links = text.split(name, "/"), {}, 0
  while ahead[1] and links <= MOST_LINKS do
    local part = table.remove(ahead, 1)
    local is_name = not part:find "^%.?%.?$"
    local target = is_name and file.readlink(path.join(root, table.concat(reached, "/"), part))
    if target and path.is_absolute(target) or part == ".." and not table.remove(reached) then
      return false
    elseif target then
      ahead, links = tables.append(text.split(target, "/"), ahead), links + 1
    elseif is_name then
      reached[#reached + 1] = part
    end
  end
  return true
end

---Backwards, so that a directory comes after what it holds. It stays if a `!` has spared any of that.
---@param root string
---@param kinds table<string, string> loses what is removed
---@param patterns string[]
local function prune(root, kinds, patterns)
  local names = pattern.filter(patterns, tables.keys(kinds))
  for i = #names, 1, -1 do
    local remove = kinds[names[i]] == "directory" and file.rmdir or file.remove
    remove(path.join(root, names[i]))
    kinds[names[i]] = nil
  end
end

---@class pkgrun.Extracted
---@field root string
---@field names string[] the files and links below it

---@param source string
---@param directory string an empty one
---@param options pkgrun.FetchOptions with `extract` set to the format
---@return pkgrun.Extracted
function M.run(source, directory, options)
  if options.extract == "zip" then
    trace.removed(archive.extract(archive.open(source), directory))
  else
    untar(source, directory, options.url)
  end
  local root = descend(directory, options.strip_components or 0, options.url)
  local kinds = survey(root)
  prune(root, kinds, options.exclude or {})
  local names = {}
  for name, kind in tables.sorted(kinds) do
    if kind == "other" or kind == "link" and not link_stays_inside(root, name) then
      failure.raise("%s: the member %s %s; leave it out with exclude", options.url, text.printable(name),
        kind == "link" and "links outside the destination" or "is a device or a pipe")
    end
    if kind ~= "directory" then
      names[#names + 1] = name
    end
  end
  return { root = root, names = names }
end

return M
