-- Removes what steps have made, under any options, and nothing else.
local display = require "pkgrun.recipe.display"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local outputs = require "pkgrun.recipe.outputs"
local path = require "pkgrun.path"
local removal = require "pkgrun.removal"
local report = require "pkgrun.recipe.report"
local state = require "pkgrun.recipe.state"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"

local M = {}

---@param kept pkgrun.State
---@param step_file_names string[]
---@return table<string, table<string, true>> # each file that was made, with the states in which it was left
local function made_files(kept, step_file_names)
  local made = {}
  for _, step in ipairs(step_file_names) do
    for record in kept:records(step) do
      for name, found, origin in outputs.each(record.outputs) do
        made[name] = outputs.is_made(origin) and tables.merge(made[name], { [found] = true }) or made[name]
      end
    end
  end
  return made
end

---@param kept pkgrun.State
local function forget_all(kept)
  for _, entry in ipairs(file.find(kept.dir, "*", true)) do
    if entry.name ~= "lock" then
      file.remove(entry.path)
    end
  end
end

---Only single files are removed: a directory goes when that leaves it empty.
---@param kept pkgrun.State open
---@param chosen? pkgrun.Step[] nil for all, those that the recipe no longer has included
---@param dry_run? boolean
function M.run(kept, chosen, dry_run)
  local step_file_names = chosen and tables.map(tables.pluck(chosen, "name"), state.file_name) or kept:recorded_steps()
  local made, count = made_files(kept, step_file_names), 0
  local names = tables.keys(made)
  for i, found in ipairs(kept.cache:states(names)) do
    local name = names[i]
    local is_intact = made[name][found] and found ~= "d"
    if is_intact and removal.linked_outside(path.dirname(name)) then
      log.warn("keeping %s, which a symlink puts outside the base directory", text.printable(report.shown(name)))
    elseif is_intact then
      count = count + 1
      if dry_run or log.verbosity >= 2 then
        display.result("dim", "remove", report.shown(name))
      end
      if not dry_run then
        outputs.remove(name)
      end
    elseif found ~= "-" and found ~= "d" then
      log.warn("keeping %s, which has changed since it was made", text.printable(report.shown(name)))
    end
  end
  if not dry_run and not chosen then
    forget_all(kept)
  end
  for _, step in ipairs(not dry_run and chosen and step_file_names or {}) do
    kept:forget(step)
  end
  log.info("%s %s", dry_run and "would remove" or "removed", text.count(count, "file"))
end

return M
