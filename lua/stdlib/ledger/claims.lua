-- How files come to be pkgrun's: a step's intents go into the ledger before it writes, and become entries when it ends.
local file = require "pkgrun.native.file"
local glob = require "pkgrun.sys.glob"
local ledgers = require "pkgrun.ledger.ledger"
local pattern = require "pkgrun.sys.pattern"
local progress = require "pkgrun.output.progress"
local secrets = require "pkgrun.output.secrets"
local stamp = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.RunningStep
---@field id string
---@field variant string
---@field basis string
---@field since integer when its run began
---@field heartbeat string the inode of that run's heartbeat
---@field outputs? string[] the patterns for what its commands write

---@class pkgrun.Intent
---@field name string
---@field role? pkgrun.FileRole
---@field source? string the file that it is moved or split from
---@field cumulative? boolean
---@field was_there? boolean the step has seen a file there, which a command may have taken away since
---@field anew? boolean the recipe gives up whatever is there

---What is known of how a step ended.
---@class pkgrun.Testimony
---@field states? table<string, string> of the files that have been hashed already
---@field declared? string[] what its `outputs` match
---@field replaced? table<string, true> those of them that are another file than before, not the same one rewritten
---@field ran_command? boolean
---@field lost_input? boolean a command took an input away, so its outputs may be all that is left of that
---@field certain? number after a kill: see `heartbeat.ending`
---@field possible? number

local ARCHIVE_ENDINGS = {
  "%.whl$", "%.zip$", "%.tar$", "%.tar%.%w+$", "%.t[gbx]z2?$", "%.deb$", "%.rpm$", "%.conda$", "%.7z$",
}

---@param name string
---@return boolean
function M.is_archive(name)
  for _, ending in ipairs(ARCHIVE_ENDINGS) do
    if name:find(ending) then
      return true
    end
  end
  return false
end

---@param running { id: string, variant?: string, basis?: string }
---@param key string
---@param name string
---@return pkgrun.LedgerEntry
function M.new_entry(running, key, name)
  local entry = { step = running.id, owned = true, variant = running.variant, basis = running.basis }
  if name ~= key then
    entry.name = name
  end
  if M.is_archive(name) or text.ends(name, ".debug") then
    entry.role = "product"
  end
  return entry
end

---A directory that is older than the run was moved to where it is, and so was such a file that has no other name.
---@param key string
---@param running pkgrun.RunningStep
---@return boolean
local function was_moved(key, running)
  local born, links = file.birth(key)
  return born ~= nil and born < running.since and (links == 1 or file.lstat(key).kind == "directory")
end

---Whether it is a declared output that was absent, or pkgrun's, when the step began. Commands may have changed it.
---@param ledger pkgrun.Ledger
---@param running pkgrun.RunningStep
---@param key string
---@return boolean
local function is_being_built(ledger, running, key)
  local entry = ledger.files[key]
  if not running.outputs or not pattern.matches(running.outputs, key) then
    return false
  end
  return entry and entry.owned or not entry and not was_moved(key, running)
end

---Whether a file that a step is about to move or strip can be made again.
---@param ledger pkgrun.Ledger
---@param running pkgrun.RunningStep
---@param key string
---@return boolean
local function is_replaceable(ledger, running, key)
  local intent, entry = ledger.intents[key], ledger.files[key]
  if intent then
    return intent.owned
  elseif entry then
    return not entry.doubtful and (is_being_built(ledger, running, key) or ledger:ours { key }[key] == true)
  end
  local born, info = file.birth(key), file.lstat(key)
  if born or not info then
    return not born or born >= running.since
  end
  return ledger.state:is_step_file(key) or stamp.parse(info.stamp).modified >= running.since
end

---A file that is moved, and debug data that is split off, are as precious as where they come from.
---@param ledger pkgrun.Ledger
---@param running pkgrun.RunningStep
---@param entry pkgrun.LedgerEntry
---@param source_name string
local function inherit(ledger, running, entry, source_name)
  local source = ledger:keys({ source_name })[1]
  local intent = ledger.intents[source]
  local is_known = intent or ledger.files[source] or ledger.state:is_step_file(source)
    or is_being_built(ledger, running, source)
  -- A library that pkgrun does not know of outlasts --clean, and so must its debug data.
  if not is_replaceable(ledger, running, source) or entry.role == "debug" and not is_known then
    entry.owned = false
  elseif entry.role == "debug" and (ledger.state:is_step_file(source) or intent and not intent.cumulative) then
    entry.role = "product" -- the next run starts from a new copy
  end
