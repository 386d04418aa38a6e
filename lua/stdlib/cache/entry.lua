-- What is shared of one run of a step: its record, and the files that it made.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local glob = require "pkgrun.sys.glob"
local keys = require "pkgrun.cache.keys"
local moved_checkout = require "pkgrun.rerun.moved_checkout"
local outputs = require "pkgrun.state.outputs"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.CachedFile
---@field name string
---@field sha256? string of a regular file
---@field size? integer
---@field mode? integer
---@field link? string the text of a symlink; with neither this nor a digest, it is a directory
---@field role? pkgrun.FileRole
---@field is_written? boolean by the library, and not by a command

---@class pkgrun.CacheEntry
---@field key string
---@field machine string
---@field record pkgrun.Record
---@field files pkgrun.CachedFile[]

local PERMISSIONS = tonumber("777", 8)

---@param name string
---@return boolean # whether it lies in the base directory, and in no place that git or pkgrun keeps for itself
local function is_in_checkout(name)
  local parts = "/" .. name .. "/"
  return not (name:find "^%.pkgrun/" or parts:find "/%.?%.?/" or parts:lower():find "/%.git/" or name:find "%z")
end

---@param name string
---@return pkgrun.CachedFile? # nil for a device or a pipe
local function describe(name)
  local info = assert(file.lstat(name))
  if info.kind == "file" then
    return { name = name, size = info.size, mode = info.mode & PERMISSIONS }
  end
  return info.kind ~= "other" and { name = name, link = file.readlink(name) } or nil
end

---@param name string
---@param names string[]
---@return string[] names with the path, and all that is below it
local function add_tree(name, names)
  names[#names + 1] = name
  if file.lstat(name).kind == "directory" then
    for _, child in ipairs(glob.children(name)) do
      add_tree(child.path, names)
    end
  end
  return names
end

---@param files pkgrun.CachedFile[]
---@param made pkgrun.Outputs
local function add_digests(files, made)
  local known, unknown = {}, {}
  for name, found in outputs.each(made) do
    known[name] = found:match "^[fx](%x+)$"
  end
  for _, cached in ipairs(files) do
    cached.sha256 = cached.size and known[cached.name]
    if cached.size and not cached.sha256 then
      unknown[#unknown + 1] = cached
    end
  end
  for i, digest in ipairs(content.sha256(tables.map(tables.pluck(unknown, "name"), content.of_file))) do
    unknown[i].sha256 = digest
  end
end

---@param recorder pkgrun.StepRecorder
---@param record pkgrun.Record
---@return pkgrun.CachedFile[]? files
---@return string? obstacle
local function list_files(recorder, record)
  local state, files = recorder.run.state, {}
  local claimed = recorder.outputs.ask("claimed", record.outputs.paths) ---@type table<string, pkgrun.LedgerEntry>
  for name, entry in tables.sorted(claimed) do
    if not entry.owned or entry.role == "debug" or entry.cumulative and not entry.built then
      return nil, ("it builds on %s, or that file was there before"):format(name)
    elseif not is_in_checkout(name) then
      return nil, ("its output %s is not an ordinary file of the checkout"):format(name)
    end
    files[#files + 1] = tables.merge(describe(name), { role = entry.role, is_written = not entry.built })
  end
  local names = tables.keys(recorder.directories)
  if record.kept then
    add_tree(state:name(state:directory("out", recorder.step.id)), names)
  end
  for _, name in ipairs(names) do
    files[#files + 1] = file.lstat(name) and describe(name)
  end
  add_digests(files, record.outputs)
  return files
end

---@param recorder pkgrun.StepRecorder
---@param record pkgrun.Record
---@param files pkgrun.CachedFile[]
---@return pkgrun.Fact[] # bound to this checkout's path if that may have got into what the step made
local function with_binding(recorder, record, files)
  local state = recorder.run.state
  return tables.map(record.facts, function(fact)
    if fact.kind ~= "place" then
      return fact
    end
    local is_bound = fact.is_rooted or moved_checkout.holds_place(state, tables.pluck(files, "name"))
    return tables.merge(fact, { bound_to = is_bound and keys.of_place(state) or nil })
  end)
end

---@param recorder pkgrun.StepRecorder
---@param record pkgrun.Record just saved
---@return pkgrun.CacheEntry?
---@return string? # why the step cannot be shared
function M.of_run(recorder, record)
  if recorder.unshareable or record.is_blind then
    return nil, recorder.unshareable or "its command has no outputs; outputs = {} says that it needs none"
  end
  for _, fact in ipairs(record.facts) do
    if fact.kind == "never" or table.concat(fact.states or {}):find "!" then
      return nil, fact.reason or "a file changed while it ran"
    end
  end
  local files, obstacle = list_files(recorder, record)
  if not files then
    return nil, obstacle
  end
  local run, step = recorder.run, recorder.step
  local shared = { facts = with_binding(recorder, record, files), outputs = record.outputs, result = record.result }
  local entry = { machine = keys.machine(), record = shared, files = files }
  entry.key = keys.of_facts(run, step, shared.facts, keys.own_names(entry, run.ledger, step.id))
  return entry
end

---@param cached pkgrun.CachedFile
---@return boolean
local function is_well_formed(cached)
  return type(cached.name) == "string" and (cached.role == nil or cached.role == "product")
    and (cached.link == nil or type(cached.link) == "string" and not cached.sha256)
    and (cached.sha256 == nil or cached.sha256:find("^" .. ("%x"):rep(64) .. "$") ~= nil
      and math.type(cached.size) == "integer" and cached.mode == cached.mode & PERMISSIONS)
end

---Whether each file lies where the step itself could have put it.
---@param entry pkgrun.CacheEntry
---@param state pkgrun.State
---@param step pkgrun.Step
---@return boolean
function M.is_confined(entry, state, step)
  local out, leaves = state:name(state:directory("out", step.id)), {}
  for _, cached in ipairs(entry.files) do
    if not is_well_formed(cached) or leaves[cached.name] then
      return false
    end
    leaves[cached.name] = cached.link or cached.sha256
  end
  local declared = step.outputs and tables.map(step.outputs --[=[@as string[]]=], function(given)
    return given:find "^!" and given or state:name(given)
  end)
  for _, cached in ipairs(entry.files) do
    local name, is_function = cached.name, type(step.run) == "function"
    local is_kept = is_function and text.starts(name .. "/", out .. "/") and not (name .. "/"):find "/%.%./"
    local is_declared = declared and pattern.matches(declared, name)
    local is_by_library = is_function and (cached.is_written or not leaves[name])
    if not (is_kept or is_in_checkout(name) and not path.is_within(name, state.root) and (is_declared or is_by_library))
      or name == out and leaves[name] then
      return false
    end
    for slash in name:gmatch "()/" do
      if leaves[name:sub(1, slash - 1)] then
        return false
      end
    end
  end
  return true
end

return M
