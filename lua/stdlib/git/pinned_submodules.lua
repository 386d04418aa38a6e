-- Makes the submodules of a pinned clone follow it. Untraced.
--
-- One that is no longer wanted loses only its tracked files. Its repository stays in the clone's .git, with any branch
-- or stash, and serves without a network when it is wanted again.
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local query = require "pkgrun.git.query"
local submodules = require "pkgrun.git.submodules"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@param directory string
---@param commit string
---@return table<string, string> # the commit of each submodule, by its path
local function links_in(directory, commit)
  local links = {}
  for entry in query.run(directory, { "ls-tree", "-r", "-d", "-z", commit }):gmatch "[^\0]+" do
    local hash, name = entry:match "^160000 commit (%x+)\t(.*)"
    if name then
      links[name] = hash
    end
  end
  return links
end

---@param directory string
---@return { name: string, directory: string, commit: string }[] # those that are checked out
function M.present(directory)
  local found = {}
  for name, commit in tables.sorted(query.head(directory) and links_in(directory, "HEAD") or {}) do
    if file.stat(path.join(directory, name, ".git")) then
      found[#found + 1] = { name = name, directory = path.join(directory, name), commit = commit }
    end
  end
  return found
end

---@param directory string
---@return string? # its repository, if that lies among those of a clone's submodules
local function absorbed_repository(directory)
  local link = file.stat(path.join(directory, ".git"))
  local repository = link and link.kind == "file" and file.read(link.path):match "^gitdir: ([^\n]*/modules/[^\n]*)"
  return repository and path.join(directory, repository) or nil
end

---@param directory string
local function empty(directory)
  for _, inner in ipairs(M.present(directory)) do
    empty(inner.directory)
  end
  if not absorbed_repository(directory) then
    return log.warn("%s is no longer wanted, but is a clone of its own, so it stays", directory)
  end
  local nothing = query.run(directory, { "hash-object", "-t", "tree", "/dev/null" })
  query.run(directory, { "read-tree", "--no-recurse-submodules", "-m", "-u", "HEAD", nothing })
  file.remove(path.join(directory, ".git"))
  if file.find(directory, "*", true)[1] then
    log.warn("the submodule %s is no longer checked out, but its untracked files stay", directory)
  end
end

---Call it before checking out a commit, which may have ordinary files in the place of a submodule.
---@param directory string
---@param commit string
function M.drop_absent(directory, commit)
  local links = links_in(directory, commit)
  for _, inner in ipairs(M.present(directory)) do
    if not links[inner.name] then
      empty(inner.directory)
    end
  end
end

---Those that a plain `git checkout` has left behind.
---@param directory string
local function drop_orphans(directory)
  local untracked = query.run(directory, { "ls-files", "-z", "--others", "--exclude-standard" })
  for _, name in ipairs(text.matches(untracked, "([^\0]+)/%f[\0]")) do
    local inner = path.join(directory, name)
    if absorbed_repository(inner) and query.is_dirty(inner) then
      log.warn("%s is no longer a submodule, but has local changes, so it stays", inner)
    elseif absorbed_repository(inner) then
      empty(inner)
      file.rmdir(inner)
    end
  end
end

---`git submodule sync` passes over the repository of one that is not checked out.
---@param directory string
local function sync(directory)
  query.run(directory, { "submodule", "--quiet", "sync" })
  local modules = query.run(directory, { "rev-parse", "--absolute-git-dir" }) .. "/modules/"
  local settings = query.run(directory, { "config", "--local", "-z", "--list" })
  for name, url in settings:gmatch "%f[^\0]submodule%.([^\n\0]*)%.url\n([^\0]*)" do
    local config = modules .. name .. "/config"
    if file.stat(config) then
      query.run(directory, { "config", "--file", config, "--replace-all", "--", "remote.origin.url", url })
    end
  end
end

---@param directory string
---@param commit string
---@return boolean
local function can_get(directory, commit)
  local has = { "cat-file", "-e", commit .. "^{commit}" }
  return (query.try(directory, has) or query.try(directory, { "fetch", "--quiet", "--no-recurse-submodules" })
    and query.try(directory, has)) ~= nil
end

---Moves submodules to the commits that the checkout names.
---@param directory string
---@param all boolean false for only those that are checked out already
function M.follow(directory, all)
  drop_orphans(directory)
  if not file.stat(path.join(directory, ".gitmodules")) or not (all or M.present(directory)[1]) then
    return
  end
  submodules.check_line_endings(directory)
  sync(directory)
  local present = {}
  for _, inner in ipairs(M.present(directory)) do
    present[#present + 1] = ":(literal)" .. inner.name
    if can_get(inner.directory, inner.commit) then
      M.drop_absent(inner.directory, inner.commit)
    end
  end
  query.run(directory, { "submodule", "--quiet", "update", "--init", "--", not all and present })
  for _, inner in ipairs(M.present(directory)) do
    M.follow(inner.directory, all)
  end
end

---Checks out those that are missing, and leaves the others as they are.
---@param directory string
function M.add_missing(directory)
  if not file.stat(path.join(directory, ".gitmodules")) then
    return
  end
  sync(directory)
  for name in tables.sorted(links_in(directory, "HEAD")) do
    if not file.stat(path.join(directory, name, ".git")) then
      query.run(directory, { "submodule", "--quiet", "update", "--init", "--recursive", "--", ":(literal)" .. name })
    end
  end
  for _, inner in ipairs(M.present(directory)) do
    M.add_missing(inner.directory)
  end
end

---Whether commits were made in one. Moving it would orphan them, since it is on no branch.
---@param directory string
---@param commit string the one that its parent names
---@return boolean
local function has_commits(directory, commit)
  local own = { "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--not", "--remotes", "--tags", commit, "--" }
  return query.run(directory, own) ~= "" or M.have_commits(directory)
end

---@param directory string
---@return boolean
function M.have_commits(directory)
  for _, inner in ipairs(M.present(directory)) do
    if has_commits(inner.directory, inner.commit) then
      return true
    end
  end
  return false
end

---Empties all that hold no local work.
---@param directory string
function M.drop_all(directory)
  for _, inner in ipairs(M.present(directory)) do
    if query.is_dirty(inner.directory, true) or has_commits(inner.directory, inner.commit) then
      log.warn("the submodule %s is no longer wanted, but has local changes, so it stays", inner.directory)
    else
      empty(inner.directory)
    end
  end
end

---A checkout that has failed leaves a submodule without files, which would pass for an edit that removed them all.
---@param directory string
function M.forget_unfinished(directory)
  for _, inner in ipairs(M.present(directory)) do
    local repository = absorbed_repository(inner.directory)
    if repository and not file.stat(repository .. "/index") then
      file.remove(path.join(inner.directory, ".git"))
    else
      M.forget_unfinished(inner.directory)
    end
  end
end

return M
