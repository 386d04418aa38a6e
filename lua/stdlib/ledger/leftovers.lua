-- Which of pkgrun's files are left over from other options or earlier runs. Nothing here changes a file.
local file = require "pkgrun.native.file"
local out_dir = require "pkgrun.ledger.out_dir"
local path = require "pkgrun.path"
local shelf = require "pkgrun.ledger.shelf"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---What must move for a step's files to be as one of its records has them.
---@class pkgrun.Plan
---@field leaving string[] keys
---@field returning string[] labels on the shelf
---@field out? string the label of the out directory that comes back
---@field moves pkgrun.Moves

---Whether a file stays in its place when its step, under other options, does not make it.
---@param run pkgrun.Run
---@param entry pkgrun.LedgerEntry
---@return boolean
function M.collects(run, entry)
  return entry.role ~= nil or entry.doubtful == true or not run.consumed[entry.step]
end

---Whether pkgrun may take a file out of its place now.
---@param run pkgrun.Run
---@param key string
---@return boolean
function M.is_idle(run, key)
  local entry = run.ledger.files[key]
  local name = entry.name or key
  return not (run.ledger.intents[key] or run.made_by[name] or run.state.sources[name] or run.state:is_step_file(key))
end

---The files of a step that are pkgrun's, and that are not among its outputs.
---@param run pkgrun.Run
---@param id string
---@param outputs string[]
---@param is_chosen fun(entry: pkgrun.LedgerEntry, key: string): any
---@return string[] keys
function M.of(run, id, outputs, is_chosen)
  local ledger, current = run.ledger, tables.set(outputs)
  local others = ledger:files_of(id, function(entry, key)
    return not current[entry.name or key] and is_chosen(entry, key) and M.is_idle(run, key)
  end)
  if #others == 0 then
    return others
  end
  -- An output may have another spelling now, or lie behind a symlink that is the real output.
  local reached = tables.set(ledger:keys(outputs))
  for _, name in ipairs(outputs) do
    for slash in name:gmatch "()/" do
      reached[name:sub(1, slash - 1)] = true
    end
  end
  local ours = ledger:ours(others)
  return tables.filter(others, function(key)
    return ours[key] and not reached[key]
  end)
end

---@param run pkgrun.Run
---@param leaving string[]
---@return pkgrun.Plan
local function plan_to_remove(run, leaving)
  local plan = { leaving = leaving, returning = {}, moves = {} }
  for _, key in ipairs(leaving) do
    plan.moves[run.ledger.files[key].name or key] = false
  end
  return plan
end

---Whether each name above a file will be a directory, or absent.
---@param run pkgrun.Run
---@param plan pkgrun.Plan
---@param key string
---@return boolean
local function is_way_clear(run, plan, key)
  for slash in key:gmatch "()/" do
    local above = key:sub(1, slash - 1)
    local info = plan.moves[above] ~= false and file.stat(run.view:locate(above))
    if info and info.kind ~= "directory" then
      return false
    end
  end
  return true
end

---@param run pkgrun.Run
---@param plan pkgrun.Plan
---@param name string
---@param found string the state that it should have
local function plan_return(run, plan, name, found)
  local ledger, label = run.ledger, shelf.label(name, found)
  local key = ledger.shelved[label] and ledger.shelved[label].key
  if not key or not file.lstat(shelf.path(ledger, label)) or not is_way_clear(run, plan, key) then
    return
  elseif ledger:keys({ name })[1] ~= key or ledger.intents[key] then
    return
  elseif run.view:locate(name) ~= "" and file.lstat(key) then
    local rival = ledger.files[key]
    if not ledger:ours { key }[key] or rival.state == found or rival.doubtful or rival.role == "debug"
      or not M.is_idle(run, key) then
      return
    end
    plan.leaving[#plan.leaving + 1] = key
  end
  plan.returning[#plan.returning + 1], plan.moves[name] = label, shelf.path(ledger, label)
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param record pkgrun.Record
---@return pkgrun.Plan
function M.plan(run, step, record)
  local outputs = record.outputs
  local plan = plan_to_remove(run, M.of(run, step.id, outputs.paths, function(entry)
    return not M.collects(run, entry)
  end))
  if next(run.ledger.shelved) then
    for i, name in ipairs(outputs.paths) do
      plan_return(run, plan, name, outputs.states[i])
    end
  end
  local out_moves = out_dir.moves(run.ledger, step.id, record.kept)
  if out_moves then
    plan.out, plan.moves = record.kept, tables.merge(plan.moves, out_moves)
  end
  return plan
end

---The steps outside this run whose files must not be found by those in it: the recipe no longer has them, or a step
---of this run needed them before, and does not now.
---@param run pkgrun.Run
---@return table<string, true> ids
function M.retired_steps(run)
  local known, variant, retired = run.ledger.steps, run.state.variant_id, {}
  local function retire_needs(id)
    for need, needed_under in pairs(known[id] and known[id].needs or {}) do
      local has_run_since = needed_under ~= variant and known[need] and known[need].variant == variant
      if not (run.included[need] or retired[need] or has_run_since) then
        retired[need] = true
        retire_needs(need)
      end
    end
  end
  for _, step in ipairs(run.order) do
    if step.run or run.consumed[step.id] then
      retire_needs(step.id)
    end
  end
  for id, entry in pairs(known) do
    if entry.needed and not run.graph.by_id[id] then
      retired[id] = true
    end
  end
  return retired
end

---What leaves before any step starts. A file that a step built on stays if the step has only been renamed.
---@param run pkgrun.Run
---@param retired table<string, true>
---@return pkgrun.Plan
function M.plan_retirement(run, retired)
  local leaving = {}
  for id in tables.sorted(retired) do
    tables.append(leaving, M.of(run, id, {}, function(entry)
      local is_built_on = entry.cumulative and not entry.built and entry.variant == run.state.variant_id
      return not (entry.role or entry.doubtful or is_built_on)
    end))
  end
  return plan_to_remove(run, leaving)
end

---An archive that lies among other files of its step is a part of a package, whatever its name.
---@param ledger pkgrun.Ledger
---@return fun(key: string, entry: pkgrun.LedgerEntry): boolean
function M.staging_test(ledger)
  local staging = {} ---@type table<string, table<string, true>> by step
  return function(key, entry)
    staging[entry.step] = staging[entry.step] or tables.set(tables.map(ledger:files_of(entry.step, function(other)
      return not other.role
    end), path.dirname))
    return staging[entry.step][path.dirname(key)] == true and not text.ends(key, ".whl")
  end
end

---The files among these that stay in their places, but belong in no wheel of this run.
---@param run pkgrun.Run
---@param step pkgrun.Step the one that would pack or copy them
---@param names string[]
---@return string[] names
function M.unfit(run, step, names)
  local ledger, suspects, name_of = run.ledger, {}, {}
  for i, key in ipairs(ledger:keys(names)) do
    local entry = ledger.files[key]
    if entry and not ledger.intents[key] and not run.made_by[entry.name or key] then
      local maker = ledger.steps[entry.step] or {}
      local is_superseded = run.settled[entry.step] or maker.variant ~= run.state.variant_id
        or not run.graph.by_id[entry.step]
      if entry.step == step.id or entry.doubtful or maker.needed and is_superseded then
        suspects[#suspects + 1], name_of[key] = key, names[i]
      end
    end
  end
  return tables.map(tables.keys(ledger:ours(suspects)), function(key)
    return name_of[key]
  end)
end

return M
