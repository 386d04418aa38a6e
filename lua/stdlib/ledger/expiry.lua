-- Keeps the state bounded: drops the records and shelves of variants that have not been used for long.
local file = require "pkgrun.native.file"
local out_dir = require "pkgrun.ledger.out_dir"
local set_aside = require "pkgrun.ledger.set_aside"
local shelf = require "pkgrun.ledger.shelf"
local states = require "pkgrun.state.directory"
local tables = require "pkgrun.base.tables"

local M = {}

local MOST_VARIANTS, MOST_LEDGERS = 32, 8
local DAY_NANOSECONDS = 86400 * 1000000000
local MOST_DAYS = 90

---A record's time stamp is that of its last use, to the day. That of a variant's newest record is exact.
---@param run pkgrun.Run
---@param record pkgrun.Record
function M.note_use(run, record)
  local variant = record.source.variant
  local is_old = os.time() * 1000000000 - record.source.used > DAY_NANOSECONDS
  if run.state.writable and (is_old or not run.used_variants[variant]) then
    file.touch(record.source.path)
  end
  run.used_variants[variant] = true
end

---Removes all that is kept for a step, but for what cannot be made again.
---@param ledger pkgrun.Ledger
---@param id string
function M.forget(ledger, id)
  local state = ledger.state
  state:drop_records(id)
  shelf.drop(ledger, shelf.labels_of(ledger, id))
  out_dir.empty(ledger, id, "out")
  out_dir.empty(ledger, id, "tmp")
  file.remove(state:directory("shelf", id))
  file.remove(state:directory("builds", id))
  file.remove(state:log(id))
end

---@param run pkgrun.Run
---@return table<string, true> # this run's variants, and then those that were used last
local function recent_variants(run)
  local variants = tables.append({ run.state.variant_id }, tables.keys(run.used_variants))
  local most = math.max(#tables.unique(variants), MOST_VARIANTS)
  tables.append(variants, tables.pluck(run.state.record_files, "variant"))
  return tables.set(table.move(tables.unique(variants), 1, most, 1, {}))
end

---@param run pkgrun.Run
---@return fun(saved: pkgrun.RecordFile): boolean
local function expiry_test(run)
  local recent, oldest = recent_variants(run), os.time() * 1000000000 - MOST_DAYS * DAY_NANOSECONDS
  return function(saved)
    return not recent[saved.variant] or saved.used < oldest
  end
end

---Call it when all steps have ended.
---@param run pkgrun.Run
function M.run(run)
  local state = run.state
  if tables.filter(state.record_files, expiry_test(run))[1] then
    state:list_records() -- with what this run has saved and used
    local is_expired = expiry_test(run)
    for _, id in ipairs(state:recorded_steps()) do
      local has_dropped = state:drop_records(id, is_expired)
      if has_dropped and state.saved[id] then
        out_dir.expire(state, id)
        set_aside.thin_shelf(run.ledger, id)
      elseif has_dropped then
        M.forget(run.ledger, id)
      end
    end
  end
  for i, match in ipairs(states.newest_first(file.find(state.dir, "ledger@*"))) do
    if i > MOST_LEDGERS and match.path ~= run.ledger.path then
      file.remove(match.path)
    end
  end
  run.ledger:compact(run.graph.by_id)
end

return M
