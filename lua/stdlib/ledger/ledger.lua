-- The ledger: which files are pkgrun's. It knows nothing of freshness, and only the parent process writes to it.
--
-- A file is pkgrun's if it was absent when a step first wrote it, and is still as a step left it. Nothing else is
-- ever removed. A file is entered under a key, which is the same for every path that leads to it.
local file = require "pkgrun.native.file"
local journal = require "pkgrun.ledger.journal"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local progress = require "pkgrun.output.progress"
local removal = require "pkgrun.sys.removal"
local state = require "pkgrun.state.directory"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---A product collects across variants. Debug data that was split from a file in place also outlasts every rerun.
---@alias pkgrun.FileRole "product"|"debug"

---@class pkgrun.LedgerEntry
---@field step string the id of the step that wrote it last
---@field owned boolean false for good once it has been the user's
---@field state? string as the step left it
---@field link? string its text, if it is a symlink
---@field name? string the step's name for it, if that is not the key
---@field variant? string the id of the options that it was written under
---@field basis? string see `basis.lua`
---@field role? pkgrun.FileRole
---@field built? boolean by a command
---@field cumulative? boolean the step looked for it before it wrote it, so it may build on what it left there
---@field doubtful? boolean it changed just as pkgrun was killed, so it may be the user's

---@class pkgrun.ShelvedEntry: pkgrun.LedgerEntry
---@field key string
---@field borrowed? boolean it is out of the way only while its step runs

---@class pkgrun.StepEntry
---@field variant? string the id of the options under which it last ran or was fresh
---@field needed? boolean whether a step needed it then
---@field needs? table<string, string> the steps that it has needed, each with the variant under which it last did
---@field sources? string the names of its inputs
---@field generation? integer how often some of those have vanished

---@class pkgrun.Ledger
---@field state pkgrun.State
---@field path string
---@field files table<string, pkgrun.LedgerEntry>
---@field intents table<string, pkgrun.LedgerEntry> what running steps are about to write, or have written
---@field running table<string, pkgrun.RunningStep>
---@field shelved table<string, pkgrun.ShelvedEntry> by their names on the shelf
---@field steps table<string, pkgrun.StepEntry>
---@field directories table<string, true> those that a step asked for or found, which stay when they are empty
---@field package journal pkgrun.Journal
---@field package by_step table<string, table<string, true>> the keys of each step's files
local Ledger = {}
Ledger.__index = Ledger

local MAPS = { "files", "intents", "running", "shelved", "steps", "directories" }

---@param name string
---@param found string its state
---@return string? # the text of a symlink
function M.link_of(name, found)
  return found:sub(2, 2) == "@" and file.readlink(name) or nil
end

---@param names string[]
---@return string[] # with the symlinks on the way to each resolved
function Ledger:keys(names)
  local real = { [""] = self.state.base } ---@type table<string, string> each with a final slash
  local function resolve(directory)
    if not real[directory] then
      local found, parent, last = file.realpath(directory), directory:match "^(.-)([^/]+)/+$"
      real[directory] = found and found:gsub("/?$", "/", 1) or path.normalize(resolve(parent) .. last) .. "/"
    end
    return real[directory]
  end
  return tables.map(names, function(name)
    local directory, last = name:match "^(.*/)([^/]+)/*$"
    return directory and self.state:name(resolve(directory) .. last) or name
  end)
end

---@param id string
---@param is_chosen? fun(entry: pkgrun.LedgerEntry, key: string): any
---@return string[] # the keys of a step's files, sorted
function Ledger:files_of(id, is_chosen)
  local chosen = {}
  for key in pairs(self.by_step[id] or {}) do
    if not is_chosen or is_chosen(self.files[key], key) then
      chosen[key] = true
    end
  end
  return tables.keys(chosen)
end

---@param key string
---@param entry pkgrun.LedgerEntry|false|nil
function Ledger:index(key, entry)
  if self.files[key] and self.by_step[self.files[key].step] then
    self.by_step[self.files[key].step][key] = nil
  end
  if entry then
    self.by_step[entry.step] = self.by_step[entry.step] or {}
    self.by_step[entry.step][key] = true
  end
end

