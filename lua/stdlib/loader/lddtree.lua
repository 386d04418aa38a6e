-- The libraries that an ELF file on disk loads, found without running anything.
local failure = require "pkgrun.base.failure"
local finder = require "pkgrun.loader.finder"
local log = require "pkgrun.log"
local machine_libc = require "pkgrun.loader.machine_libc"
local path = require "pkgrun.path"
local process = require "pkgrun.loader.process"

local M = {}

---@class pkgrun.Dependency
---@field name string as in DT_NEEDED
---@field needed_by string the first file that asks for it
---@field path? string where it was found; absent if it was not
---@field realpath? string
---@field needed string[]

---The file itself, and its libraries in load order.
---@param name string
---@param options pkgrun.SearchOptions
---@return pkgrun.Binary root
---@return pkgrun.Dependency[]
---@return table<string, pkgrun.Dependency> by_name
function M.load(name, options)
  local libraries = finder.new(options)
  local root = libraries:open(name) or failure.raise("%s is missing or is not an ELF file", name)
  if root.facts.type ~= "shared" then
    root.origin = path.dirname(root.realpath) -- the kernel has followed the links to a program
  end
  local libc = root.libc or machine_libc.name()
  local dependencies, by_name = {}, {}
  process.load(root, function(needed, link, loaded)
    local found = loaded or libraries:find(needed, link, libc)
    if not by_name[needed] then
      local advice = not found and libraries:colon_advice(needed, link)
      if advice then
        log.warn("%s was not found: %s", needed, advice)
      end
      by_name[needed] = { name = needed, needed_by = link.binary.label, needed = {} }
      dependencies[#dependencies + 1] = by_name[needed]
    end
    if found then
      local dependency = by_name[needed]
      dependency.path, dependency.realpath, dependency.needed = found.path, found.realpath, found.facts.needed
    end
    return found
  end)
  return root, dependencies, by_name
end

return M
