-- What the library knows of the recipe and the step that it works for. Outside a recipe it knows nothing.
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Message
---@field kind "log"|"secret"|"progress"|"request"|"cache"|"ending"
---@field level? pkgrun.LogLevel
---@field text? string
---@field meter? pkgrun.Meter
---@field request? string one of `requests.HANDLERS`
---@field argument? any
---@field report? pkgrun.CacheReport
---@field ending? pkgrun.Ending

---@class pkgrun.RunContext
---@field recipe_dir? string differs from the base directory under -C
---@field show_meter? fun(meter: pkgrun.Meter?) shows how far long work is, or takes that away
---@field send? fun(message: pkgrun.Message): string in a worker: tells the process that prints, and gives its answer
---@field recorder? pkgrun.Recorder hears what is read and written
---@field state_dir? string in a step: the recipe's directory for caches
---@field answers_dir? string in a run that may write: for what slow programs have answered
---@field tmp_dir? string the step's, which may not exist yet; nothing in it is recorded
---@field builds_dir? string the step's, for what a build backend keeps between runs; it may not exist yet
---@field is_forced? boolean by -B
---@field lists_wheel? boolean by --contents: a wheel is listed, not written
---@field is_named? boolean whether the command line named the step

local current = {} ---@type pkgrun.RunContext

---@return pkgrun.RunContext # not to be changed
function M.get()
  return current
end

---Adds to the context until the result is closed: `local _ <close> = context.enter { ... }`.
---@param fields pkgrun.RunContext
---@return table
function M.enter(fields)
  local outer = current
  current = tables.merge(outer, fields)
  return setmetatable({}, {
    __close = function()
      current = outer
    end,
  })
end

return M
