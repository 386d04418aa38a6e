-- Listens to the library while a step runs, and notes what the step reads, writes and asks.
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local file_states = require "pkgrun.native.file_states"
local freshness = require "pkgrun.rerun.freshness"
local leftovers = require "pkgrun.ledger.leftovers"
local log = require "pkgrun.log"
local mentions = require "pkgrun.rerun.mentions"
local moved_checkout = require "pkgrun.rerun.moved_checkout"
local plain = require "pkgrun.base.plain"
local program = require "pkgrun.sys.program"
local progress = require "pkgrun.output.progress"
local sightings = require "pkgrun.rerun.sightings"
local state = require "pkgrun.state.directory"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

---@class pkgrun.StepRecorder: pkgrun.Recorder
---@field run pkgrun.Run
---@field step pkgrun.Step
---@field outputs pkgrun.StepOutputs
---@field seen pkgrun.Sightings
---@field inputs? string[] those of them that `inputs` matched
---@field gone table<string, true> what the step has removed
---@field questions table<string, pkgrun.Fact>
---@field used table<string, string> the digests of the steps that it depends on
---@field compared table<pkgrun.Step, true> the steps whose outputs it has read
---@field unsteady table<string, true> the files that changed under its last run
---@field offered table<string, "fit"|"unfit"> what wildcards found for a wheel, of other steps' files and older ones
---@field copies table<string, string> the original of each file that it has copied
---@field directories table<string, true> those that it has asked for
---@field unshareable? string why another checkout cannot take its outputs for its effect
---@field is_tied? boolean to the place of the checkout
---@field ran_command? boolean
---@field unskippable? string why no record of this run can hold
local Recorder = {}
Recorder.__index = Recorder

local _, note_program = trace.probe("program", function(name)
  return "the program " .. name
end, program.find)

---Records a dependence on another step, which must be among the needs.
---@param other pkgrun.Step
---@return any result
function Recorder:use(other)
  if other == self.step then
    return nil
  elseif not self.run:is_needed(other.name, self.step) then
    failure.raise('step "%s" uses step "%s" without needing it: add "%s" to its needs', self.step.name, other.name,
      other.name)
  end
  local outcome = self.run.outcomes[other.name]
  self.used[other.name] = outcome.digest
  return outcome.result
end

---A path into another step's out directory is a use of that step, even if it was put together at the top level.
---@param words string[]
---@param cwd? string where relative paths in them start
function Recorder:notice_uses(words, cwd)
  for _, other in ipairs(mentions.steps(self.run, words, cwd)) do
    self:use(other)
  end
end

---A command may get such a path by other ways than its arguments, as through a script or a response file.
function Recorder:notice_captured_uses()
  for _, other in ipairs(mentions.steps(self.run, self.step.fingerprint.paths)) do
    if self.run:is_needed(other.name, self.step) then
      self:use(other)
    end
  end
end

---@param name string
---@return boolean
function Recorder:has_removed(name)
  return next(self.gone) ~= nil and state.find_above(self.gone, name) ~= nil
end

---@param paths string[]
---@return string[] # their names, without devices and what is in the step's own directories
function Recorder:names(paths)
  self.is_tied = self.is_tied or moved_checkout.are_absolute(self.run.state, paths)
  return tables.filter(self.run.state:names_outside(self.step.id, paths), function(name)
    return not (name:find "^/dev/[^/]+$" or name:find "^/dev/fd/")
  end)
end

---@param name string
---@return pkgrun.Step? # another step of this run, among whose outputs the file is
function Recorder:owner_of(name)
  local run = self.run
  local owner = run.made_by[name] or next(run.graph.owners) and state.find_above(run.graph.owners, name)
    or name:find(".pkgrun/", 1, true) and mentions.steps(run, { name })[1]
  return owner and owner ~= self.step and run.outcomes[owner.name] and owner or nil
end

---@param spelling string
---@return "made"|"pending"|nil
function Recorder:standing(spelling)
  local run, name = self.run, self.run.state:name(spelling)
  local entry = run.ledger.files[run.ledger:keys({ name })[1]]
  if run.made_by[name] or self.outputs.written[name] then
    return "made"
  end
  -- What this very step made for another variant stays as it is.
  local is_own_product = entry and entry.step == self.step.id and entry.variant ~= run.state.variant_id
  if entry and run.included[entry.step] and not is_own_product then
    return "pending"
  end
end