end

---@param ledger pkgrun.Ledger
---@param running pkgrun.RunningStep
---@param key string
---@param intent pkgrun.Intent
---@param is_ours boolean|nil
---@return pkgrun.LedgerEntry
local function entry_for(ledger, running, key, intent, is_ours)
  local entry, old, earlier = M.new_entry(running, key, intent.name), ledger.files[key], ledger.intents[key]
  entry.cumulative = intent.cumulative
  if earlier then
    entry = tables.copy(earlier)
  elseif intent.anew or ledger.state:is_step_file(key) and not old then
    entry.owned = true
  elseif not file.lstat(key) then
    entry.owned = not intent.was_there or old ~= nil and old.owned
  elseif is_being_built(ledger, running, key) then
    entry.built = intent.cumulative and (not old or old.built)
  else
    entry.owned = is_ours == true and not (old.doubtful and intent.cumulative)
  end
  entry.role = intent.role or entry.role
  if intent.source then
    inherit(ledger, running, entry, intent.source)
  end
  return entry
end

---Call it before the library gives the files their names.
---@param ledger pkgrun.Ledger
---@param running pkgrun.RunningStep
---@param intents pkgrun.Intent[]
---@param vacated table<string, true> where this run has removed a file of the user's
function M.intend(ledger, running, intents, vacated)
  local keys = ledger:keys(tables.pluck(intents, "name"))
  local ours, patch = ledger:ours(keys), { intents = {}, files = {} }
  for i, key in ipairs(keys) do
    local entry, old = entry_for(ledger, running, key, intents[i], ours[key]), ledger.files[key]
    entry.owned = entry.owned and not vacated[key]
    local goes_with_its_directory = ledger.state:is_step_file(key) and entry.owned and entry.role ~= "debug"
    if not goes_with_its_directory and secrets.mask(key) == key then
      patch.intents[key] = entry
    end
    if old and old.owned and not entry.owned then
      patch.files[key] = tables.merge(old, { owned = false })
    end
  end
  ledger:write(patch)
end

---The user's files at or below paths that a step is about to remove.
---@param ledger pkgrun.Ledger
---@param paths string[]
---@return string[] keys
function M.foreign_below(ledger, paths)
  local names = {}
  for _, name in ipairs(paths) do
    local info = file.lstat(name)
    if info then
      tables.append(names, info.kind == "directory" and glob.paths({ "**" }, { from = name }) or { name })
    end
  end
  local keys = ledger:keys(names)
  local ours = ledger:ours(keys)
  return tables.filter(keys, function(key)
    local intent = ledger.intents[key]
    return not (ours[key] or intent and intent.owned)
  end)
end

---Notes which of the files that the declared outputs match are the user's, since commands tell nobody what they write.
---@param ledger pkgrun.Ledger
---@param running pkgrun.RunningStep
---@param declared string[]
function M.begin(ledger, running, declared)
  local keys, files = ledger:keys(declared), {}
  local ours = ledger:ours(keys)
  for _, key in ipairs(ledger:files_of(running.id)) do
    if not file.lstat(key) then
      files[key] = false
    end
  end
  for _, key in ipairs(keys) do
    local old = ledger.files[key]
    if not ours[key] and (not old or old.owned or old.step ~= running.id) and secrets.mask(key) == key then
      files[key] = { step = running.id, owned = false }
    end
  end
  ledger:write { files = files, running = { [running.id] = running } }
end

---A pattern leads through a symlink to a directory. If a command made the link, that is the output, and what lies
---behind it is not.
---@param names string[]
---@param running pkgrun.RunningStep
---@return string[]
local function stop_at_new_links(names, running)
  local stops = {} ---@type table<string, string|false>
  local function stop_of(directory)
    if directory and stops[directory] == nil then
      local info = file.lstat(directory)
      local is_new = info and info.kind == "link" and stamp.parse(info.stamp).changed >= running.since
      stops[directory] = stop_of(directory:match "^(.+)/") or is_new and directory or false
    end
    return directory and stops[directory]
  end
  return tables.unique(tables.map(names, function(name)
    return stop_of(name:match "^(.+)/") or name
  end))
