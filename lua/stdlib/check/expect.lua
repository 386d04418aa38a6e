-- Whether the members that the user counts on are there.
local pattern = require "pkgrun.sys.pattern"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"

local M = {}

local MAX_NAMES_FOR_HINT = 1000 -- beyond this, the search would delay the message

---@param w pkgrun.Wheel
---@param wanted string
---@return string
local function advice_for(w, wanted)
  local elsewhere = w:files("**/" .. wanted:match "[^/]*$")[1]
  local names = w:files()
  local near = elsewhere or #names <= MAX_NAMES_FOR_HINT and suggest.closest(wanted, names)
  if near then
    return ("the wheel has %s; move that, or correct the pattern"):format(near)
  end
  return "see that the build makes it, and that it is added to the wheel"
end

---Each alternative in braces must be there, since "{core,io}.*.so" stands for two modules.
---@param w pkgrun.Wheel
---@param patterns string[]
---@return pkgrun.Problem[]
function M.inspect(w, patterns)
  pattern.check(patterns)
  local found, adding = {}, pattern.partition(patterns)
  local removing = tables.without(patterns, adding)
  for _, given in ipairs(adding) do
    for _, wanted in ipairs(pattern.expand(given)) do
      local is_named = pattern.is_literal(wanted) and w:stat(pattern.unescape(wanted))
      if not is_named and not w:files(tables.append({ wanted }, removing))[1] then
        local message = ('no member matches "%s", which is expected'):format(wanted)
        found[#found + 1] = { kind = "expect", member = wanted, message = message, advice = advice_for(w, wanted) }
      end
    end
  end
  return found
end

return M
