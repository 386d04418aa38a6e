-- Lists the submodules of a checkout or an export, and checks them out.
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fs = require "pkgrun.fs"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local query = require "pkgrun.git.query"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

local SETTINGS = ".gitmodules"

---@param directory string
---@return boolean
local function is_empty(directory)
  return not file.find(directory, "*", true)[1]
end

local stays_empty = trace.probe("submodule", function(directory)
  return "the submodule " .. directory
end, is_empty)

---git takes CRLF, but reads a file with CR alone as one line. So it is given a copy with LF.
---@param directory string
---@return string[] # relative to it
local function paths(directory)
  local original = path.join(directory, SETTINGS)
  if not fs.exists(original) then
    return {}
  end
  local copy = path.join(scratch.directory "git", SETTINGS)
  file.write(copy, (fs.read(original):gsub("\r\n?", "\n")))
  local settings = query.run(directory, { "config", "-z", "--file", copy, "--list" })
  local is_clone = file.stat(path.join(directory, ".git")) and query.head(directory)
  return tables.filter(text.matches(settings, "submodule%.[^\n\0]*%.path\n([^\0]+)"), function(name)
    -- The file often still lists a submodule that was removed.
    return not is_clone or query.run(directory, { "ls-files", "--", ":(literal)" .. name }) ~= ""
  end)
end

---For a checkout, git reads the file itself.
---@param directory string
function M.check_line_endings(directory)
  local name = path.join(directory, SETTINGS)
  if file.stat(name) and file.read(name):find "\r[^\r\n]" then
    failure.raise("%s ends its lines with CR alone, which git cannot read; commit it with LF endings", name)
  end
end

---Checks out the submodules that are missing, and leaves the others as they are.
---@param directory string
---@return string[] # the paths of all of them
function M.ensure(directory)
  return tables.map(paths(directory), function(name)
    local full = path.join(directory, name)
    if is_empty(full) and query.head(directory) then
      M.check_line_endings(directory)
      log.info("checking out the submodule %s", full)
      query.run(directory, { "submodule", "--quiet", "update", "--init", "--recursive", "--", ":(literal)" .. name })
    end
    if stays_empty(full) then
      failure.raise("the submodule %s is empty; use a git clone, or an archive that holds the submodules", full)
    end
    return full
  end)
end

return M
