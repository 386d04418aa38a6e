-- Turns what a recorder has heard into the facts of a record, telling the step's own changes from those of others.
local build = require "pkgrun.native.build"
local facts = require "pkgrun.recipe.facts"
local state = require "pkgrun.recipe.state"
local survey = require "pkgrun.native.survey"
local tables = require "pkgrun.tables"
local toolchain = require "pkgrun.recipe.toolchain"

local M = {}

---@param stamp string|false?
---@return string?
local function without_ctime(stamp)
  return stamp and stamp:gsub("^([^:]*:[^:]*):[^:]*", "%1") or nil
end

---The state to record for each file that was read: as the step left it if it removed it, else as it found it.
---@param recorder pkgrun.StepRecorder
---@param names string[]
---@return string[]
local function settle_files(recorder, names)
  local states, doubted = {}, {}
  for i, stamp in ipairs(survey.stamps(names)) do
    local name, seen = names[i], recorder.seen[names[i]]
    states[i] = seen.state
    if next(recorder.gone) and state.find_above(recorder.gone, name) then
      doubted[name] = true
    elseif stamp ~= seen.stamp and seen.state ~= "d" then
      -- A new hard link changes ctime alone. Any other change may have been undone by the next run.
      doubted[name] = without_ctime(stamp) == without_ctime(seen.stamp) and seen.state or facts.UNSTEADY
    end
  end
  for i, name in ipairs(names) do
    if doubted[name] then
      local now = recorder.run.state.cache:states({ name })[1]
      states[i] = (doubted[name] == true or doubted[name] == now) and now or facts.UNSTEADY
    end
  end
  return states
end

---An answer that differs now only by the step's own doing is recorded as the step left it.
---@param recorder pkgrun.StepRecorder
---@param fact pkgrun.Fact
---@param touched table<string, true> the outputs, and the directories above them
local function settle_answer(recorder, fact, touched)
  local function is_foreign(path)
    local name = recorder.run.state:name(path)
    return not (touched[name] or state.find_above(recorder.gone, name))
  end
  local subject = fact.arguments[1]
  if not fact.names and (type(subject) ~= "string" or is_foreign(subject)) then
    return
  end
  local answered, answer = facts.ask(fact)
  local names = answered and fact.names and recorder.run.state:names_outside(recorder.step.name, answer)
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
  for _, name in ipairs(next(recorder.questions) and outputs.paths or {}) do
    while name and not touched[name] do
      touched[name], name = true, name:match "^(.+)/"
    end
  end
  for _, fact in tables.sorted(recorder.questions) do
    if next(touched) or next(recorder.gone) then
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
  local others = tables.without(tables.keys(recorder.seen), tables.append({}, inputs, outputs.paths))
  local files = { kind = "files", paths = others, states = settle_files(recorder, others) }
  return recorder.inputs and { present, files } or { files }
end

---In a copy of the project, an absolute path in a result or a question would still lead to the original.
---@param recorder pkgrun.StepRecorder
---@param result any
---@return pkgrun.Fact[]
local function place_facts(recorder, result)
  local base, root, recorded = recorder.run.state.base, recorder.run.state.root, { result = result }
  for _, fact in pairs(recorder.questions) do
    recorded[#recorded + 1] = fact.arguments
  end
  local is_tied = state.mentions(recorded, base) or state.mentions(recorded, root .. "/")
  return { is_tied and { kind = "place", base = base, root = root } or nil }
end

---Call it once the step has ended, and the recorder no longer listens. The cheapest checks come first.
---@param recorder pkgrun.StepRecorder
---@param outputs pkgrun.Outputs
---@param result any
---@return pkgrun.Fact[]
function M.facts(recorder, outputs, result)
  if recorder.unskippable then
    return { { kind = "never", reason = recorder.unskippable } }
  end
  return tables.append({
    { kind = "pkgrun", id = build.id },
    { kind = "recipe", parts = recorder.step.fingerprint.parts },
    { kind = "needs", direct = facts.direct_needs(recorder.step), digests = recorder.used },
    recorder.ran_command and { kind = "variables", digests = toolchain.digests } or nil,
  }, place_facts(recorder, result), question_facts(recorder, outputs), file_facts(recorder, outputs))
end

return M
