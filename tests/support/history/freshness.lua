-- The other side of the property: which steps had no reason to run.
--
-- For each slot and set of options it remembers all that the step depended on, and what it made. A step must be fresh
-- if one such memory is the same as now, and no other variant has since overwritten what it made.
local tree = require "support.history.tree"

local M = {}

-- The key of a memory that comes from a step which was fresh, under options that the model has forgotten.
local SOME_VARIANT = "?"

local Freshness = {}
Freshness.__index = Freshness

function M.new()
  return setmetatable({ memories = {}, last_written = {}, last_variant = {} }, Freshness)
end

-- After the user, --clean or a kill has disturbed a step's files. With no slot, those of all steps.
function Freshness:forget(slot)
  if slot then
    self.memories[slot] = nil
  else
    self.memories = {}
  end
end

-- A kill may catch files on their way to or from the shelf, so only what lay in place before it is sure to last.
function Freshness:keep_in_place(slot, disk)
  for variant, memory in pairs(self.memories[slot] or {}) do
    for name, content in pairs(memory.made) do
      if disk[name] ~= content then
        self.memories[slot][variant] = nil
      end
    end
  end
end

local function listing(files, prefixes)
  local lines = {}
  for i, name in ipairs(tree.names(files, prefixes)) do
    lines[i] = ("%s %q"):format(name, files[name])
  end
  return table.concat(lines, "\n")
end

local function memory_of(step, build)
  local parts = { step.name, step.definition, listing(build.clean, step.reads) }
  parts[#parts + 1] = table.concat(tree.names(build.user.doubtful, step.reads), " ")
  if step.kind.absolute then
    parts[#parts + 1] = build.directory
  end
  for _, slot in ipairs(step.uses) do
    local need = build.steps[slot]
    local result = need.kind.moves and need.definition or ""
    parts[#parts + 1] = need.name .. listing(build.clean, need.writes) .. result
  end
  local made = {}
  for _, name in ipairs(tree.names(build.clean, step.writes)) do
    made[name] = build.clean[name]
  end
  return { depends_on = table.concat(parts, "\0"), made = made }
end

function Freshness:remembers(slot, now)
  for _, memory in pairs(self.memories[slot] or {}) do
    local holds = memory.depends_on == now.depends_on
    for name, content in pairs(memory.made) do
      holds = holds and (tree.is_state(name) or self.last_written[name] == content)
    end
    if holds then
      return true
    end
  end
  return false
end

function Freshness:has_excuse(step, build)
  if build.is_forced or step.kind.always or tree.names(build.before, { "inbox/" .. step.slot .. "/" })[1] then
    return true
  elseif step.slot == "stash" and next(build.user.stashed) then
    return true -- the user's files stay in its directory, where another variant's record does not expect them
  end
  -- Where the user's files lie among a need's, only pkgrun knows which of them that step counts as its outputs.
  for _, slot in ipairs(step.uses) do
    local need = build.steps[slot]
    local may_differ = build.ran[need.name] or self.last_variant[step.slot] ~= build.variant
    if may_differ and tree.names(build.user.files, need.writes)[1] then
      return true
    end
  end
  return false
end

-- Takes note of a build, and returns the fault if a step ran for nothing.
function Freshness:review(build)
  for _, step in ipairs(build.steps) do
    local now, reason = memory_of(step, build), build.ran[step.name]
    local is_known, memories = self:remembers(step.slot, now), self.memories[step.slot] or {}
    if reason and is_known and not self:has_excuse(step, build) then
      return ('step "%s" ran although nothing that it depends on has changed: %s'):format(step.name, reason)
    elseif reason then
      memories[SOME_VARIANT], memories[build.variant] = nil, now
    elseif not is_known then
      memories[SOME_VARIANT] = now
    end
    self.memories[step.slot], self.last_variant[step.slot] = memories, build.variant
  end
  for name, content in pairs(build.after) do
    self.last_written[name] = content
  end
end

return M
