-- Keeps a clone at a pinned commit, and never discards work that was done in it.
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local query = require "pkgrun.git.query"
local scratch = require "pkgrun.sys.scratch"
local submodules = require "pkgrun.git.pinned_submodules"
local upstreams = require "pkgrun.git.upstream"
local urls = require "pkgrun.net.url"

local M = {}

---@class pkgrun.CheckoutOptions
---@field url string anything that `git clone` takes
---@field commit string a hash, which may be shortened, or a tag
---@field into string
---@field submodules? boolean check those out too

---@type pkgrun.Schema
M.FIELDS = { url = "string!", commit = "string!", into = "string!", submodules = "boolean" }

-- Whether the submodules were checked out at the recipe's request. Otherwise a later step or the user has done it.
local SUBMODULES = "pkgrun.submodules"

---@param directory string
---@param hash string
local function switch(directory, hash)
  local flags = { "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", "--detach" }
  query.run(directory, { "checkout", flags, hash, "--" })
end

---@param options pkgrun.CheckoutOptions
---@return pkgrun.Upstream
local function clone(options)
  log.info("cloning into %s", options.into)
  local staging <close> = scratch.beside(options.into)
  local flags = { "--quiet", "--no-checkout", "--origin=origin" }
  query.run(staging.path, { "clone", flags, "--", upstreams.address(options.url), "." })
  -- The clone's own branch would let a branch name pass for a pin, and then never move.
  local branch = query.try(staging.path, { "symbolic-ref", "--quiet", "HEAD" })
  if branch then
    query.run(staging.path, { "update-ref", "-d", branch })
  end
  local upstream = upstreams.open(staging.path, options.url, true)
  switch(staging.path, (upstream:obtain(options.commit, true)))
  upstream:activate()
  query.run(staging.path, { "config", SUBMODULES, tostring(options.submodules == true) })
  submodules.follow(staging.path, options.submodules == true)
  file.rename(staging.path, options.into)
  return upstream
end

---@param directory string
---@param is_wanted boolean
local function turn_submodules(directory, is_wanted)
  local was_wanted, first = query.setting(directory, SUBMODULES), submodules.present(directory)[1]
  if was_wanted == "true" and not is_wanted then
    submodules.drop_all(directory)
  elseif not was_wanted and not is_wanted and first then
    log.warn("%s is checked out, and would not be in a new clone; set submodules = true, or run `git submodule deinit`",
      first.directory)
  end
  query.run(directory, { "config", SUBMODULES, tostring(is_wanted) })
end

---@param options pkgrun.CheckoutOptions
---@param hash string the pin's
---@return boolean # whether it has any; raises unless that is on top of the pin
local function check_local_work(options, hash)
  local directory = options.into
  local own = { "rev-list", "--count", "HEAD", "--not", "--remotes", "--tags", upstreams.ALL_KNOWN, hash, "--" }
  local own_commits = query.run(directory, own)
  if own_commits == "0" and not query.is_dirty(directory, true) and not submodules.have_commits(directory) then
    return false
  elseif query.try(directory, { "rev-parse", "--verify", "--quiet", "HEAD~" .. own_commits }) ~= hash then
    failure.raise("%s has local changes, so it was not moved to %s; stash or rebase them, or remove the directory",
      directory, options.commit)
  end
  log.warn("%s has local changes on top of %s, and is used as it is", directory, options.commit)
  return true
end

---@param options pkgrun.CheckoutOptions
---@return pkgrun.Upstream
local function update(options)
  local directory, with_submodules = options.into, options.submodules == true
  local upstream = upstreams.open(directory, options.url, false)
  local hash, is_confirmed = upstream:obtain(options.commit, false)
  submodules.forget_unfinished(directory)
  local has_local_work = check_local_work(options, hash)
  if is_confirmed then
    upstream:activate()
  end
  turn_submodules(directory, with_submodules)
  if not has_local_work and (with_submodules or query.head(directory) ~= hash) then
    submodules.drop_absent(directory, hash)
    switch(directory, hash)
    submodules.follow(directory, with_submodules)
  elseif with_submodules then
    submodules.add_missing(directory)
  end
  return upstream
end

---What a checkout under other options would have changed besides the commit, as a text.
---@param directory string
---@return string
function M.settings(directory)
  local with_submodules = query.setting(directory, SUBMODULES)
  local status = with_submodules == "true" and query.try(directory, { "submodule", "status", "--recursive" })
  local url = query.setting(directory, upstreams.SETTING)
  return ("%s\n%s\n%s"):format(url, with_submodules, status)
end

---@param options pkgrun.CheckoutOptions
function M.run(options)
  if not options.commit:find "^[%w_][^%s:^~]*$" then
    failure.raise('"%s" is not a commit hash or a tag', options.commit)
  end
  urls.mask_credentials(options.url)
  local is_clone = file.stat(path.join(options.into, ".git"))
  if not is_clone and file.stat(options.into) and not file.rmdir(options.into) then
    failure.raise("%s exists and is not a git clone; move it away, or choose another directory", options.into)
  end
  local upstream = (is_clone and update or clone)(options)
  upstream:watch(options.commit, options.into)
end

return M
