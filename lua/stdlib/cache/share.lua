-- Looks a step up in the shared cache, and puts one there. Whatever goes wrong with the cache costs only time.
local codec = require "pkgrun.cache.codec"
local content = require "pkgrun.sys.content"
local entries = require "pkgrun.cache.entry"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local freshness = require "pkgrun.rerun.freshness"
local keys = require "pkgrun.cache.keys"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local restore = require "pkgrun.cache.restore"
local scratch = require "pkgrun.sys.scratch"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local MOST_EXAMPLES = 16
local MOST_OBJECT_BYTES = 256 << 20

---What is kept under a key. One from the facts leads to a single entry, and one from a step's code to the latest for
---each list of questions.
---@class pkgrun.CacheIndex
---@field key string
---@field entries { digest: string, questions?: string }[]

---What a step's worker tells the parent of the cache.
---@class pkgrun.CacheReport
---@field miss? string why the step was not there
---@field trouble? string
---@field stop? "reads"|"writes" what later steps need not try

---@class pkgrun.CacheHit
---@field entry pkgrun.CacheEntry
---@field paths table<string, string> a verified file for each digest

local DAMAGED = restore.DAMAGED

---@param store pkgrun.Store
---@param names string[]
---@return (table|false)[] # false for one that is not there
local function read_all(store, names)
  local room = scratch.directory "cache"
  local objects = tables.map(names, function(name)
    return { name = name, path = path.join(room, path.basename(name)), size = MOST_OBJECT_BYTES }
  end)
  local values = {}
  for i, is_there in ipairs(store.get(objects)) do
    local bytes = is_there and file.read(objects[i].path) or nil
    local value = bytes and codec.decode(bytes)
    if bytes and not (value and (names[i] == "ac/" .. tostring(value.key) and value.entries
      or names[i] == "cas/" .. content.sha256_text(bytes))) then
      failure.raise(DAMAGED)
    end
    values[i] = value or false
  end
  return values
end

