-- Removes the files that are pkgrun's, whatever options they were made under, and nothing else.
local display = require "pkgrun.report.display"
local expiry = require "pkgrun.ledger.expiry"
local file = require "pkgrun.native.file"
local generated = require "pkgrun.frontend.generated"
local glob = require "pkgrun.sys.glob"
local ledgers = require "pkgrun.ledger.ledger"
local log = require "pkgrun.log"
local out_dir = require "pkgrun.ledger.out_dir"
local path = require "pkgrun.path"
local removal = require "pkgrun.sys.removal"
local requests = require "pkgrun.ledger.requests"
local summary = require "pkgrun.report.summary"
local tables = require "pkgrun.base.tables"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"

local M = {}

---@param name string
---@param why string
local function warn_of_keeping(name, why)
  log.warn("keeping %s, which %s", text.printable(summary.shown(name)), why)
end

---@param ledger pkgrun.Ledger
---@param keys string[]
---@return string[] # those that may go
local function removable(ledger, keys)
  local ours = ledger:ours(keys)
  return tables.filter(keys, function(key)
    local entry, info = ledger.files[key], file.lstat(key)
    local name = entry.name or key
    if not info then
      return false
    elseif not entry.owned and entry.role == "debug" then
      warn_of_keeping(name, "may be the only copy")
    elseif not entry.owned or info.kind == "directory" then
      return false
    elseif removal.linked_outside(path.dirname(name)) then
      warn_of_keeping(name, "a symlink puts outside the base directory")
    elseif not ours[key] then
      warn_of_keeping(name, "has changed since it was made")
    elseif entry.doubtful then
      warn_of_keeping(name, "was written just as pkgrun was killed, and may be yours")
    else
      return true
    end
  end)
end

---Only what cannot be made again stays, and the ledger if it knows of that or of a file in doubt.
---@param ledger pkgrun.Ledger
local function forget_all(ledger)
  local state = ledger.state
  local directory = ledger:keys({ state.dir })[1]
  for key, entry in tables.sorted(ledger.files) do
    if state:is_step_file(key) and file.lstat(key) then
      expiry.forget(ledger, entry.step)
    end
  end
  local spared = tables.filter(tables.keys(ledger.files), function(key)
    return (state:is_step_file(key) or ledger.files[key].doubtful) and file.lstat(key)
  end)
  if spared[1] then
    spared[#spared + 1] = directory .. "/" .. path.basename(ledger.path)
  end
  tables.append(spared, { directory .. "/lock", directory .. "/" .. out_dir.RESCUED })
  for _, child in ipairs(glob.children(directory)) do
    out_dir.remove_except(child.path, spared)
  end
end

---@param state pkgrun.State
---@param name string
local function announce(state, name)
  if not state.writable or terminal.verbosity >= 2 then
    display.result("dim", "remove", summary.shown(name))
  end
end

---What backends wrote beside the sources would pass for the user's once the note of it is gone, and be shipped.
---@param state pkgrun.State
---@param ids? string[]
---@return integer count
local function remove_generated(state, ids)
  local count = 0
  for _, id in ipairs(ids or tables.pluck(file.find(state.dir .. "/builds", "*", true), "name")) do
    for _, made in ipairs(generated.all(state:directory("builds", id))) do
      for name, entry in tables.sorted(made.files) do
        if entry.is_certain and not removal.linked_outside(path.dirname(name)) then
          announce(state, name)
          count = count + 1
          if state.writable then
            made:discard(name)
          end
        end
      end
    end
  end
  return count
end

---Only single files are removed: a directory goes when that leaves it empty.
---@param state pkgrun.State open
---@param chosen? pkgrun.Step[] nil for all, those that the recipe no longer has included
function M.run(state, chosen)
  local ledger, ids = requests.open(state), chosen and tables.pluck(chosen, "id")
  local is_chosen = ids and tables.set(ids)
  local keys = tables.filter(tables.keys(ledger.files), function(key)
    return not is_chosen or is_chosen[ledger.files[key].step]
  end)
  local going, gone = removable(ledger, keys), {}
  for _, key in ipairs(going) do
    announce(state, ledger.files[key].name or key)
    if state.writable then
      file.remove(key)
      ledgers.prune(key, {})
      gone[key] = false
    end
  end
  ledger:write { files = gone }
  local count = #going + remove_generated(state, ids)
  if state.writable and not ids then
    forget_all(ledger)
  elseif state.writable and ids then
    for _, id in ipairs(ids) do
      expiry.forget(ledger, id)
    end
  end
  log.info("%s %s", state.writable and "removed" or "would remove", text.count(count, "file"))
end

return M
