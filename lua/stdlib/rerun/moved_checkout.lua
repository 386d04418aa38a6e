-- Whether what a step made holds for a checkout that has moved, or for a copy of it.
--
-- It does not if the step worked with an absolute path in the checkout, or if such a path is in its outputs. The
-- first is noted while it runs. The second is looked for only after a move.
local claims = require "pkgrun.ledger.claims"
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local plain = require "pkgrun.base.plain"
local states = require "pkgrun.state.directory"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@param name string
---@param needle string
---@return boolean
local function file_holds(name, needle)
  local info = file.lstat(name)
  if info and info.kind == "link" then
    return file.readlink(name):find(needle, 1, true) ~= nil
  end
  return info ~= nil and info.kind == "file" and content.holds(info, needle)
end

---@param state pkgrun.State
---@param paths string[]
---@return boolean # whether any is spelt from the root, and lies in the checkout but not in a step's directory
function M.are_absolute(state, paths)
  for _, spelling in ipairs(paths) do
    if text.starts(spelling, state.base) and not text.starts(spelling, state.root) then
      return true
    end
  end
  return false
end

---Whether the checkout's path goes into an archive from the step itself: as text, or in a file of its own directories.
---@param state pkgrun.State
---@param id string
---@param members { content?: pkgrun.Content }[]
---@return boolean
function M.is_packed(state, id, members)
  local needle, own = state.base:sub(1, -2), tables.set(state:own_directories(id))
  for _, member in ipairs(members) do
    local bytes = member.content or {}
    if bytes.path and bytes.path:find(".pkgrun/", 1, true) and states.find_above(own, state:name(bytes.path)) then
      if content.holds(bytes, needle) then
        return true
      end
    elseif bytes.pieces then
      for _, piece in ipairs(bytes.pieces) do
        if type(piece) == "string" and piece:find(needle, 1, true) then
          return true
        end
      end
    end
  end
  return false
end

---@param recorder pkgrun.StepRecorder
---@param outputs pkgrun.Outputs
---@param result any
---@return pkgrun.Fact
function M.fact(recorder, outputs, result)
  local base, root, asked = recorder.run.state.base, recorder.run.state.root, {}
  for _, fact in pairs(recorder.questions) do
    tables.append(asked, plain.strings(fact.arguments))
  end
  -- A result, or a question about a step's directory, can be spelt anew for another checkout. These cannot.
  local is_rooted = recorder.is_tied or M.are_absolute(recorder.run.state, asked)
    or recorder.ran_command and tables.filter(outputs.paths, claims.is_archive)[1] ~= nil
  local recorded = { result = result, asked = asked }
  local is_tied = is_rooted or states.mentions(recorded, base) or states.mentions(recorded, root .. "/")
  return { kind = "place", base = base, root = root, is_rooted = is_rooted, is_tied = is_tied }
end

---@param state pkgrun.State
---@param names string[]
---@return boolean # whether any of the files holds the path of the checkout, or of its state directory
function M.holds_place(state, names)
  local is_apart = not text.starts(state.root, state.base)
  for _, name in ipairs(names) do
    if file_holds(name, state.base:sub(1, -2)) or is_apart and file_holds(name, state.root) then
      return true
    end
  end
  return false
end

---@param fact pkgrun.Fact
---@param state pkgrun.State
---@return string[] # the paths that no longer lead here
local function old_places(fact, state)
  local old = { fact.base ~= state.base and fact.base:sub(1, -2) or nil }
  if fact.root ~= state.root and not (old[1] and text.starts(fact.root, fact.base)) then
    old[#old + 1] = fact.root
  end
  return old
end

---@param fact pkgrun.Fact
---@param state pkgrun.State
---@param outputs pkgrun.Outputs
---@param view pkgrun.View
---@return string? reason
function M.check(fact, state, outputs, view)
  for _, old in ipairs(old_places(fact, state)) do
    if fact.is_tied then
      return "it last ran in another directory"
    end
    for _, name in ipairs(outputs.paths) do
      if file_holds(view:locate(name), old) then
        return ("it last ran in another directory, whose path is in %s"):format(name)
      end
    end
  end
end

---@param record pkgrun.Record
---@param state pkgrun.State
---@return boolean
function M.has_moved(record, state)
  for _, fact in ipairs(record.facts) do
    if fact.kind == "place" and old_places(fact, state)[1] then
      return true
    end
  end
  return false
end

---Notes the new place in a record that holds there, so that its outputs are searched only once.
---@param state pkgrun.State
---@param id string
---@param record pkgrun.Record
function M.follow(state, id, record)
  for _, fact in ipairs(record.facts) do
    if fact.kind == "place" and state.writable and old_places(fact, state)[1] then
      fact.base, fact.root = state.base, state.root
      state:save(id, record)
    end
  end
end

return M