---@param patch pkgrun.Patch
function Ledger:write(patch)
  for name, changes in pairs(patch) do
    patch[name] = next(changes) and changes or nil
  end
  if next(patch) then
    for key, entry in pairs(patch.files or {}) do
      self:index(key, entry)
    end
    self.journal:append(patch)
  end
end

---@param id string
---@param changes pkgrun.StepEntry
function Ledger:update_step(id, changes)
  for key, value in pairs(changes) do
    if value ~= (self.steps[id] or {})[key] then
      return self:write { steps = { [id] = tables.merge(self.steps[id], changes) } }
    end
  end
end

---Those of the keys whose files are as a step left them. A symlink is judged by its text, not by what it leads to.
---@param keys string[]
---@return table<string, true>
function Ledger:intact(keys)
  local known, intact = {}, {}
  for _, key in ipairs(keys) do
    local entry = self.files[key]
    if entry and entry.state and entry.state ~= "d" then
      known[#known + 1] = key
    end
  end
  local real_keys = self:keys(known) -- a directory on the way may have become a symlink
  for i, found in ipairs(self.state.cache:states(known, progress.start "hashing")) do
    local key, entry = known[i], self.files[known[i]]
    if real_keys[i] == key and (found == entry.state or entry.link and entry.link == M.link_of(key, found)) then
      intact[key] = true
    end
  end
  return intact
end

---@param keys string[]
---@return table<string, true> # those that are pkgrun's now
function Ledger:ours(keys)
  return self:intact(tables.filter(keys, function(key)
    return self.files[key] and self.files[key].owned
  end))
end

---@param id string
---@param directory string
---@return table<string, pkgrun.LedgerEntry> # what must outlast the clearing of one of the step's own directories
function Ledger:precious_in(id, directory)
  local precious, prefix = {}, self.by_step[id] and self:keys({ directory })[1] .. "/"
  for key in pairs(self.by_step[id] or {}) do
    if text.starts(key, prefix --[[@as string]]) and file.lstat(key) then
      precious[key] = self.files[key]
    end
  end
  return precious
end

---Removes the directories above a name that are empty, inside the base directory.
---@param name string
---@param spared table<string, true>
function M.prune(name, spared)
  repeat
    name = path.dirname(name)
    local is_outside = path.is_absolute(name) or name:find "^%.%.?$" or name:find "^%.%./"
  until is_outside or spared[name] or removal.protected(name) or not file.rmdir(name)
end

---Forgets the files that are gone, and the steps that have left nothing, if that saves much. Call it between steps.
---@param declared table<string, any> the steps that the recipe has, by their ids
function Ledger:compact(declared)
  if not self.journal:is_bloated() then
    return
  end
  self.state:list_records()
  for _, map in ipairs { self.files, self.directories } do
    for key in pairs(map) do
      if not file.lstat(key) then
        self:index(key, nil)
        map[key] = nil
      end
    end
  end
  for id, entry in pairs(self.steps) do
    self.steps[id] = (declared[id] or self.state.saved[id] or next(self.by_step[id] or {})) and entry or nil
  end
  for _, entry in pairs(self.steps) do
    for need in pairs(entry.needs or {}) do
      entry.needs[need] = self.steps[need] and entry.needs[need]
    end
  end
  self.journal:rewrite()
end

---Checkouts may share a state directory outside them, but not their files. One that is new there may be a copy, or
---have moved, so it starts from the newest ledger of the others.
---@param kept pkgrun.State
---@return string? source
---@return string target
local function locate(kept)
  local name = text.starts(kept.root, kept.base) and "ledger" or "ledger@" .. plain.digest(kept.base):sub(1, 16)
  local target = kept.dir .. "/" .. name
  local source = file.stat(target) or state.newest_first(file.find(kept.dir, "ledger*"))[1]
  return source and source.path, target
end

---@param kept pkgrun.State open
---@return pkgrun.Ledger
function M.open(kept)
  local source, target = locate(kept)
  local opened = journal.open(MAPS, source, kept.writable and target or nil)
  local ledger = setmetatable(tables.copy(opened.maps), Ledger)
  ledger.state, ledger.path, ledger.journal, ledger.by_step = kept, target, opened, {}
  for key, entry in pairs(ledger.files) do
    ledger:index(key, entry)
  end
  return ledger
end

return M
