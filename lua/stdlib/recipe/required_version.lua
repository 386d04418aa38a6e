-- `require "pkgrun >= 0.2"`. It is spelt as a module so that 0.1.0, which knows no such thing, still shows those words.
local build = require "pkgrun.native.build"
local failure = require "pkgrun.base.failure"
local version = require "pkgrun.metadata.version"

local M = {}

---@param name string what was given to `require`
---@return boolean
function M.is_named_by(name)
  return name:find "^%s*pkgrun%s*[%s<>=~!]" ~= nil
end

---@param name string
---@return string # the version that is running
function M.check(name)
  local least = name:match "^%s*pkgrun%s*>=%s*(%d[%d.]*)%s*$"
  if not (least and version.normalise(least)) then
    failure.raise('"%s" is not understood; name the oldest version that will do, as in require "pkgrun >= %s"', name,
      build.version)
  elseif not version.numbers_at_most(least, build.version) then
    failure.raise("this recipe needs pkgrun %s or later, and this is %s; install a newer one", least, build.version)
  end
  return build.version
end

return M
