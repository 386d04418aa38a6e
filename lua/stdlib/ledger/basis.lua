-- The basis of a step's run: a digest of all that could make it write other files than before.
--
-- That is its own code and fields, those of the steps before it, what its commands get from those and from the
-- environment, and whether an input has vanished. How many jobs a build takes, or how much it says, is not.
local commands = require "pkgrun.sys.command"
local plain = require "pkgrun.base.plain"
local schema = require "pkgrun.base.schema"
local secrets = require "pkgrun.output.secrets"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local EFFORT_WORDS = { "jobs", "parallel", "threads", "verbose" }
local EFFORT_FLAGS = { " %-j ?%d*%f[ ]", " %-%-jobs[ =]%d+", " %-%-parallel ?%d*%f[ ]", " %-v%f[ ]", " %-%-verbose" }

---@param digests table<string, any> by the names of options, or of captured values and fields
---@return table<string, any>
local function without_effort(digests)
  local kept = tables.copy(digests)
  for name in pairs(digests) do
    for _, word in ipairs(EFFORT_WORDS) do
      if name:lower():find(word, 1, true) then
        kept[name] = nil
      end
    end
  end
  return kept
end

---@param command pkgrun.Command
---@return table
local function plain_command(command)
  local line = table.concat(schema.check("run", command, commands.FIELDS), " ") .. " "
  for _, flag in ipairs(EFFORT_FLAGS) do
    line = line:gsub(flag, "")
  end
  return { line, cwd = command.cwd, env = without_effort(command.env or {}) }
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return string
local function lineage(run, step)
  if not run.lineage[step] then
    local parts, needs = without_effort(step.fingerprint and step.fingerprint.parts or {}), {}
    if type(step.run) == "table" then
      parts["its command"] = plain_command(step.run --[[@as pkgrun.Command]])
    end
    for _, need in ipairs(step.prerequisites) do
      needs[need.name] = lineage(run, need)
    end
    run.lineage[step] = plain.digest { parts, needs }
  end
  return run.lineage[step]
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param beginning pkgrun.Beginning
---@return string
function M.of(run, step, beginning)
  local known = run.ledger.steps[step.id] or {}
  local generation = known.generation or 0
  if beginning.inputs then
    local inputs = tables.map(beginning.inputs, secrets.mask)
    if known.sources and tables.without(text.matches(known.sources, "[^\0]+"), inputs)[1] then
      generation = generation + 1
    end
    run.ledger:update_step(step.id, { sources = table.concat(inputs, "\0"), generation = generation })
  end
  local parts = { lineage(run, step), without_effort(run.visible_options), generation, beginning.surroundings }
  return plain.digest(parts):sub(1, 16)
end

return M
