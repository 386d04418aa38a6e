-- What a clone knows of each address that it has fetched from, so that a pin means what it would in a new clone.
--
-- The branches and tags of an address, and the commits that were pinned there, are kept below refs/pkgrun/DIGEST/. The
-- clone's ordinary tags are copies of those of the address in use; a tag that no address had is the user's, and stays.
local content = require "pkgrun.sys.content"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local program = require "pkgrun.sys.program"
local query = require "pkgrun.git.query"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"
local urls = require "pkgrun.net.url"

local M = {}

---@class pkgrun.Upstream
---@field directory string the clone
---@field url string
---@field refs string how the names of its refs start
local Upstream = {}
Upstream.__index = Upstream

local REFS = "refs/pkgrun/"

---For `git rev-list`: all commits that are known to come from some address.
M.ALL_KNOWN = "--glob=" .. REFS .. "*"

---The setting that holds the address in use.
M.SETTING = "pkgrun.net.url"

local REMOTE = "^[^/]*:" -- a scheme, or a host as ssh writes it
local FETCH = { "--quiet", "--no-tags", "--no-recurse-submodules" }
local SECONDS_TO_ANSWER = 10

---An address stays the same when its password changes, and a local one when it moves with the project.
---@param url string
---@return string
local function refs_of(url)
  local name = url:find(REMOTE) and urls.without_credentials(url) or path.relative(url)
  return REFS .. content.sha256_text(name):sub(1, 16) .. "/"
end

