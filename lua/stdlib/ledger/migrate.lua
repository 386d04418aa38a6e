-- Takes over the state of pkgrun 0.1, which had no ledger: each record said which files its step had made.
--
-- That version also took for its own some files of the user's that a step had overwritten. Those that the records or
-- git can still tell stay the user's.
local claims = require "pkgrun.ledger.claims"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local ledgers = require "pkgrun.ledger.ledger"
local outputs = require "pkgrun.state.outputs"
local plain = require "pkgrun.base.plain"
local query = require "pkgrun.git.query"
local states = require "pkgrun.state.directory"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local OLD_FORMAT = 2
local EDITED = "e" -- the origin of a file of the user's that was changed in place, or moved

---@param state pkgrun.State
---@return pkgrun.Record[] # the oldest first
local function read_records(state)
  local records = {}
  for i = #state.old_records, 1, -1 do
    local saved = plain.unseal(file.read(state.old_records[i].path))
    if saved and saved.format == OLD_FORMAT then
      records[#records + 1] = tables.merge(saved.record, { source = state.old_records[i] })
    end
  end
  return records
end

---@return table<string, true>
local function tracked_by_git()
  local ok, listing = failure.try(query.try, ".", { "ls-files", "-z" })
  return tables.set(text.matches(ok and listing or "", "[^\0]+"))
end

---@param ledger pkgrun.Ledger
---@param id string
---@param found table<string, true>
---@return table<string, true> found the step, and all that it needed
local function with_needs(ledger, id, found)
  found[id] = true
  for need in pairs(ledger.steps[id] and ledger.steps[id].needs or {}) do
    if not found[need] then
      with_needs(ledger, need, found)
    end
  end
  return found
end

---A file was there before its step wrote it if an earlier step read it, or that step did under another name.
---@param ledger pkgrun.Ledger
---@param records pkgrun.Record[]
---@return table<string, true> keys
local function overwritten_sources(ledger, records)
  local makers, up_to, sources = {}, {}, {}
  for _, record in ipairs(records) do
    for _, key in ipairs(ledger:keys(record.outputs.paths)) do
      makers[key] = record.source.step
    end
  end
  for _, record in ipairs(records) do
    for _, fact in ipairs(record.facts) do
      if fact.kind == "files" then
        for i, key in ipairs(ledger:keys(fact.paths)) do
          local maker = makers[key]
          if maker and fact.states[i] ~= "-" and not claims.is_archive(key) then
            up_to[maker] = up_to[maker] or with_needs(ledger, maker, {})
            sources[key] = up_to[maker][record.source.step] or sources[key]
          end
        end
      end
    end
  end
  return sources
end

---@param ledger pkgrun.Ledger
---@param record pkgrun.Record
local function enter_step(ledger, record)
  local variant, known = record.source.variant, ledger.steps[record.source.step]
  local needs = tables.copy(known and known.needs or {})
  for _, fact in ipairs(record.facts) do
    if fact.kind == "needs" then
      for _, name in ipairs(fact.direct) do
        needs[states.file_name(name)] = variant
        ledger:update_step(states.file_name(name), { needed = true })
      end
    end
  end
  ledger:update_step(record.source.step, { variant = variant, needs = needs })
end

---@param ledger pkgrun.Ledger
---@param record pkgrun.Record
---@param sources table<string, true>
local function enter_files(ledger, record, sources)
  local made, files = record.outputs, {}
  local keys, now = ledger:keys(made.paths), ledger.state.cache:states(made.paths)
  local has_edited = made.origins:find(EDITED, 1, true) ~= nil
  for i, key in ipairs(keys) do
    local origin = made.origins:sub(i, i)
    local is_debug = text.ends(key, ".debug")
    local is_only_copy = is_debug and has_edited and origin ~= EDITED
    local is_current = now[i] == made.states[i] or now[i] ~= "-" and not ledger.files[key]
    if is_current and (outputs.is_made(origin) or is_only_copy) then
      local entry = claims.new_entry({ id = record.source.step, variant = record.source.variant }, key, made.paths[i])
      entry.state, entry.link = made.states[i], now[i] == made.states[i] and ledgers.link_of(key, now[i]) or nil
      entry.owned = not (sources[key] or is_only_copy)
      entry.built, entry.cumulative = origin == outputs.BUILT, true -- a step may have built on any of them
      entry.role = is_debug and (has_edited or made.origins:find(outputs.BUILT, 1, true)) and "debug" or entry.role
      files[key] = entry
    end
  end
  ledger:write { files = files }
end

---Enters what the old records know into the ledger, and then replaces each by one that only says why it does not hold.
---@param ledger pkgrun.Ledger
function M.run(ledger)
  local state = ledger.state
  local records = read_records(state)
  for _, record in ipairs(records) do
    enter_step(ledger, record)
  end
  local sources = tables.merge(tracked_by_git(), overwritten_sources(ledger, records))
  for _, record in ipairs(records) do
    enter_files(ledger, record, sources)
  end
  if state.writable then
    for _, record in ipairs(records) do
      state:save(record.source.step, states.void_record("pkgrun changed", record.outputs, record.variant))
    end
    for _, old in ipairs(state.old_records) do
      file.remove(old.path)
    end
    state:list_records()
  end
end

return M
