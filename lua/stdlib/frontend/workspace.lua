-- Where a step keeps one build's environment, build directory and objects, with a note of what they were made from.
local context = require "pkgrun.base.context"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local stamps = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"

local M = {}

local MOST_KEPT = 6

local in_use = {} ---@type table<string, true>

---What the last build in a workspace was made from.
---@class pkgrun.BuildBasis
---@field place string a digest of the paths that the build tools have stored
---@field root string the directory whose files count
---@field files table<string, string> the digest of each of those, and of each other file that was read
---@field others string[] the latter
---@field touched table<string, true> those that changed while it ran
---@field observed string[] the variables that it asked for
---@field programs string[] those that it started
---@field settings table<string, string> digests of all else, under the words that name each in a message
---@field checkout? string a digest of the git facts, if it succeeded
---@field has_edits boolean whether git called the checkout dirty
---@field ended? integer in nanoseconds

---@class pkgrun.Workspace
---@field directory string
---@field place string
---@field last? pkgrun.BuildBasis
---@field is_temporary? boolean
local Workspace = {}
Workspace.__index = Workspace

function Workspace:__close()
  if self.is_temporary then
    file.remove(self.directory)
  end
end

---@param basis pkgrun.BuildBasis
function Workspace:save(basis)
  basis.place = self.place
  plain.save(self.directory .. "/basis", basis)
end

---@param parent string
local function drop_oldest(parent)
  local all = tables.filter(file.find(parent, "*", true), function(match)
    return match.kind == "directory"
  end)
  table.sort(all, function(a, b)
    return stamps.parse(a.stamp).modified > stamps.parse(b.stamp).modified
  end)
  for i = MOST_KEPT + 1, #all do
    if not in_use[all[i].path] then
      file.remove(all[i].path)
    end
  end
end

---@return string # the step's directory for its workspaces, without symlinks
function M.parent()
  local parent = context.get().builds_dir --[[@as string]]
  file.mkdir(parent)
  return assert(file.realpath(parent))
end

---One outside the state directory, which goes when it is closed.
---@return pkgrun.Workspace
function M.temporary()
  local directory = file.realpath(file.mkdtemp(path.join(os.getenv "TMPDIR" or "/tmp", "pkgrun-build-")))
  return setmetatable({ directory = directory, place = "", is_temporary = true }, Workspace)
end

---It starts empty under -B, and when it or the project has moved.
---@param project string
---@param key table plain data that tells this build from the step's others
---@return pkgrun.Workspace
function M.open(project, key)
  local parent = M.parent()
  local directory = parent .. "/" .. plain.digest({ project, key }):sub(1, 12)
  local place = plain.digest { directory, file.realpath(project) }
  local last = file.stat(directory .. "/basis") and plain.unseal(file.read(directory .. "/basis"))
  if not last or last.place ~= place or context.get().is_forced then
    last = nil
    file.remove(directory)
  end
  file.mkdir(directory)
  file.touch(directory)
  in_use[directory] = true
  drop_oldest(parent)
  return setmetatable({ directory = directory, place = place, last = last }, Workspace)
end

return M
