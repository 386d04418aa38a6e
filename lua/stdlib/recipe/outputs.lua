-- A step's outputs: which they are, how each came to be, and removing those that a rerun has replaced.
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local pattern = require "pkgrun.pattern"
local progress = require "pkgrun.progress"
local removal = require "pkgrun.removal"
local state = require "pkgrun.recipe.state"
local survey = require "pkgrun.native.survey"
local tables = require "pkgrun.tables"

local M = {}

-- Origins. pkgrun only ever removes the first two.
M.WRITTEN = "w" -- made through the library
M.BUILT = "b" -- made by a command, and declared
M.EDITED = "e" -- someone else's file, changed in place or moved
M.FOUND = "f" -- declared, but there already and left as it was
M.KEPT = "k" -- in the step's out directory

---@type pkgrun.Outputs
M.NONE = { paths = {}, states = {}, origins = "" }

---@class pkgrun.Ledger
---@field run pkgrun.Run
---@field step pkgrun.Step
---@field records pkgrun.Record[] from earlier runs
---@field previous? pkgrun.Record the one for these option values
---@field before table<string, string|false> the stamp of each file before the step could change it
---@field written table<string, true>
---@field carried table<string, true?> those of them that are someone else's files, moved
---@field started? string the stamp of the out directory when the step's function began
local Ledger = {}
Ledger.__index = Ledger

---@param outputs pkgrun.Outputs
---@return fun(): string?, string, string # each path, with its state and origin
function M.each(outputs)
  local i = 0
  return function()
    i = i + 1
    return outputs.paths[i], outputs.states[i], outputs.origins:sub(i, i)
  end
end

---@param origin string?
---@return boolean
function M.is_made(origin)
  return origin == M.WRITTEN or origin == M.BUILT
end

---Removes a file, and the directories that this leaves empty inside the base directory.
---@param name string
function M.remove(name)
  file.remove(name)
  repeat
    name = path.dirname(name)
    local is_outside = path.is_absolute(name) or name:find "^%.%.?$" or name:find "^%.%./"
  until is_outside or removal.protected(name) or not file.rmdir(name)
end

---Notes how files look before the step changes them.
---@param names string[]
function Ledger:expect(names)
  for i, stamp in ipairs(survey.stamps(names)) do
    if self.before[names[i]] == nil then
      self.before[names[i]] = stamp
    end
  end
end

---Whether a file that the step is about to move may be the only copy of someone's work.
---@param name string
---@param ran_command? boolean
---@return boolean
function Ledger:is_foreign(name, ran_command)
  local before = self.before[name]
  if self.carried[name] or not before then
    return self.carried[name] == true
  elseif self.written[name] then
    return true -- it was there before the step changed it
  end
  return not (ran_command and state.modified(before) >= state.modified(self.started))
end

---Makes the directories that the declared outputs go into.
function Ledger:prepare()
  local patterns = self.step.outputs --[[@as string[]? ]]
  if not patterns then
    return
  end
  for _, output in ipairs((pattern.partition(patterns))) do
    for _, expanded in ipairs(pattern.expand(output)) do
      if pattern.is_literal(expanded) then
        file.mkdir(path.dirname(pattern.unescape(expanded)))
      end
    end
  end
  self:expect((self.run.state:expand(patterns)))
end

---@param name string
---@param stamp string|false
---@param was_read boolean
---@param was_made boolean by an earlier run of the step
---@return string
function Ledger:origin(name, stamp, was_read, was_made)
  local before = self.before[name]
  if self.carried[name] then
    return M.EDITED
  elseif before and not was_made then
    if not self.written[name] then
      return before == stamp and M.FOUND or M.EDITED -- `sed -i` looks no different from a compiler
    elseif was_read or self.run.state.sources[name] or stamp and stamp:match "%d+$" == before:match "%d+$" then
      return M.EDITED
    end
  end
  return self.written[name] and M.WRITTEN or M.BUILT
end

---@return table<string, true>
function Ledger:made_before()
  local made = {}
  for _, record in ipairs(self.records) do
    for name, _, origin in M.each(record.outputs) do
      made[name] = made[name] or M.is_made(origin) or nil
    end
  end
  return made
end

---The outputs as they are now.
---@param read table<string, any> the files that the step has read
---@param kept string[] those in its out directory
---@return pkgrun.Outputs outputs
---@return string[] unmatched the declared patterns that match nothing
function Ledger:collect(read, kept)
  local declared, unmatched = {}, {}
  if self.step.outputs then
    declared, unmatched = self.run.state:expand(self.step.outputs --[[@as string[] ]])
  end
  local is_kept, made = tables.set(kept), self:made_before()
  local names = tables.keys(tables.merge(self.written, tables.set(declared), is_kept))
  local stamps, paths, states, origins = survey.stamps(names), {}, {}, {}
  for i, found in ipairs(self.run.state.cache:states(names, progress.start "hashing")) do
    local name = names[i]
    if found ~= "-" then
      paths[#paths + 1], states[#states + 1] = name, found
      origins[#origins + 1] = is_kept[name] and M.KEPT or self:origin(name, stamps[i], read[name] ~= nil, made[name])
    end
  end
  return { paths = paths, states = states, origins = table.concat(origins) }, unmatched
end

---What the previous run with these options made, and this one did not.
---@param outputs pkgrun.Outputs
---@return pkgrun.Outputs
function Ledger:left_over(outputs)
  local current, left, origins = tables.set(outputs.paths), { paths = {}, states = {} }, {}
  for name, found, origin in M.each(self.previous and self.previous.outputs or M.NONE) do
    if not current[name] and M.is_made(origin) then
      left.paths[#left.paths + 1], left.states[#left.states + 1], origins[#origins + 1] = name, found, origin
    end
  end
  left.origins = table.concat(origins)
  return left
end

---Spares a file that has changed since, that the step now reads, or that another variant or step has made.
---@param left pkgrun.Outputs
---@param read table<string, any>
function Ledger:remove_replaced(left, read)
  if #left.paths == 0 then
    return
  end
  local claimed, now = {}, {}
  for _, record in ipairs(self.records) do
    for name, found in M.each(record.outputs) do
      claimed[name .. "\0" .. found] = claimed[name .. "\0" .. found] or not record.is_own
    end
  end
  for i, found in ipairs(self.run.state.cache:states(left.paths, progress.start "hashing")) do
    now[left.paths[i]] = found
  end
  for name, found, origin in M.each(left) do
    local is_wanted = read[name] or claimed[name .. "\0" .. found] or self.run.made_by[name]
    if origin == M.WRITTEN and now[name] == found and found ~= "d" and not is_wanted then
      log.debug("removing %s, which this step no longer makes", name)
      M.remove(name)
    end
  end
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return pkgrun.Ledger
function M.ledger(run, step)
  local ledger = setmetatable({ run = run, step = step, records = {} }, Ledger)
  ledger.before, ledger.written, ledger.carried = {}, {}, {}
  for record in run.state:records(state.file_name(step.name)) do
    ledger.records[#ledger.records + 1] = record
    ledger.previous = record.is_own and record or ledger.previous
  end
  return ledger
end

return M
