-- A step's own directories, and the shelf on which the contents that other variants left in `out` wait for their turn.
--
-- That directory has one path for all variants, since the path gets into commands and results. What is on the shelf
-- is named by a digest of its files, and is checked like any output before it comes back.
local file = require "pkgrun.native.file"
local glob = require "pkgrun.sys.glob"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local progress = require "pkgrun.output.progress"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

M.MOST_SHELVED = 8
M.RESCUED = "rescued"

---@param state pkgrun.State
---@param id string
---@return string[] # the out directory, and the files in it
function M.list(state, id)
  local out = state:name(state:directory("out", id))
  return tables.append({ out }, (glob.paths({ "**" }, { from = out })))
end

---The name under which the directory would be shelved.
---@param names string[] as `list` gives them
---@param files { paths: string[], states: string[] } which include those
---@return string
function M.label(names, files)
  local is_kept, states = tables.set(names), {}
  for i, name in ipairs(files.paths) do
    if is_kept[name] and files.states[i] ~= "-" then
      states[name] = files.states[i]
    end
  end
  return plain.digest(states)
end

---Removes a tree, but for some of the paths in it.
---@param name string
---@param spared string[]
function M.remove_except(name, spared)
  local below = tables.filter(spared, function(kept)
    return text.starts(kept .. "/", name .. "/")
  end)
  if #below == 0 then
    return file.remove(name)
  elseif not tables.contains(below, name) then
    for _, child in ipairs(glob.children(name)) do
      M.remove_except(child.path, below)
    end
  end
end

---@param state pkgrun.State
---@param id string
---@param key string
local function rescue(state, id, key)
  local number = 0
  local target
  repeat
    number = number + 1
    target = ("%s/%s/%s/%d/%s"):format(state.dir, M.RESCUED, id, number, path.basename(key))
  until not file.lstat(target)
  file.mkdir(path.dirname(target))
  file.rename(key, target)
  log.warn("a step had moved %s to where it would be lost; it is now %s", text.printable(path.basename(key)),
    text.printable(state:name(target)))
end

---Empties one of a step's own directories. Debug data that cannot be made again stays in it, and a file of the user's
---is moved to safety.
---@param state pkgrun.State
---@param id string
---@param directory string
---@param precious table<string, pkgrun.LedgerEntry> as `Ledger:precious_in` gives them
function M.clear(state, id, directory, precious)
  for key, entry in tables.sorted(precious) do
    if entry.role ~= "debug" and file.lstat(key) then
      rescue(state, id, key)
    end
  end
  local staying = tables.filter(tables.keys(precious), file.lstat)
  M.remove_except(staying[1] and state:name(file.realpath(directory) --[[@as string]]) or directory, staying)
end

---@param ledger pkgrun.Ledger
---@param id string
---@param kind "out"|"tmp"
function M.empty(ledger, id, kind)
  local directory = ledger.state:directory(kind, id)
  M.clear(ledger.state, id, directory, ledger:precious_in(id, directory))
end

---Removes what none of the newest records has a use for.
---@param state pkgrun.State
---@param id string
---@param wanted table<string, true> labels
local function thin_shelf(state, id, wanted)
  for _, entry in ipairs(file.find(state:directory("shelf", id), "*", true)) do
    if not wanted[entry.name] then
      file.remove(entry.path)
    end
  end
end

---@param state pkgrun.State
---@param id string
---@param is_replaced boolean whether this variant's record is about to be
---@return table<string, true>
local function wanted_labels(state, id, is_replaced)
  local labels = {}
  for record in state:records(id) do
    if record.kept and not (is_replaced and record.is_own) then
      labels[#labels + 1] = record.kept
    end
  end
  return tables.set(table.move(tables.unique(labels), 1, M.MOST_SHELVED + (is_replaced and 0 or 1), 1, {}))
end

---@param state pkgrun.State
---@param id string
function M.expire(state, id)
  thin_shelf(state, id, wanted_labels(state, id, false))
end

---Clears the out directory, or shelves it if a record has a use for it.
---@param ledger pkgrun.Ledger
---@param id string
---@param returning? string the label of what is coming back; without one, this variant's record is being replaced
function M.put_away(ledger, id, returning)
  local state = ledger.state
  local out, shelf = state:directory("out", id), state:directory("shelf", id)
  local wanted = tables.merge(wanted_labels(state, id, not returning), returning and { [returning] = true })
  thin_shelf(state, id, wanted)
  if next(wanted) and not next(ledger:precious_in(id, out)) then
    local names = M.list(state, id)
    local now = M.label(names, { paths = names, states = state.cache:states(names, progress.start "hashing") })
    if wanted[now] and not file.stat(shelf .. "/" .. now) then
      file.mkdir(shelf)
      file.rename(out, shelf .. "/" .. now)
    end
  end
  M.empty(ledger, id, "out")
end

---What it takes to put back what a record's run left in the out directory.
---@param ledger pkgrun.Ledger
---@param id string
---@param label? string
---@return pkgrun.Moves? # nil if that is not on the shelf, or something precious is in the way
function M.moves(ledger, id, label)
  local state = ledger.state
  local shelved = label and state:directory("shelf", id) .. "/" .. label
  if not (shelved and file.stat(shelved)) or next(ledger:precious_in(id, state:directory("out", id))) then
    return nil
  end
  local now, moves = M.list(state, id), {}
  for _, name in ipairs(now) do
    moves[name] = false
  end
  for _, match in ipairs(glob.find({ "**" }, { from = shelved, names_only = true })) do
    moves[now[1] .. "/" .. match.name] = match.path
  end
  moves[now[1]] = shelved
  return moves
end

---@param ledger pkgrun.Ledger
---@param id string
---@param label string
function M.bring_back(ledger, id, label)
  local out = ledger.state:directory("out", id)
  M.put_away(ledger, id, label)
  file.mkdir(path.dirname(out))
  file.rename(ledger.state:directory("shelf", id) .. "/" .. label, out)
end

return M
