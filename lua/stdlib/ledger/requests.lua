-- The parent's side of a step's files. A worker asks before it writes and when it has ended, so the ledger has one
-- writer, and steps that run side by side cannot remove each other's files.
local bases = require "pkgrun.ledger.basis"
local claims = require "pkgrun.ledger.claims"
local file = require "pkgrun.native.file"
local heartbeat = require "pkgrun.ledger.heartbeat"
local ledgers = require "pkgrun.ledger.ledger"
local leftovers = require "pkgrun.ledger.leftovers"
local outputs = require "pkgrun.state.outputs"
local plain = require "pkgrun.base.plain"
local secrets = require "pkgrun.output.secrets"
local set_aside = require "pkgrun.ledger.set_aside"
local shelf = require "pkgrun.ledger.shelf"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---What a worker may ask. Arguments and answers are plain data.
---@type table<string, fun(run: pkgrun.Run, step: pkgrun.Step, request: any): any>
M.HANDLERS = {}

---@class pkgrun.Beginning
---@field declared string[] what the step's `outputs` match
---@field outright string[] those of them that are named without a wildcard or a directory
---@field roots? string[] the directories in which the others are looked for
---@field inputs? string[]
---@field is_restored? boolean
---@field surroundings? string a digest of what else its commands get, if they write files that it does not name

---@class pkgrun.Earlier
---@field written table<string, { role?: pkgrun.FileRole, cumulative?: boolean }> what the library wrote for the step
---@field built table<string, true> what its commands made
---@field is_changed? boolean whether some were written on another basis

---Only by its absence can pkgrun tell that a command no longer writes a file. A wheel is left where it is.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param request pkgrun.Beginning
---@return pkgrun.Earlier
function M.HANDLERS.begin(run, step, request)
  local ledger, basis = run.ledger, bases.of(run, step, request)
  local running = { id = step.id, variant = run.state.variant_id, basis = basis }
  running.since, running.heartbeat = run.heartbeat.since, run.heartbeat.inode
  running.outputs = step.outputs and tables.map(step.outputs --[=[@as string[]]=], secrets.mask)
  if not ledger:files_of(step.id)[1] then
    for _, root in ipairs(tables.filter(request.roots or {}, file.stat)) do
      M.HANDLERS.keep_directory(run, step, root) -- its command may count on it
    end
  end
  ledger:update_step(step.id, { variant = running.variant })
  claims.begin(ledger, running, request.declared)
  set_aside.lend(ledger, leftovers.of(run, step.id, request.outright, function(entry, key)
    local is_other = entry.basis ~= basis or request.is_restored
    return entry.built and is_other and entry.role ~= "debug" and not text.ends(key, ".whl")
  end), true)
  local earlier = { written = {}, built = {} }
  for _, key in ipairs(ledger:files_of(step.id)) do
    local entry = ledger.files[key]
    if entry.owned and entry.built then
      earlier.built[entry.name or key] = true
    elseif entry.owned and not run.state:is_step_file(key) then
      earlier.written[entry.name or key] = { role = entry.role, cumulative = entry.cumulative }
      earlier.is_changed = earlier.is_changed or entry.basis ~= basis
    end
  end
  return earlier
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param intents pkgrun.Intent[]
function M.HANDLERS.intend(run, step, intents)
  claims.intend(run.ledger, run.ledger.running[step.id], intents, run.vacated)
end

---What a step writes where it has removed a file of the user's may be all that is left of that.
---@param run pkgrun.Run
---@param paths string[]
function M.HANDLERS.vacate(run, _, paths)
  for _, key in ipairs(claims.foreign_below(run.ledger, paths)) do
    run.vacated[key] = true
  end
end

---@param run pkgrun.Run
---@param name string
function M.HANDLERS.keep_directory(run, _, name)
  local key = run.ledger:keys({ name })[1]
  if not run.ledger.directories[key] and secrets.mask(key) == key then
    run.ledger:write { directories = { [key] = true } }
  end
end

---Takes some of the step's earlier files out of its sight.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param request { names: string[], prune?: boolean }
---@return table<string, string> # the labels on the shelf of those that were pkgrun's to take
function M.HANDLERS.hide(run, step, request)
  local ledger, labels = run.ledger, {}
  local all_keys = ledger:keys(request.names)
  local ours = ledger:ours(all_keys)
  local keys = tables.filter(tables.unique(all_keys), function(key)
    return ours[key] and ledger.files[key].step == step.id and leftovers.is_idle(run, key)
  end)
  for _, key in ipairs(keys) do
    local name = ledger.files[key].name or key
    labels[name] = shelf.label(name, ledger.files[key].state)
  end
  set_aside.lend(ledger, keys, request.prune)
  return labels
end

