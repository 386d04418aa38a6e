-- The parent's side of a step's files. A worker asks before it writes and when it has ended, so the ledger has one
-- writer, and steps that run side by side cannot remove each other's files.
local claims = require "pkgrun.recipe.claims"
local ledgers = require "pkgrun.recipe.ledger"
local leftovers = require "pkgrun.recipe.leftovers"
local outputs = require "pkgrun.recipe.made"
local plain = require "pkgrun.plain"
local pulse = require "pkgrun.recipe.pulse"
local secrets = require "pkgrun.secrets"
local shelf = require "pkgrun.recipe.shelf"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"
local tidy = require "pkgrun.recipe.tidy"

local M = {}

---What a worker may ask. Arguments and answers are plain data.
---@type table<string, fun(run: pkgrun.Run, step: pkgrun.Step, request: any): any>
M.REQUESTS = {}

---@class pkgrun.Beginning
---@field declared string[] what the step's `outputs` match
---@field outright string[] those of them that are named without a wildcard or a directory
---@field sources? string[] the files that its commands may read

---@class pkgrun.Earlier
---@field written table<string, { role?: pkgrun.FileRole, cumulative?: boolean }> what the library wrote for the step
---@field built table<string, true> what its commands made
---@field is_changed? boolean whether some were written on another basis

---A digest of all that could make a step write other files than before: its own code and fields, those of the steps
---before it, the options that its commands can see, and whether any of their sources has vanished.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param sources? string[]
---@return string
local function basis_of(run, step, sources)
  local known = run.ledger.steps[step.id] or {}
  local generation = known.generation or 0
  if sources then
    sources = tables.map(sources, secrets.mask)
    if known.sources and tables.without(text.matches(known.sources, "[^\0]+"), sources)[1] then
      generation = generation + 1
    end
    run.ledger:update_step(step.id, { sources = table.concat(sources, "\0"), generation = generation })
  end
  return plain.digest({ run.lineage[step], run.visible_options, generation }):sub(1, 16)
end

---Only by its absence can pkgrun tell that a command no longer writes a file. A wheel is left where it is.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param request pkgrun.Beginning
---@return pkgrun.Earlier
function M.REQUESTS.begin(run, step, request)
  local ledger, basis = run.ledger, basis_of(run, step, request.sources)
  local running = { id = step.id, variant = run.state.variant_id, basis = basis }
  running.since, running.pulse = run.pulse.since, run.pulse.inode
  running.outputs = step.outputs and tables.map(step.outputs --[=[@as string[]]=], secrets.mask)
  claims.begin(ledger, running, request.declared)
  shelf.put(ledger, leftovers.of(run, step.id, request.outright, function(entry, key)
    return entry.built and entry.basis ~= basis and entry.role ~= "debug" and not text.ends(key, ".whl")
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
function M.REQUESTS.intend(run, step, intents)
  claims.intend(run.ledger, run.ledger.running[step.id], intents, run.vacated)
end

---What a step writes where it has removed a file of the user's may be all that is left of that.
---@param run pkgrun.Run
---@param paths string[]
function M.REQUESTS.vacate(run, _, paths)
  for _, key in ipairs(claims.foreign_below(run.ledger, paths)) do
    run.vacated[key] = true
  end
end

---@param run pkgrun.Run
---@param name string
function M.REQUESTS.keep_directory(run, _, name)
  local key = run.ledger:keys({ name })[1]
  if not run.ledger.directories[key] and secrets.mask(key) == key then
    run.ledger:write { directories = { [key] = true } }
  end
end

---Takes some of the step's earlier files out of its sight.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param request { names: string[], prune?: boolean }
---@return string[] # those that were pkgrun's to take
function M.REQUESTS.hide(run, step, request)
  local ledger, wanted, names = run.ledger, tables.set(request.names), {}
  local keys = leftovers.of(run, step.id, {}, function(entry, key)
    return wanted[entry.name or key]
  end)
  for i, key in ipairs(keys) do
    names[i] = ledger.files[key].name or key
  end
  shelf.put(ledger, keys, true)
  for _, key in ipairs(request.prune and keys or {}) do
    ledgers.prune(key, ledger.directories)
  end
  return names
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param names string[] hidden before
function M.REQUESTS.reveal(run, step, names)
  shelf.reveal(run.ledger, step.id, tables.set(names))
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param names string[]
---@return string[]
function M.REQUESTS.unfit_for_wheel(run, step, names)
  return leftovers.unfit_for_wheel(run, step, names)
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return string[]
function M.REQUESTS.precious_in_tmp(run, step)
  return run.ledger:precious_in(step.id, run.state:directory("tmp", step.id))
end

---@class pkgrun.Commitment: pkgrun.Testimony
---@field outputs? string[] if the step has succeeded
---@field read? table<string, true>

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param request pkgrun.Commitment
---@return string[] # the files that are gone, since the step no longer makes them
function M.REQUESTS.commit(run, step, request)
  if run.ledger.running[step.id] then -- it may have failed to begin
    claims.commit(run.ledger, run.ledger.running[step.id], request)
  end
  if not request.outputs then
    shelf.give_back(run.ledger, step.id)
    return {}
  end
  return tidy.after_run(run, step, request.outputs, request.read or {})
end

---Notes under which options a step last ran or was fresh, and what it needed. A file that it shares with a step of
---another variant becomes its own again.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param made pkgrun.Outputs
function M.settle(run, step, made)
  local ledger, variant, needs, files = run.ledger, run.state.variant_id, {}, {}
  for need, needed_under in pairs(ledger.steps[step.id] and ledger.steps[step.id].needs or {}) do
    needs[need] = needed_under ~= variant and needed_under or nil
  end
  for _, need in ipairs(step.prerequisites) do
    needs[need.id] = variant
  end
  ledger:update_step(step.id, { variant = variant, needs = needs, needed = run.graph.needed[step] or false })
  for name, _, origin in outputs.each(made) do
    local entry = ledger.files[name]
    if entry and entry.step ~= step.id and origin == outputs.WRITTEN and not ledger.intents[name] then
      files[name] = tables.merge(entry, { step = step.id })
    end
  end
  ledger:write { files = files }
  tidy.warn_of_kept(run, step, made.paths)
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
      testimony.certain, testimony.possible = pulse.ending(ledger.state, running.pulse)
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
    require("pkgrun.recipe.migrate").run(ledger)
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