---@param run pkgrun.Run
---@param indexes (pkgrun.CacheIndex|false)[]
---@return pkgrun.CacheEntry[] # with this checkout's paths
local function read_entries(run, indexes)
  local names = {}
  for _, index in ipairs(indexes) do
    if index then
      for _, listed in ipairs(table.move(index.entries, 1, MOST_EXAMPLES, 1, {})) do
        names[#names + 1] = "cas/" .. (listed.digest:match "^%x+$" or failure.raise(DAMAGED))
      end
    end
  end
  return tables.map(tables.filter(read_all(run.cache.store, tables.unique(names)), function(entry)
    return entry
  end), function(entry)
    return run.state:localize(entry)
  end)
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param entry? pkgrun.CacheEntry the step's latest
---@param fact? pkgrun.Fact one of its own that does not hold here
---@return string
local function explain(run, step, entry, fact)
  if not entry then
    return "it has no entry for this step"
  elseif entry.machine ~= keys.machine() then
    return ("its entry is for %s"):format(entry.machine)
  end
  local record = tables.merge(entry.record, { variant = run.state.variant })
  local trial = { run = run, step = step, record = record, view = run.view }
  for _, candidate in ipairs(fact and { fact } or entry.record.facts) do
    local reason = candidate.kind == "place" and candidate.bound_to and candidate.bound_to ~= keys.of_place(run.state)
      and "its entry holds the path of another checkout"
      or (fact or freshness.NEEDS_NO_FILES[candidate.kind]) and freshness.check(candidate, trial)
    if reason then
      return reason
    end
  end
  return "it has dropped the entry"
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.CacheEntry? entry
---@return string? miss
local function find_entry(run, step)
  local store = run.cache.store
  local first_keys = { "ac/" .. keys.of_code(run, step), "ac/" .. keys.of_name(run, step) }
  local by_code, by_name = table.unpack(read_all(store, first_keys))
  local examples, wanted, differing = read_entries(run, { by_code }), {}, nil
  for i, example in ipairs(examples) do
    local own = keys.own_names(example, run.ledger, step.id)
    local facts, other = keys.ask_again(run, step, example.record.facts, own)
    wanted[i], differing = "ac/" .. keys.of_facts(run, step, facts, own), i == 1 and other or differing
    if wanted[i] == "ac/" .. example.key then
      return example
    end
  end
  for _, entry in ipairs(read_entries(run, read_all(store, tables.unique(wanted)))) do
    if tables.contains(wanted, "ac/" .. entry.key) then
      return entry
    end
  end
  return nil, explain(run, step, examples[1] or read_entries(run, { by_name })[1], differing)
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.CacheHit? hit
---@return string? miss
local function find(run, step)
  local entry, miss = find_entry(run, step)
  if not entry then
    return nil, miss
  end
  local own = keys.own_names(entry, run.ledger, step.id)
  local _, untrue = keys.ask_again(run, step, entry.record.facts, own)
  if untrue or not entries.is_confined(entry, run.state, step) then
    failure.raise(DAMAGED)
  end
  local obstacle = restore.obstacle(run, step, entry)
  if obstacle then
    return nil, ("its entry would replace %s, which is not pkgrun's"):format(obstacle)
  end
  local paths = restore.download(run.cache.store, entry)
  return paths and { entry = entry, paths = paths }, not paths and "it has dropped a file of the entry" or nil
end

---Data of the wrong shape makes pkgrun's own code fail, and is damage like any other.
---@param problem pkgrun.Failure
---@param activity "reads"|"writes"
---@return pkgrun.CacheReport
local function report_of(problem, activity)
  local is_damage = problem.is_internal or problem.message == DAMAGED
  return { trouble = problem.is_internal and DAMAGED or problem.message, stop = not is_damage and activity or nil }
end

---Changes nothing outside the step's temporary directory.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.CacheReport
---@return pkgrun.CacheHit?
function M.look_up(run, step)
  local ok, hit, miss = failure.try(find, run, step)
  if not ok then
    return report_of(hit, "reads")
  elseif miss then
    log.info("not in the cache: %s", text.printable(miss))
  end
  return { miss = miss }, hit
end

---@param store pkgrun.Store
---@param values table<string, string> by their names
local function write_all(store, values)
  local room = scratch.directory "cache"
  store.put(tables.map(tables.keys(values), function(name)
    local object = { name = name, path = path.join(room, path.basename(name)), size = #values[name] }
    file.write(object.path, values[name])
    return object
  end))
end

---Files go first, so that no index leads to what is not there. Of two machines that write an index at once, one is
---left out of it, and is found again once it has run another time.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param entry pkgrun.CacheEntry
local function upload(run, step, entry)
  local store, objects = run.cache.store, {}
  for _, same in ipairs(tables.group(tables.filter(entry.files, function(cached)
    return cached.sha256
  end), function(cached)
    return cached.sha256
  end)) do
    objects[#objects + 1] = { name = "cas/" .. same[1].sha256, path = same[1].name, size = same[1].size }
  end
  store.put(objects)
  local portable = run.state:portable(entry)
  local bytes, code_key, name_key = codec.encode(portable), keys.of_code(run, step), keys.of_name(run, step)
  local listed = { digest = content.sha256_text(bytes), questions = keys.of_questions(portable.record.facts) }
  write_all(store, { ["cas/" .. listed.digest] = bytes })
  local examples = { listed }
  failure.try(function() -- a damaged index is replaced
    for _, other in ipairs((read_all(store, { "ac/" .. code_key })[1] or { entries = {} }).entries) do
      if other.questions ~= listed.questions and #examples < MOST_EXAMPLES then
        examples[#examples + 1] = other
      end
    end
  end)
  local indexes = {}
  for key, list in pairs { [entry.key] = { listed }, [name_key] = { listed }, [code_key] = examples } do
    indexes["ac/" .. key] = codec.encode { key = key, entries = list }
  end
  write_all(store, indexes)
end

---@param recorder pkgrun.StepRecorder
---@param record pkgrun.Record just saved
---@return pkgrun.CacheReport
function M.offer(recorder, record)
  local ok, problem = failure.try(function()
    local entry, obstacle = entries.of_run(recorder, record)
    if entry then
      upload(recorder.run, recorder.step, entry)
    else
      log.info("not put into the cache: %s", text.printable(obstacle --[[@as string]]))
    end
  end)
  return ok and {} or { trouble = problem.message, stop = "writes" }
end

return M