---@param directory string
---@param start string
---@return table<string, string> # the object of each ref, by the rest of its name
local function list_refs(directory, start)
  local refs = {}
  local listing = query.run(directory, { "for-each-ref", "--format=%(objectname) %(refname)", start })
  for object, name in listing:gmatch "(%x+) ([^\n]+)" do
    refs[name:sub(#start + 1)] = object
  end
  return refs
end

---@param directory string
---@param refspecs string[]
local function copy_refs(directory, refspecs)
  query.run(directory, { "fetch", FETCH, "--no-prune", "--", ".", refspecs })
end

---@param directory string
---@param name string
---@return string? # the full hash
local function commit_of(directory, name)
  return query.try(directory, { "rev-parse", "--verify", "--quiet", name .. "^{commit}" })
end

---@param directory string
---@param url string
---@param tag string
---@param object string what it was
---@return boolean? # nil if the address does not answer
local function has_moved(directory, url, tag, object)
  local answer = query.try(directory, { "ls-remote", "--", url, "refs/tags/" .. tag, timeout = SECONDS_TO_ANSWER })
  return answer and not answer:find(object, 1, true)
end

local _, note_tag = trace.probe("git tag", function(directory, tag)
  return ("the tag %s at the origin of %s"):format(tag, directory)
end, function(directory, tag, object)
  local url = file.stat(directory) and query.setting(directory, M.SETTING)
  return url and has_moved(directory, url, tag, object) or false
end)

---Takes what a clone has so far for its origin's. A copy is kept for good, as some tags may be the user's.
---@param is_new boolean
function Upstream:adopt(is_new)
  local refs = is_new and self.refs or refs_of(query.setting(self.directory, "remote.origin.url") or "")
  local refspecs = { "refs/remotes/origin/*:" .. refs .. "heads/*", "refs/tags/*:" .. refs .. "tags/*" }
  if not is_new then
    tables.append(refspecs, {
      "refs/remotes/pkgrun/*:" .. refs .. "pins/*", -- where version 0.1.0 keeps commits that no branch holds
      "refs/remotes/*:" .. REFS .. "found-remotes/*",
      "refs/tags/*:" .. REFS .. "found-tags/*",
    })
  end
  copy_refs(self.directory, refspecs)
end

---@param directory string
---@param url string as the recipe gives it
---@param is_new boolean whether it has just been cloned from there
---@return pkgrun.Upstream
function M.open(directory, url, is_new)
  local self = setmetatable({ directory = directory, url = M.address(url), refs = refs_of(url) }, Upstream)
  if not next(list_refs(directory, REFS)) then
    self:adopt(is_new)
  end
  return self
end

---git runs in the clone, where a relative path would lead elsewhere. One that is absent now may come back.
---@param url string
---@return string
function M.address(url)
  local expanded = { "ls-remote", "--get-url", "--", url }
  local is_path = file.stat(url) or not url:find(REMOTE) and query.try(".", expanded) == url
  return is_path and path.absolute(url) or url
end

---@param before? table<string, string> the refs of all addresses, as they were before a fetch
function Upstream:copy_tags(before)
  local was_here, was_elsewhere = {}, {}
  for name, object in pairs(before or list_refs(self.directory, REFS)) do
    local digest, tag = name:match "^(%x+)/tags/(.*)"
    if tag then
      local seen = REFS .. digest .. "/" == self.refs and was_here or was_elsewhere
      seen[tag .. " " .. object] = true
    end
  end
  local present, wanted = list_refs(self.directory, "refs/tags/"), list_refs(self.directory, self.refs .. "tags/")
  local unwanted, refspecs = {}, {}
  for tag, object in pairs(present) do
    if not wanted[tag] and was_elsewhere[tag .. " " .. object] then
      unwanted[#unwanted + 1] = tag
    end
  end
  for tag, object in pairs(wanted) do
    local old = present[tag] and tag .. " " .. present[tag]
    if present[tag] ~= object and (not old or was_here[old] or was_elsewhere[old]) then
      refspecs[#refspecs + 1] = ("+%s:refs/tags/%s"):format(object, tag)
    end
  end
  if unwanted[1] then
    query.run(self.directory, { "tag", "--delete", "--", unwanted })
  end
  if refspecs[1] then
    copy_refs(self.directory, refspecs)
  end
end

function Upstream:fetch()
  local before = list_refs(self.directory, REFS)
  local refspecs = { "+refs/heads/*:" .. self.refs .. "heads/*", "+refs/tags/*:" .. self.refs .. "tags/*" }
  query.run(self.directory, { "fetch", FETCH, "--prune", "--", self.url, refspecs })
  self:copy_tags(before)
  local branches = { "+" .. self.refs .. "heads/*:refs/remotes/origin/*" }
  query.try(self.directory, { "fetch", FETCH, "--no-prune", "--", ".", branches })
end

---@param pin string
---@return string? # the full hash, wherever the commit came from
function Upstream:resolve(pin)
  return commit_of(self.directory, self.refs .. "tags/" .. pin) or commit_of(self.directory, pin)
end

---@param hash string
---@param refs string an option of `git rev-list`
---@return boolean
function Upstream:reaches(hash, refs)
  return query.run(self.directory, { "rev-list", "--max-count=1", hash, "--not", refs, "--" }) == ""
end

---@param hash string
---@return boolean
function Upstream:is_known_to_have(hash)
  return self:reaches(hash, "--glob=" .. self.refs .. "*")
end

---Whether the address gives out a commit that is on none of its branches. A clone that has it would not ask.
---@param hash string
---@return boolean
function Upstream:serves(hash)
  local empty = scratch.directory "git"
  query.run(empty, { "init", "--quiet", "--bare" })
  return query.try(empty, { "fetch", FETCH, "--depth=1", "--", self.url, hash }) ~= nil
end

---@param hash string
---@return string hash
function Upstream:remember(hash)
  query.run(self.directory, { "update-ref", self.refs .. "pins/" .. hash, hash })
  return hash
end

---@param pin string
---@return string? # the object of the address's tag of this name
function Upstream:tag(pin)
  return query.try(self.directory, { "rev-parse", "--verify", "--quiet", self.refs .. "tags/" .. pin })
end

---@param pin string
---@return boolean
function Upstream:has_moved_tag(pin)
  local object = self:tag(pin)
  local moved = object and has_moved(self.directory, self.url, pin, object)
  if object and moved == nil then
    log.info("%s does not answer, so the tag %s is taken as it was last seen", self.url, pin)
  end
  return moved == true
end

---@param pin string
---@param hash? string what the clone has for it
---@return string hash
function Upstream:settle_after_fetch(pin, hash)
  if not hash and pin:find "^%x+$" then
    query.try(self.directory, { "fetch", FETCH, "--", self.url, ("%s:%spins/%s"):format(pin, self.refs, pin) })
    hash = self:resolve(pin)
  end
  if hash and (self:is_known_to_have(hash) or self:serves(hash)) then
    return self:remember(hash)
  elseif not hash or self:reaches(hash, M.ALL_KNOWN) then
    failure.raise('%s has no commit or tag "%s"', self.url, pin)
  end
  log.warn('"%s" is only in %s: a new clone of %s would not have it', pin, self.directory, self.url)
  return hash --[[@as string]]
end

---Fetches only if the address is not known to have the commit, or if the pin is a tag that has moved there.
---@param pin string
---@param is_new boolean whether the clone has just been made
---@return string hash
---@return boolean is_confirmed false if the address could not be asked
function Upstream:obtain(pin, is_new)
  local hash = self:resolve(pin)
  local is_tag_elsewhere = hash and not self:tag(pin) and commit_of(self.directory, "refs/tags/" .. pin)
  if is_new then
    return self:settle_after_fetch(pin, hash), true
  elseif hash and not is_tag_elsewhere and self:is_known_to_have(hash) and not self:has_moved_tag(pin) then
    return self:remember(hash), true
  end
  log.info("fetching %s", pin)
  local fetched, problem = failure.try(self.fetch, self)
  if fetched then
    return self:settle_after_fetch(pin, self:resolve(pin)), true
  end
  -- A clone that has no address on record may well have been at this one.
  local is_refuted = hash and query.setting(self.directory, M.SETTING) and not self:is_known_to_have(hash)
    and self:reaches(hash, M.ALL_KNOWN)
  if not hash or self:tag(pin) or is_refuted then
    error(problem)
  end
  log.warn('%s does not answer, so "%s" is taken from %s unconfirmed', self.url, pin, self.directory)
  trace.command(assert(program.find "git")) -- so that the next run asks again
  return hash, false
end

---Makes this the address in use: the origin, against which those of submodules may be relative, and the source of tags.
function Upstream:activate()
  local last, origin = query.setting(self.directory, M.SETTING), query.setting(self.directory, "remote.origin.url")
  self:copy_tags()
  if self.url == last then
    return
  elseif origin ~= self.url then
    log.info("the origin of %s is now %s, in place of %s", self.directory, urls.without_credentials(self.url),
      urls.without_credentials(origin or "none"))
    query.run(self.directory, { "config", "--replace-all", "--", "remote.origin.url", self.url })
  end
  query.run(self.directory, { "config", "--", M.SETTING, self.url })
end

---Has the step run again when the pin is a tag, and moves.
---@param pin string
---@param directory string where the clone has ended up
function Upstream:watch(pin, directory)
  self.directory = directory
  local object = self:tag(pin)
  if object then
    note_tag(false, directory, pin, object)
  elseif commit_of(directory, "refs/tags/" .. pin) and query.setting(directory, M.SETTING) then
    log.warn('the tag "%s" is only in %s: a new clone of %s would not have it', pin, directory, self.url)
  end
end

return M