---@param run pkgrun.Run
---@param labels string[]
function M.HANDLERS.reveal(run, _, labels)
  shelf.reveal(run.ledger, labels)
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param names string[]
---@return string[]
function M.HANDLERS.unfit(run, step, names)
  return leftovers.unfit(run, step, names)
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return table<string, pkgrun.LedgerEntry>
function M.HANDLERS.precious_in_tmp(run, step)
  return run.ledger:precious_in(step.id, run.state:directory("tmp", step.id))
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param names string[] its outputs
---@return table<string, pkgrun.LedgerEntry> # those outside its own directories; a symlink stands for all behind it
function M.HANDLERS.claimed(run, step, names)
  local ledger, claimed = run.ledger, {}
  names = run.state:names_outside(step.id, names)
  for i, key in ipairs(ledger:keys(names)) do
    local name, entry = names[i], ledger.files[key] or { owned = false }
    for slash in names[i]:gmatch "()/" do
      local above = ledger.files[names[i]:sub(1, slash - 1)]
      if above and above.link and above.step == step.id and name == names[i] then
        name, entry = names[i]:sub(1, slash - 1), above
      end
    end
    local is_collected = entry.built and entry.role and entry.variant ~= run.state.variant_id
    if not is_collected then
      claimed[name] = entry
    end
  end
  return claimed
end

---@class pkgrun.Commitment: pkgrun.Testimony
---@field outputs? string[] if the step has succeeded
---@field read? table<string, true>
---@field is_restored? boolean

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param request pkgrun.Commitment
---@return string[] # the files that are gone, since the step no longer makes them
function M.HANDLERS.commit(run, step, request)
  if run.ledger.running[step.id] then -- it may have failed to begin
    claims.commit(run.ledger, run.ledger.running[step.id], request)
  end
  if not request.outputs then
    shelf.give_back(run.ledger, step.id)
    set_aside.thin_shelf(run.ledger, step.id, true)
    return {}
  end
  return set_aside.after_run(run, step, request.outputs, request.read or {}, request.is_restored)
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.StepEntry? # nil if the ledger has it so
local function entry_with_needs(run, step)
  local old, variant = run.ledger.steps[step.id] or {}, run.state.variant_id
  local entry = tables.merge(old, { needs = {}, needed = run.graph.needed[step] or false })
  for need, needed_under in pairs(old.needs or {}) do
    if needed_under ~= variant then
      entry.needs[need] = needed_under
    end
  end
  for _, need in ipairs(step.prerequisites) do
    entry.needs[need.id] = variant
  end
  return plain.encode(entry) ~= plain.encode(old) and entry or nil
end

---Notes what each step of a run needs, before any of them can fail.
---@param run pkgrun.Run
function M.note_needs(run)
  for batch in tables.batches(run.order) do
    local changed = {}
    for _, step in ipairs(batch) do
      changed[step.id] = entry_with_needs(run, step)
    end
    run.ledger:write { steps = changed }
  end
end

---Call it for a step that has run or is fresh. A file that it shares with a step of another variant becomes its own.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param made pkgrun.Outputs
function M.settle(run, step, made)
  local ledger, files = run.ledger, {}
  ledger:update_step(step.id, { variant = run.state.variant_id })
  for name, _, origin in outputs.each(made) do
    local entry = ledger.files[name]
    if entry and entry.step ~= step.id and origin == outputs.WRITTEN and not ledger.intents[name] then
      files[name] = tables.merge(entry, { step = step.id })
    end
  end
  ledger:write { files = files }
  if run.consumed[step.id] then
    set_aside.warn_of_kept(run, step.id, made)
  end
end

---Closes the account of a step that has ended without a word, and puts back what was out of its way.
---@param ledger pkgrun.Ledger
---@param id string
---@param is_late? boolean whether the run that it belonged to was killed as well
function M.recover(ledger, id, is_late)
  local running = ledger.running[id]
  if running then
    local testimony = { declared = running.outputs and ledger.state:expand(running.outputs), ran_command = true }
    testimony.certain, testimony.possible = math.huge, math.huge
    if is_late then
      testimony.certain, testimony.possible = heartbeat.ending(ledger.state, running.heartbeat)
    end
    claims.commit(ledger, running, testimony)
  end
  if ledger.state.writable then
    shelf.give_back(ledger, id)
  end
end

---Opens the ledger, with all that earlier runs have left unsaid.
---@param state pkgrun.State open
---@return pkgrun.Ledger
function M.open(state)
  local ledger, unfinished = ledgers.open(state), {}
  if state.old_records[1] then
    require("pkgrun.ledger.migrate").run(ledger)
  end
  for _, entry in pairs(ledger.shelved) do
    unfinished[entry.step] = entry.borrowed or unfinished[entry.step] or nil
  end
  for id in tables.sorted(tables.merge(unfinished, ledger.running)) do
    M.recover(ledger, id, true)
  end
  return ledger
end

return M
