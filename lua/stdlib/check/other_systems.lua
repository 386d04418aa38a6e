-- Wheels and modules for Android, macOS and Windows, of which "ok" must not be said lightly.
local other_systems = require "pkgrun.loader.other_systems"
local tables = require "pkgrun.base.tables"

local M = {}

---@param subject pkgrun.CheckSubject
---@return pkgrun.Problem[]
function M.inspect(subject)
  local w, tags = subject.wheel, subject.wheel:tags().platform
  local system = other_systems.of_wheel(w)
  if system then
    return { {
      kind = "other-system",
      warning = true,
      message = ("the wheel is for %s, so its binaries were not checked"):format(system),
      advice = "pkgrun judges only Linux binaries; to check the rest of the wheel, allow other-system",
    } }
  end
  local served, found = {}, {}
  for _, tag in ipairs(tags) do
    served[other_systems.of_tag(tag) or "Linux"] = true
  end
  -- Libraries and programs for other systems are common cargo, but cannot be all that a Linux wheel has.
  local has_nothing_else = tags[1] ~= "any" and not subject.binaries[1]
  local modules = tables.set(w:files(other_systems.MODULES))
  local wanted = has_nothing_else and other_systems.BINARIES or other_systems.MODULES
  for _, member in ipairs(other_systems.members(w, wanted)) do
    if not served[member.system] then
      found[#found + 1] = {
        kind = "other-system",
        warning = not (has_nothing_else and modules[member.name]) or nil,
        member = member.name,
        message = ("%s is built for %s, but the wheel is tagged %s"):format(member.name, member.system, tags[1]),
        advice = "make a wheel for each system, or leave the member out",
      }
    end
  end
  return found
end

return M
