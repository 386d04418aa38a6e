-- What git knows of a checkout, its submodules, and pinned clones.
local checkout = require "pkgrun.git.checkout"
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local path = require "pkgrun.path"
local query = require "pkgrun.git.query"
local schema = require "pkgrun.base.schema"
local submodules = require "pkgrun.git.submodules"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@type table<string, fun(directory: string, head: string): any>
local QUESTIONS = {
  revision = function(_, head)
    return head
  end,
  dirtiness = function(directory)
    return query.is_dirty(directory)
  end,
  state = function(directory, head)
    local flags = { "--binary", "--submodule=diff", "--ignore-submodules=untracked" }
    return head .. "\n" .. query.run(directory, { "diff-index", flags, "HEAD", "--" })
  end,
  settings = checkout.settings,
  description = function(directory)
    return query.run(directory, { "describe", "--tags", "--always" })
  end,
  time = function(directory)
    return math.tointeger(query.run(directory, { "log", "-1", "--no-show-signature", "--format=%ct" }))
  end,
  files = function(directory)
    return text.matches(query.run(directory, { "ls-files", "-z", "--recurse-submodules" }), "[^\0]+")
  end,
}

---@type fun(question: string, directory: string): any
local traced = trace.probe("git", function(question, directory)
  return ("the git %s of %s"):format(question, directory == "." and "the base directory" or directory)
end, function(question, directory)
  local head = query.head(directory)
  return head and QUESTIONS[question](directory, head)
end)

---@param directory any
---@return string
local function checked(directory)
  directory = schema.value("git: the directory", directory or ".", "string")
  if not fs.is_dir(directory) then
    failure.raise("git: %s is not a directory", directory)
  end
  return directory
end

---The full hash of the commit that is checked out. Like the next four, it is nil outside a repository.
---@param directory? string
---@return string?
function M.revision(directory)
  return traced("revision", checked(directory))
end

---Whether tracked files are changed. Untracked ones do not count.
---@param directory? string
---@return boolean?
function M.is_dirty(directory)
  return traced("dirtiness", checked(directory))
end

---The nearest tag and the distance from it, such as "v1.2-3-g1a2b3c4", or without tags the short hash.
---@param directory? string
---@return string?
function M.describe(directory)
  return traced("description", checked(directory))
end

---The time of the commit, in seconds, as SOURCE_DATE_EPOCH takes it.
---@param directory? string
---@return integer?
function M.timestamp(directory)
  return traced("time", checked(directory))
end

---The tracked files below the directory, relative to it, with those of submodules.
---@param directory? string
---@return string[]?
function M.files(directory)
  return traced("files", checked(directory))
end

---Checks out the submodules that are missing, and leaves the others as they are.
---@param directory? string the top of the checkout
---@return string[] # the paths of all of them
function M.submodules(directory)
  directory = checked(directory)
  trace.will_write {}
  trace.did_locally "it checks out with git"
  return submodules.ensure(directory)
end

---The commit and the edits to it, as a text that changes when they do.
---@param directory string
---@return string?
---@internal
function M.state(directory)
  return traced("state", directory)
end

---Clones a repository, or moves an earlier clone, to a pinned commit.
---@param options pkgrun.CheckoutOptions
---@return string # the directory
function M.checkout(options)
  options = schema.check("git.checkout", options, checkout.FIELDS)
  options.into = path.tidy(options.into)
  trace.will_write {}
  trace.did_locally "it checks out with git"
  checkout.run(options)
  M.state(options.into)
  traced("settings", options.into)
  return options.into
end

return failure.public(M)
