-- The shelf for single files: where pkgrun's own wait while they are in the way of another variant.
--
-- The ledger hears of each move before it is made, and the file's old entry goes only afterwards.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"

local M = {}

local OWNER_WRITE = tonumber("200", 8)

---@param name string
---@param found string its state
---@return string # its name on the shelf
function M.label(name, found)
  return content.sha256_text(name .. "\0" .. found):sub(1, 32)
end

---@param ledger pkgrun.Ledger
---@param label string
---@return string
function M.path(ledger, label)
  return ledger.state.dir .. "/aside/" .. label
end

---An install may have left a directory read-only.
---@param directory string
---@return table? # restores its mode when it is closed
local function unlock(directory)
  local mode = file.stat(directory).mode
  if mode & OWNER_WRITE == 0 then
    file.chmod(directory, mode | OWNER_WRITE)
    return setmetatable({}, {
      __close = function()
        file.chmod(directory, mode)
      end,
    })
  end
end

---@param from string
---@param to string
local function move(from, to)
  file.mkdir(path.dirname(to))
  local _ <close> = unlock(path.dirname(from))
  local _ <close> = unlock(path.dirname(to))
  if file.rename(from, to) then
    return
  elseif file.readlink(from) then
    file.remove(to)
    file.symlink(file.readlink(from), to)
  else
    content.save(content.of_file(from), to, file.stat(from).mode)
  end
  file.remove(from)
end

---@param ledger pkgrun.Ledger
---@param keys string[] of files that are pkgrun's
---@param borrowed? boolean
function M.put(ledger, keys, borrowed)
  local shelved, gone = {}, {}
  for _, key in ipairs(keys) do
    local entry = ledger.files[key]
    shelved[M.label(entry.name or key, entry.state)] = tables.merge(entry, { key = key, borrowed = borrowed })
    gone[key] = false
  end
  ledger:write { shelved = shelved }
  for label, entry in pairs(shelved) do
    move(entry.key, M.path(ledger, label))
  end
  ledger:write { files = gone }
end

---Call it only where nothing, or nothing of the user's, is in the way.
---@param ledger pkgrun.Ledger
---@param labels string[]
function M.take(ledger, labels)
  local files, gone, places = {}, {}, {}
  for _, label in ipairs(labels) do
    local entry = tables.copy(ledger.shelved[label])
    files[entry.key], gone[label], places[label] = entry, false, entry.key
    entry.key, entry.borrowed = nil, nil
  end
  ledger:write { files = files }
  for label, key in pairs(places) do
    move(M.path(ledger, label), key)
  end
  ledger:write { shelved = gone }
end

---@param ledger pkgrun.Ledger
---@param labels string[]
function M.drop(ledger, labels)
  local gone = {}
  for _, label in ipairs(labels) do
    file.remove(M.path(ledger, label))
    gone[label] = false
  end
  ledger:write { shelved = gone }
end

---@param ledger pkgrun.Ledger
---@param id string
---@return string[] # the labels of a step's files
function M.labels_of(ledger, id)
  local labels = {}
  for label, entry in pairs(ledger.shelved) do
    if entry.step == id then
      labels[#labels + 1] = label
    end
  end
  return labels
end

---@param ledger pkgrun.Ledger
---@param label string
---@return boolean
local function can_return(ledger, label)
  local entry = ledger.shelved[label]
  local above = path.dirname(entry.key)
  while not file.lstat(above) do
    above = path.dirname(above)
  end
  return entry.borrowed == true and not file.lstat(entry.key) and file.lstat(M.path(ledger, label)) ~= nil
    and file.lstat(above).kind == "directory" -- the step may have put a file or a link where a directory was
end

---Puts back some of what is out of the way of a step, while it runs.
---@param ledger pkgrun.Ledger
---@param labels string[]
function M.reveal(ledger, labels)
  M.take(ledger, tables.filter(labels, function(label)
    return can_return(ledger, label)
  end))
end

---Puts back what was out of the way of a step that has ended, unless the step has made it again.
---@param ledger pkgrun.Ledger
---@param id string
---@param is_wanted? fun(entry: pkgrun.ShelvedEntry): any by default all are; the others stay for their variant
function M.give_back(ledger, id, is_wanted)
  local returning, staying = {}, {}
  for _, label in ipairs(M.labels_of(ledger, id)) do
    local entry = ledger.shelved[label]
    if can_return(ledger, label) and (not is_wanted or is_wanted(entry)) then
      returning[#returning + 1] = label
    elseif entry.borrowed then
      staying[label] = tables.merge(entry, { borrowed = false })
    end
  end
  M.take(ledger, returning)
  ledger:write { shelved = staying }
end

return M