end

---@param ledger pkgrun.Ledger
---@param running pkgrun.RunningStep
---@param testimony pkgrun.Testimony
---@return table<string, pkgrun.LedgerEntry> # what its commands may have written
local function built_entries(ledger, running, testimony)
  local names, entries = stop_at_new_links(testimony.declared or {}, running), {}
  for i, key in ipairs(ledger:keys(names)) do
    local old = ledger.files[key]
    if not ledger.intents[key] and secrets.mask(key) == key then
      local is_new = not old or (testimony.replaced or {})[names[i]]
      entries[key] = tables.merge(M.new_entry(running, key, names[i]), { built = true })
      entries[key].owned = (not old or old.owned) and not (testimony.lost_input or is_new and was_moved(key, running))
    end
  end
  return entries
end

---@param ledger pkgrun.Ledger
---@param running pkgrun.RunningStep
---@return table<string, pkgrun.LedgerEntry> # what commands have moved into the step's own directories, of the user's
local function carried_entries(ledger, running)
  local entries, known = {}, {}
  for _, key in ipairs(ledger:files_of(running.id)) do
    for slash in (key .. "/"):gmatch "()/" do
      known[key:sub(1, slash - 1)] = true
    end
  end
  local function search(directory)
    for _, child in ipairs(glob.children(directory)) do
      if not known[child.path] and was_moved(child.path, running) then
        entries[child.path] = { step = running.id, owned = false }
      elseif child.kind == "directory" and not file.readlink(child.path) then
        search(child.path)
      end
    end
  end
  for _, directory in ipairs(ledger:keys(ledger.state:own_directories(running.id))) do
    search(directory)
  end
  return entries
end

---@param old pkgrun.LedgerEntry
---@param new pkgrun.LedgerEntry
---@return boolean
local function is_same_file(old, new)
  return old.state == new.state or old.link ~= nil and old.link == new.link
end

---@param entry pkgrun.LedgerEntry what it would be if the step wrote the file
---@param old pkgrun.LedgerEntry?
---@param changed integer when the file last did
---@param running pkgrun.RunningStep
---@param testimony pkgrun.Testimony
---@return pkgrun.LedgerEntry
local function weigh(entry, old, changed, running, testimony)
  local is_steps_doing = changed >= running.since and changed < (testimony.certain or math.huge)
  if old and is_same_file(old, entry) and (not is_steps_doing or entry.built and old.step ~= running.id) then
    return old
  elseif testimony.certain and not is_steps_doing then
    entry.doubtful = changed >= running.since and changed <= testimony.possible
    entry.owned = entry.owned and entry.doubtful == true
    entry.cumulative = entry.cumulative or not entry.doubtful -- what the user wrote there is no leftover
  end
  return entry
end

---Turns a step's intents into entries, however it has ended.
---@param ledger pkgrun.Ledger
---@param running pkgrun.RunningStep
---@param testimony pkgrun.Testimony
function M.commit(ledger, running, testimony)
  local entries = built_entries(ledger, running, testimony)
  local patch = { files = {}, intents = {}, running = { [running.id] = false } }
  for key, intent in pairs(ledger.intents) do
    if intent.step == running.id then
      entries[key], patch.intents[key] = tables.copy(intent), false
    end
  end
  local unknown = {}
  for key, entry in pairs(entries) do
    entry.state = (testimony.states or {})[entry.name or key]
    if not entry.state then
      unknown[#unknown + 1] = key
    end
  end
  for i, found in ipairs(ledger.state.cache:states(unknown, progress.start "hashing")) do
    entries[unknown[i]].state = found
  end
  for key, entry in pairs(entries) do
    local info, old = file.lstat(key), ledger.files[key]
    entry.link = ledgers.link_of(key, entry.state)
    local weighed = info and weigh(entry, old, stamp.parse(info.stamp).changed, running, testimony)
    if weighed ~= old then
      patch.files[key] = weighed or false
    end
  end
  if testimony.ran_command then
    patch.files = tables.merge(carried_entries(ledger, running), patch.files)
  end
  ledger:write(patch)
end

return M