---A part of a split is among the outputs of every step that shares it.
---@param name string
---@return boolean
function Recorder:has_from_need(name)
  for other, outcome in pairs(self.run.outcomes) do
    if outcome.outputs and self.run:is_needed(other, self.step) and tables.contains(outcome.outputs.paths, name) then
      return true
    end
  end
  return false
end

---Nothing puts two such steps in order, so this one may get the file as an earlier run left it.
---@param names string[]
function Recorder:notice_races(names)
  for _, name in ipairs(names) do
    local owner = self:owner_of(name)
    if owner and not self.compared[owner] then
      self.compared[owner] = true
      local is_ordered = self.run:is_needed(owner.name, self.step) or self.run:is_needed(self.step.name, owner)
      if not is_ordered and not self:has_from_need(name) then
        log.warn('step "%s" reads %s, which step "%s" makes, and may get an old one: add "%s" to its needs',
          self.step.name, text.printable(name), owner.name, owner.name)
      end
    end
  end
end

---Files are hashed before they are read: an edit that lands in between then fails the next check.
---@param all_names string[]
function Recorder:observe(all_names)
  local names = {}
  for _, name in ipairs(all_names) do
    if not self.outputs.written[name] and self.seen:note(name) then
      names[#names + 1] = name
    end
  end
  self:notice_uses(names)
  self:notice_races(names)
  if not self.unskippable then
    self.seen:look_at(names)
  end
end

---@param paths string[]
function Recorder:read(paths)
  local names = self:names(paths)
  self.outputs:consult(names)
  self:observe(names)
end

---@param paths string[]
function Recorder:reread(paths)
  local names = self:names(paths)
  for _, name in ipairs(names) do
    self.seen.files[name] = nil
  end
  self:observe(names)
end

---@param paths string[]
function Recorder:distrust(paths)
  for _, name in ipairs(self:names(paths)) do
    self.seen:set_state(name, freshness.UNSTEADY)
  end
end

---@param paths string[]
---@return string[]
function Recorder:sources(paths)
  return freshness.sources(self.run, self.step, paths)
end

---@param spelling string
function Recorder:will_test(spelling)
  for _, name in ipairs(self:names { spelling }) do
    self:removed(self.outputs:before_test(name))
  end
end

---Nothing orders the maker of such a file before this step, or makes it under these options.
---@param name string
---@param entry pkgrun.LedgerEntry
function Recorder:notice_stranger(name, entry)
  local maker = self.run.graph.by_id[entry.step]
  if maker and self.run.graph.needed[maker] and not self.run.included[maker.id] and not self.compared[maker] then
    self.compared[maker] = true
    log.warn('step "%s" takes %s, which step "%s" made in an earlier run: add that step to its needs, or leave the '
      .. "file out", self.step.name, text.printable(name), maker.name)
  end
end

---@param names string[]
---@param purpose pkgrun.Purpose
---@return string[]
function Recorder:unfit(names, purpose)
  local run, ledger, known, entries = self.run, self.run.ledger, {}, {}
  local is_staged = leftovers.staging_test(ledger)
  names = tables.filter(names, function(name)
    local maker = run.made_by[name]
    return not (self.outputs.written[name] or maker and run:is_needed(maker.name, self.step))
  end)
  if next(ledger.files) then
    for i, key in ipairs(ledger:keys(names)) do
      local entry = ledger.files[key]
      local counts = entry and entry.owned and (purpose == "wheel" or not entry.role or is_staged(key, entry))
      if counts and not self.outputs.earlier.built[names[i]] and not self.outputs.consulted[names[i]] then
        known[#known + 1], entries[names[i]], self.offered[names[i]] = names[i], entry, "fit"
      end
    end
  end
  local unfit = known[1] and self.outputs.ask("unfit", known) or {}
  for _, name in ipairs(unfit) do
    self.offered[name] = "unfit"
  end
  for _, name in ipairs(tables.without(known, unfit)) do
    self:notice_stranger(name, entries[name])
  end
  if unfit[1] then
    log.warn("passing over what another variant or an earlier run left: %s%s is %s only if it is named without a "
      .. "wildcard", text.printable(unfit[1]), unfit[2] and (", like %d more,"):format(#unfit - 1) or "",
      purpose == "wheel" and "packed into the wheel" or "taken")
  end
  return unfit
end

---@param paths string[]
---@param outright string[]
---@param purpose? pkgrun.Purpose
---@return table<string, true>
function Recorder:left_over(paths, outright, purpose)
  if not purpose and not next(self.outputs.earlier.written) then
    return {}
  end
  local spelling_of, is_outright = {}, tables.set(self.run.state:names_outside(self.step.id, outright))
  for _, spelling in ipairs(paths) do
    local name = self.run.state:name(spelling)
    if not is_outright[name] then
      spelling_of[name] = spelling
    end
  end
  local names = tables.keys(spelling_of)
  local left = self.outputs:hide(names)
  self:removed(left)
  if purpose then
    tables.append(left, self:unfit(tables.without(names, left), purpose))
  end
  return tables.set(tables.map(left, function(name)
    return spelling_of[name]
  end))
end

---@param reason string
function Recorder:did_locally(reason)
  self.unshareable = self.unshareable or reason
end

function Recorder:learnt_place()
  self.is_tied = true
end

---@param members { content?: pkgrun.Content }[]
function Recorder:packed(members)
  self.is_tied = self.is_tied or moved_checkout.is_packed(self.run.state, self.step.id, members)
end

---@param paths string[]
---@return (string|false)[]
function Recorder:sha256(paths)
  local digests, unknown, positions = {}, {}, {}
  for i, stamp in ipairs(file_states.stamps(paths)) do
    local name = self.run.state:name(paths[i])
    local seen_state, seen_stamp = self.seen:get(name)
    digests[i] = seen_state and seen_stamp == stamp and seen_state:match "^[fx](%x+)$" or false
    if not digests[i] and not text.ends(name, ".whl") then
      unknown[#unknown + 1], positions[#positions + 1] = file.readlink(name) and file.realpath(name) or name, i
    end
  end
  for i, found in ipairs(self.run.state.cache:states(unknown, progress.start "hashing")) do
    digests[positions[i]] = found:match "^[fx](%x+)$" or false
  end
  return digests
end

---Reads what `inputs` match, and tells the parent that the step begins.
function Recorder:begin()
  local patterns = self.step.inputs --[[@as { [integer]: string, optional?: boolean }?]]
  if not patterns then
    self.outputs:begin {}
    return
  end
  local names, unmatched = self.run.state:expand(patterns)
  self.outputs:begin(names)
  if #unmatched > 0 and not patterns.optional then
    failure.raise("no file matches the input %s; correct it, or add optional = true to the inputs",
      table.concat(unmatched, ", "))
  end
  self.inputs = self:names(names)
  self:observe(self.inputs)
end

---@return boolean # whether a command has taken away an input that no step makes
function Recorder:has_lost_input()
  for i, stamp in ipairs(file_states.stamps(self.inputs or {})) do
    local name = self.inputs[i]
    if not (stamp or self:has_removed(name) or self.run.made_by[name] or self.outputs.earlier.built[name]) then
      return true
    end
  end
  return false
end

---@param names string[]
function Recorder:refuse_others_outputs(names)
  for _, name in ipairs(names) do
    local owner = self:owner_of(name)
    if owner then
      failure.raise('%s belongs to the outputs of step "%s", which no other step may change; work on a copy, as in '
        .. "ctx.out", name, owner.name)
    end
  end
end

---@param paths string[]
---@param how? pkgrun.Writing
function Recorder:will_write(paths, how)
  how = how or {}
  local kept, outside, intents = self.run.state, self:names(paths), {}
  if not how.is_shared then
    self:refuse_others_outputs(outside)
  end
  self:removed(self.outputs:clear_way(outside))
  local is_outside = tables.set(outside)
  for i, spelling in ipairs(paths) do
    local name, source = kept:name(spelling), how.sources and how.sources[i] and kept:name(how.sources[i])
    local original = how.originals and kept:name(how.originals[i])
    if original then
      self.copies[name] = original
    end
    if is_outside[name] or source then
      local _, seen_stamp = self.seen:get(name)
      intents[#intents + 1] = {
        name = name,
        source = source,
        role = how.role,
        anew = how.anew,
        cumulative = self.outputs.consulted[name] or kept.sources[name],
        was_there = seen_stamp and true,
      }
    end
  end
  if intents[1] then
    self.outputs.ask("intend", intents)
  end
end

---@param paths string[]
---@param patterns? string[] by which they were found
function Recorder:will_remove(paths, patterns)
  local names = self:names(paths)
  if names[1] or patterns and self:names(patterns)[1] then
    self:did_locally "it removes or moves files"
  end
  self:refuse_others_outputs(names)
  local going, copies, originals = tables.set(names), {}, {}
  for copy, original in pairs(self.copies) do
    if state.find_above(going, original) and not state.find_above(going, copy) then
      copies[#copies + 1], originals[#originals + 1], self.copies[copy] = copy, original, nil
    end
  end
  self:will_write(copies, { sources = originals }) -- a copy whose original goes has been moved
  if names[1] then
    self.outputs.ask("vacate", names)
  end
end

---@param spelling string
function Recorder:will_make_directory(spelling)
  for _, name in ipairs(self:names { spelling }) do
    self:removed(self.outputs:clear_way { name .. "/" })
    self.directories[name] = true
    if not self.run.ledger.directories[name] then
      self.outputs.ask("keep_directory", name)
    end
  end
end

---@param paths string[]
function Recorder:wrote(paths)
  for _, name in ipairs(self:names(paths)) do
    self.outputs.written[name] = true
  end
end

---@param paths string[]
function Recorder:removed(paths)
  if not paths[1] then
    return
  end
  for _, name in ipairs(self:names(paths)) do
    self.gone[name] = true
    self.seen:note(name)
  end
end

---What the step's own directories hold is its own doing, and may be gone when the question is asked again.
---@param executable string
---@param command pkgrun.Command
function Recorder:notice_look_up(executable, command)
  local kept, name = self.run.state, tostring(command[1])
  if name:find "/" or not kept:names_outside(self.step.id, { executable })[1] then
    return
  end
  local search_path
  if command.env and command.env.PATH then
    local own = tables.set(kept:own_directories(self.step.id))
    search_path = table.concat(tables.filter(text.split(tostring(command.env.PATH), ":"), function(directory)
      return not state.find_above(own, kept:name(directory))
    end), ":")
  end
  local cwd = command.cwd and kept:name(command.cwd)
  note_program(program.find(name, search_path, cwd), name, search_path, cwd)
end

---@param command pkgrun.Command
function Recorder:tracked_command(command)
  if not self.ran_command then
    self:notice_captured_uses()
  end
  self.ran_command = true
  local words = tables.map(tables.append({ command.cwd }, command), tostring)
  for _, value in pairs(command.env or {}) do
    words[#words + 1] = tostring(value)
  end
  self:notice_uses(words, command.cwd)
  self:removed(self.outputs:before_command())
end

---@param executable string
---@param command pkgrun.Command
function Recorder:command(executable, command)
  self:tracked_command(command)
  if not (self.step.inputs or self.step.depfile) then
    self.unskippable = self.unskippable or "it runs a command and has no inputs"
    return
  end
  self:observe(self.run.state:names_outside(self.step.id, { executable }))
  self:notice_look_up(executable, command)
end

---A list of files is kept, to name what differs. Other answers may be private, so they leave only a digest.
---@param fact pkgrun.Fact
---@param answer any
function Recorder:set_answer(fact, answer)
  local shape = trace.probes[fact.probe].shape
  if fact.probe == "glob" then
    fact.names = self.run.state:names_outside(self.step.id, answer)
  elseif shape == "sources" then
    fact.sources = self.run.state:names_outside(self.step.id, self:sources(answer))
  elseif shape == "named" then
    fact.digests = answer
  else
    fact.digest = self.run.state:digest(answer)
  end
end

---The first answer is the one that counts. What is in the step's own directories does not count at all.
---@param kind string
---@param arguments any[]
---@param answer any
function Recorder:asked(kind, arguments, answer)
  local encoded = plain.encode(arguments)
  local key, out, tmp = kind .. encoded, table.unpack(self.run.state:own_directories(self.step.id))
  local is_own = state.mentions(arguments, out .. "/") or state.mentions(arguments, tmp .. "/")
  if self.unskippable or self.questions[key] or is_own and kind ~= "glob" and kind ~= "program" then
    return
  end
  local fact = { kind = "probe", probe = kind, module = trace.probes[kind].module, arguments = plain.decode(encoded) }
  self:set_answer(fact, answer)
  self.questions[key] = fact
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param outputs pkgrun.StepOutputs
---@return pkgrun.StepRecorder
function M.new(run, step, outputs)
  local recorder = setmetatable({ run = run, step = step, outputs = outputs }, Recorder)
  recorder.seen = sightings.new(run.state.cache)
  recorder.gone, recorder.questions, recorder.used, recorder.compared = {}, {}, {}, {}
  recorder.unsteady, recorder.offered, recorder.copies, recorder.directories = {}, {}, {}, {}
  recorder.unskippable = (step.always or step.fingerprint.opaque) and "its last run was not traced" or nil
  for _, need in ipairs(step.prerequisites) do
    recorder.used[need.name] = run.outcomes[need.name].digest
  end
  return recorder
end

return M
