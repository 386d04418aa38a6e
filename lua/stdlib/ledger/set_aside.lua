-- Moves the files that a plan names, and clears away what a step has replaced.
local file = require "pkgrun.native.file"
local ledgers = require "pkgrun.ledger.ledger"
local leftovers = require "pkgrun.ledger.leftovers"
local log = require "pkgrun.log"
local out_dir = require "pkgrun.ledger.out_dir"
local outputs = require "pkgrun.state.outputs"
local shelf = require "pkgrun.ledger.shelf"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@param names string[]
---@return string
local function some(names)
  table.sort(names)
  return text.printable(names[1]) .. (names[2] and (" and %d more"):format(#names - 1) or "")
end

---@param records fun(): pkgrun.Record?
---@param most integer
---@return table<string, true> # the labels that the outputs of the first records would have on the shelf
local function labels_in(records, most)
  local labels = {}
  for record in records do
    most = most - 1
    if most < 0 then
      break
    end
    for i, name in ipairs(record.outputs.paths) do
      labels[shelf.label(name, record.outputs.states[i])] = true
    end
  end
  return labels
end

---@param state pkgrun.State
---@param id string
---@return fun(): pkgrun.Record?
local function other_records(state, id)
  local records = state:records(id)
  return function()
    local record = records()
    if record and record.is_own then
      return records()
    end
    return record
  end
end

---Drops from the shelf what none of a step's newest records has a use for.
---@param ledger pkgrun.Ledger
---@param id string
---@param is_replaced? boolean whether this variant's record is about to be
function M.thin_shelf(ledger, id, is_replaced)
  local labels = shelf.labels_of(ledger, id)
  if #labels > 0 then
    local wanted = is_replaced and labels_in(other_records(ledger.state, id), out_dir.MOST_SHELVED)
      or labels_in(ledger.state:records(id), out_dir.MOST_SHELVED + 1)
    shelf.drop(ledger, tables.filter(labels, function(label)
      return not wanted[label]
    end))
  end
end

---@param ledger pkgrun.Ledger
---@param keys string[]
local function prune(ledger, keys)
  for _, key in ipairs(keys) do
    ledgers.prune(key, ledger.directories)
  end
end

---Takes files out of the way of their step, while it runs.
---@param ledger pkgrun.Ledger
---@param keys string[]
---@param with_directories? boolean
function M.lend(ledger, keys, with_directories)
  shelf.put(ledger, keys, true)
  prune(ledger, with_directories and keys or {})
end

---@param run pkgrun.Run
---@param plan pkgrun.Plan
---@param id? string the step whose record the plan is for
function M.apply(run, plan, id)
  if not next(plan.moves) then
    return
  end
  local ledger, states = run.ledger, run.state.cache
  local arriving = tables.filter(tables.keys(plan.moves), function(name)
    return plan.moves[name]
  end)
  local before, after = states:states(arriving), run.view:after(plan.moves):states(arriving)
  for _, key in ipairs(plan.leaving) do
    log.debug("setting aside %s, which is not made under these options", text.printable(key))
  end
  shelf.put(ledger, plan.leaving)
  shelf.take(ledger, plan.returning)
  if plan.out then
    out_dir.bring_back(ledger, id --[[@as string]], plan.out)
  end
  -- make and ninja would take a file that comes back for one that they have already dealt with.
  for i, name in ipairs(arriving) do
    if before[i] ~= after[i] and not file.readlink(name) then
      file.touch(name)
    end
  end
  prune(ledger, plan.leaving)
end

---Clears away what a step that has just succeeded no longer makes.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param current string[]
---@param read table<string, true> products that it still has a use for
---@param is_restored? boolean
---@return string[] # the names of the files that are gone
function M.after_run(run, step, current, read, is_restored)
  local ledger, claimed = run.ledger, nil
  local function stays(entry, key)
    if entry.doubtful or entry.role == "debug" or read[entry.name or key] then
      return true
    elseif not leftovers.collects(run, entry) then
      return false
    end
    claimed = claimed or labels_in(other_records(run.state, step.id), math.maxinteger)
    local is_only_this_variants = entry.variant == run.state.variant_id
      and not claimed[shelf.label(entry.name or key, entry.state)]
    return not is_only_this_variants or entry.built and entry.role ~= nil
  end
  local leaving = leftovers.of(run, step.id, current, function(entry, key)
    return not stays(entry, key)
  end)
  local names = {}
  for i, key in ipairs(leaving) do
    names[i] = ledger.files[key].name or key
    log.debug("removing %s, which this step no longer makes", text.printable(names[i]))
  end
  shelf.put(ledger, leaving)
  local not_remade, has_run_before = {}, (run.state.saved[step.id] or { {} })[1].variant == run.state.variant_id
  shelf.give_back(ledger, step.id, function(entry)
    leaving[#leaving + 1] = entry.key
    local is_staying = stays(entry, entry.key)
    if entry.built and not is_staying and not (has_run_before and entry.variant ~= run.state.variant_id) then
      not_remade[#not_remade + 1] = entry.key
    end
    return is_staying
  end)
  if not_remade[1] and not is_restored then
    log.warn('step "%s" did not make %s again, so no later step gets that; if it should have, its build goes by a '
      .. "stamp file, which belongs in its outputs", step.name, some(not_remade))
  end
  prune(ledger, leaving)
  M.thin_shelf(ledger, step.id, true)
  return names
end

---A step no longer writes a file, or its command has left one as another variant made it.
---@param run pkgrun.Run
---@param made pkgrun.Outputs
---@return fun(entry: pkgrun.LedgerEntry, key: string): boolean
local function abandonment_test(run, made)
  local origins = {}
  for name, _, origin in outputs.each(made) do
    origins[name] = origin
  end
  return function(entry, key)
    local origin = origins[entry.name or key]
    if entry.role or not entry.state or entry.cumulative and not entry.owned or run.state:is_step_file(key) then
      return false
    end
    return not origin or origin == outputs.FOUND and entry.variant ~= run.state.variant_id
  end
end

---Says which of a step's earlier files pkgrun may not take out of the way of the steps that need it. One that the
---user has edited gets a single warning, and one that is as the step left it gets one in each run.
---@param run pkgrun.Run
---@param id string
---@param made pkgrun.Outputs
function M.warn_of_kept(run, id, made)
  local ledger, kept_keys, forgotten = run.ledger, {}, {}
  local abandoned = ledger:files_of(id, abandonment_test(run, made))
  local intact = ledger:intact(abandoned)
  for _, key in ipairs(abandoned) do
    local entry = ledger.files[key]
    local is_edited = entry.owned and not intact[key] and file.lstat(key)
    if is_edited or intact[key] and (not entry.owned or entry.doubtful) then
      kept_keys[#kept_keys + 1] = key
    end
    if not intact[key] then
      forgotten[key] = false
    end
  end
  if kept_keys[1] then
    local step = run.graph.by_id[id]
    log.warn('step "%s" no longer writes %s, but pkgrun may not remove a file that could be yours; remove or restore '
      .. "it yourself, so that it does not ship", step and step.name or id, some(kept_keys))
  end
  ledger:write { files = forgotten }
end

return M
