-- Turns what a recorder has heard into the facts of a record, telling the step's own changes from those of others.
local build = require "pkgrun.native.build"
local file_states = require "pkgrun.native.file_states"
local freshness = require "pkgrun.rerun.freshness"
local moved_checkout = require "pkgrun.rerun.moved_checkout"
local stamp = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local toolchain = require "pkgrun.sys.toolchain"

local M = {}

---A new hard link changes ctime alone.
---@param old string|false?
---@param new string|false
---@return boolean
local function is_only_linked(old, new)
  local a, b = old and stamp.parse(old), new and stamp.parse(new)
  return a and b and a.size == b.size and a.modified == b.modified and a.inode == b.inode or false
end

---The state to record for each file that was read: as the step left it if it removed it, else as it found it. A file
---that was written meanwhile gets none, since what the step saw may have been undone.
---@param recorder pkgrun.StepRecorder
---@param names string[]
---@return string[]
local function settle_files(recorder, names)
  local states, changed, only_linked = {}, {}, {}
  for i, name in ipairs(names) do
    local state, seen_stamp = recorder.seen:get(name)
    local stamp_now = file_states.stamp(name)
    states[i] = state
    if recorder:has_removed(name) or stamp_now ~= seen_stamp and state ~= "d" then
      changed[#changed + 1], only_linked[i] = i, is_only_linked(seen_stamp, stamp_now)
    end
  end
  for position, now in ipairs(recorder.run.state.cache:states(tables.map(changed, function(i)
    return names[i]
  end))) do
    local i = changed[position]
    if recorder:has_removed(names[i]) then
      states[i] = now
    elseif now ~= states[i] or not only_linked[i] then
      local seems_own_doing = recorder.ran_command and (now == states[i] or recorder.unsteady[names[i]])
      states[i] = seems_own_doing and freshness.REWRITTEN or freshness.UNSTEADY
    end
  end
  return states
end

---An answer that differs now only by the step's own doing is recorded as the step left it.
---@param recorder pkgrun.StepRecorder
---@param fact pkgrun.Fact
---@param touched table<string, true> what it wrote or removed, and the directories above
local function settle_answer(recorder, fact, touched)
  local function is_foreign(path)
    local name = recorder.run.state:name(path)
    return not (touched[name] or recorder:has_removed(name))
  end
  local subject = fact.arguments[1]
  if not fact.names and (type(subject) ~= "string" or is_foreign(subject)) then
    return
  end
  local answered, answer = freshness.ask(fact)
  local names = answered and fact.names and recorder.run.state:names_outside(recorder.step.id, answer)
  local differences = names and tables.append(tables.without(names, fact.names), tables.without(fact.names, names))
  if answered and #tables.filter(differences or {}, is_foreign) == 0 then
    recorder:set_answer(fact, answer)
  end
end

---@param recorder pkgrun.StepRecorder
---@param outputs pkgrun.Outputs
---@return pkgrun.Fact[]
local function question_facts(recorder, outputs)
  local list, touched = {}, {}
  if next(recorder.questions) then
    for _, name in ipairs(tables.append(tables.keys(recorder.gone), outputs.paths)) do
      while name and not touched[name] do
        touched[name], name = true, name:match "^(.+)/"
      end
    end
  end
  for _, fact in tables.sorted(recorder.questions) do
    if next(touched) then
      settle_answer(recorder, fact, touched)
    end
    list[#list + 1] = fact
  end
  return list
end

---A file that the step also wrote is left to its outputs.
---@param recorder pkgrun.StepRecorder
---@param outputs pkgrun.Outputs
---@return pkgrun.Fact[]
local function file_facts(recorder, outputs)
  local inputs = tables.without(recorder.inputs or {}, outputs.paths)
  local present = { kind = "inputs", paths = {}, states = {} }
  for i, found in ipairs(settle_files(recorder, inputs)) do
    if found ~= "-" then
      present.paths[#present.paths + 1], present.states[#present.states + 1] = inputs[i], found
    end
  end
  local others = tables.without(tables.keys(recorder.seen.files), tables.append({}, inputs, outputs.paths))
  local files = { kind = "files", paths = others, states = settle_files(recorder, others) }
  return recorder.inputs and { present, files } or { files }
end

---@param recorder pkgrun.StepRecorder
---@param outputs pkgrun.Outputs
---@return pkgrun.Fact[]
local function wheel_facts(recorder, outputs)
  local offered = tables.without(tables.keys(recorder.offered), outputs.paths)
  local unfit = tables.filter(offered, function(name)
    return recorder.offered[name] == "unfit"
  end)
  return { offered[1] and { kind = "wheel", offered = offered, unfit = unfit } }
end

---Call it once the step has ended, and the recorder no longer listens. The cheapest checks come first.
---@param recorder pkgrun.StepRecorder
---@param outputs pkgrun.Outputs
---@param result any
---@return pkgrun.Fact[]
function M.facts(recorder, outputs, result)
  local recipe = { kind = "recipe", parts = recorder.step.fingerprint.parts }
  if recorder.unskippable then
    return { recipe, { kind = "never", reason = recorder.unskippable } }
  end
  return tables.append({
    { kind = "pkgrun", id = build.id },
    recipe,
    { kind = "needs", direct = freshness.direct_needs(recorder.step), digests = recorder.used },
    recorder.ran_command and { kind = "variables", digests = toolchain.portable_digests(recorder.run.state) } or nil,
  }, { moved_checkout.fact(recorder, outputs, result) }, question_facts(recorder, outputs),
    file_facts(recorder, outputs), wheel_facts(recorder, outputs))
end

return M
