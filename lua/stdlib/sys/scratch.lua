-- Temporary directories that last as long as the running step.
local context = require "pkgrun.base.context"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local trace = require "pkgrun.base.trace"

local M = {}

---A new, empty and private directory below `ctx.tmp`. Raises at a recipe's top level.
---@param purpose string starts its name
---@return string # an absolute path
function M.directory(purpose)
  trace.will_write {}
  local parent = path.absolute(context.get().tmp_dir --[[@as string]])
  file.mkdir(parent)
  return file.mkdtemp(path.join(parent, purpose .. "-"))
end

---@class pkgrun.Staging
---@field path string

---An empty directory beside `target`, so that a rename can finish the work. It goes when the variable is closed.
---Its name is fixed, so what a killed run left is cleared by the next.
---@param target string
---@return pkgrun.Staging
function M.beside(target)
  local directory = path.join(path.dirname(target), "." .. path.basename(target) .. ".partial")
  file.remove(directory)
  file.mkdir(directory)
  return setmetatable({ path = directory }, {
    __close = function()
      file.remove(directory)
    end,
  })
end

return M
