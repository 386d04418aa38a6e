-- `--contents`: chooses the steps that list their wheel and end, in place of writing it.
local outputs = require "pkgrun.state.outputs"
local text = require "pkgrun.base.text"

local M = {}

---@param state pkgrun.State
---@param step pkgrun.Step
---@return boolean # whether it is a `rule.wheel`, or has written a wheel before
function M.makes_wheel(state, step)
  if step.rule and step.rule.makes_wheel then
    return true
  end
  for record in state:records(step.id) do
    for name, _, origin in outputs.each(record.outputs) do
      if text.ends(name, ".whl") and outputs.is_made(origin) then
        return true
      end
    end
  end
  return false
end

---All steps but those that another wheel is made from, which must still write theirs.
---@param run pkgrun.Run
---@return table<pkgrun.Step, true>
function M.listing_steps(run)
  local listing = {}
  for _, step in ipairs(run.order) do
    listing[step] = true
    if M.makes_wheel(run.state, step) then
      for _, need in ipairs(run.graph:order(step.prerequisites)) do
        listing[need] = nil
      end
    end
  end
  return listing
end

return M
