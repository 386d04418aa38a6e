-- Keeps a clone at a pinned commit, and never discards work that was done in it.
local failure = require "pkgrun.failure"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local query = require "pkgrun.git.query"
local scratch = require "pkgrun.scratch"
local submodules = require "pkgrun.git.submodules"
local urls = require "pkgrun.url"

local M = {}

---@class pkgrun.CheckoutOptions
---@field url string anything that `git clone` takes
---@field commit string a hash, which may be shortened, or a tag
---@field into string
---@field submodules? boolean check those out too

---@type pkgrun.Schema
M.FIELDS = { url = "string!", commit = "string!", into = "string!", submodules = "boolean" }

-- Where commits that no branch holds are kept, so that they are not taken for local work.
local PINS = "refs/remotes/pkgrun/"

---@param directory string
---@param commit string
---@return string? # the full hash
local function resolve(directory, commit)
  return query.try(directory, { "rev-parse", "--verify", "--quiet", commit .. "^{commit}" })
end

---Asks the remote only if the commit is not here yet.
---@param directory string
---@param url string
---@param commit string
---@return string hash
local function obtain(directory, url, commit)
  local hash = resolve(directory, commit)
  if not hash then
    log.info("fetching %s", commit)
    query.run(directory, { "fetch", "--quiet", "--tags", "--", url, "+refs/heads/*:refs/remotes/origin/*" })
    hash = resolve(directory, commit)
  end
  if not hash and commit:find "^%x+$" then
    query.try(directory, { "fetch", "--quiet", "--", url, commit .. ":" .. PINS .. commit })
    hash = resolve(directory, commit)
  end
  return hash or failure.raise('%s has no commit or tag "%s"', url, commit) --[[@as string]]
end

---@param directory string
---@param hash string
---@param options pkgrun.CheckoutOptions
local function switch(directory, hash, options)
  query.run(directory, { "checkout", "--quiet", "--no-overwrite-ignore", "--detach", hash, "--" })
  if options.submodules then
    submodules.update(directory)
  end
end

---@param url string
---@param options pkgrun.CheckoutOptions
local function clone(url, options)
  log.info("cloning into %s", options.into)
  local staging <close> = scratch.beside(options.into)
  query.run(staging.path, { "clone", "--quiet", "--no-checkout", "--origin=origin", "--", url, "." })
  -- The clone's own branch would let a branch name pass for a pin, and then never move.
  local branch = query.try(staging.path, { "symbolic-ref", "--quiet", "HEAD" })
  if branch then
    query.run(staging.path, { "update-ref", "-d", branch })
  end
  switch(staging.path, obtain(staging.path, url, options.commit), options)
  file.rename(staging.path, options.into)
end

---@param directory string
---@param ... string what to leave out of HEAD's history
---@return integer
local function count_commits(directory, ...)
  return math.tointeger(query.run(directory, { "rev-list", "--count", "HEAD", "--not", { ... }, "--" })) or 0
end

---@param url string
---@param options pkgrun.CheckoutOptions
local function update(url, options)
  local directory = options.into
  local hash = obtain(directory, url, options.commit)
  local own_commits = count_commits(directory, "--remotes", "--tags", hash)
  if own_commits == 0 and not query.is_dirty(directory, true) and not submodules.have_commits(directory) then
    switch(directory, hash, options)
  elseif resolve(directory, "HEAD~" .. own_commits) == hash then
    log.warn("%s has local changes on top of %s, and is used as it is", directory, options.commit)
  else
    failure.raise("%s has local changes, so it was not moved to %s; stash or rebase them, or remove the directory",
      directory, options.commit)
  end
end

---@param options pkgrun.CheckoutOptions
function M.run(options)
  if not options.commit:find "^[%w_][^%s:^~]*$" then
    failure.raise('"%s" is not a commit hash or a tag', options.commit)
  end
  urls.mask_credentials(options.url)
  -- git runs in the clone, where a relative path would lead elsewhere.
  local url = file.stat(options.url) and path.absolute(options.url) or options.url
  if file.stat(path.join(options.into, ".git")) then
    update(url, options)
  elseif file.stat(options.into) and not file.rmdir(options.into) then
    failure.raise("%s exists and is not a git clone; move it away, or choose another directory", options.into)
  else
    clone(url, options)
  end
end

return M
