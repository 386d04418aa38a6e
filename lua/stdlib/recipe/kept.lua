-- A step's out directory, and the shelf on which the contents that other variants left there wait for their turn.
--
-- The directory has one path for all variants, since that path gets into commands and results. What is on the shelf
-- is named by a digest of its files, and is checked like any output once it is back.
local file = require "pkgrun.native.file"
local glob = require "pkgrun.glob"
local path = require "pkgrun.path"
local plain = require "pkgrun.plain"
local progress = require "pkgrun.progress"
local state = require "pkgrun.recipe.state"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"

local M = {}

local MOST_SHELVED = 8

---@param run pkgrun.Run
---@param step pkgrun.Step
---@return string[] # the directory, and the files in it
function M.list(run, step)
  local out = run.state:name(run.state:directory("out", step.name))
  return tables.append({ out }, (glob.paths({ "**" }, { from = out })))
end

---The name under which the directory would be shelved.
---@param names string[] as `list` gives them
---@param files { paths: string[], states: string[] } which include those
---@return string
function M.label(names, files)
  local is_kept, states = tables.set(names), {}
  for i, name in ipairs(files.paths) do
    states[name] = is_kept[name] and files.states[i] ~= "-" and files.states[i] or nil
  end
  return plain.digest(states)
end

---Removes the directory, or shelves it if a record has a use for it. What none has a use for leaves the shelf.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param returning? string the label of what is coming back; without one, this variant's record is being replaced
function M.put_away(run, step, returning)
  local out, shelf = run.state:directory("out", step.name), run.state:directory("shelf", step.name)
  local labels = { returning }
  for record in run.state:records(state.file_name(step.name)) do
    labels[#labels + 1] = (returning or not record.is_own) and record.kept or nil
  end
  local wanted = tables.set(table.move(tables.unique(labels), 1, MOST_SHELVED + (returning and 1 or 0), 1, {}))
  for _, entry in ipairs(file.find(shelf, "*", true)) do
    if not wanted[entry.name] then
      file.remove(entry.path)
    end
  end
  if next(wanted) then
    local names = M.list(run, step)
    local now = M.label(names, { paths = names, states = run.state.cache:states(names, progress.start "hashing") })
    if wanted[now] and not file.stat(shelf .. "/" .. now) then
      file.mkdir(shelf)
      file.rename(out, shelf .. "/" .. now)
    end
  end
  file.remove(out)
end

---Puts back what the record's run left in the directory, if that is on the shelf. A dry run only notes where it is.
---@param run pkgrun.Run
---@param step pkgrun.Step
---@param record pkgrun.Record
function M.bring_back(run, step, record)
  local shelved = run.state:directory("shelf", step.name) .. "/" .. record.kept
  if run.settings.dry_run then
    run.shelved[step] = file.stat(shelved) and shelved
  elseif file.stat(shelved) then
    local out = run.state:directory("out", step.name)
    M.put_away(run, step, record.kept)
    file.mkdir(path.dirname(out))
    file.rename(shelved, out)
  end
end

---Where a dry run finds recorded files, since it brings nothing back.
---@param run pkgrun.Run
---@param names string[]
---@return string[]
function M.locate(run, names)
  for step, shelved in pairs(run.shelved) do
    local out = run.state:name(run.state:directory("out", step.name))
    names = tables.map(names, function(name)
      return text.starts(name .. "/", out .. "/") and shelved .. name:sub(#out + 1) or name
    end)
  end
  return names
end

---A dry run cannot match patterns in a directory that it has not brought back. Its step's digest stands for those.
---@param run pkgrun.Run
---@param names string[]
---@return string[]
function M.in_place(run, names)
  return next(run.shelved) and tables.filter(names, function(name)
    return not run.shelved[run:keeper_of(name) or false]
  end) or names
end

return M
