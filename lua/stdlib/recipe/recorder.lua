-- Listens to the library while a step runs, and notes what the step reads, writes and asks.
local failure = require "pkgrun.failure"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local plain = require "pkgrun.plain"
local program = require "pkgrun.program"
local progress = require "pkgrun.progress"
local state = require "pkgrun.recipe.state"
local survey = require "pkgrun.native.survey"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"
local trace = require "pkgrun.trace"

local M = {}

---@class pkgrun.StepRecorder: pkgrun.Recorder
---@field run pkgrun.Run
---@field step pkgrun.Step
---@field ledger pkgrun.Ledger
---@field seen table<string, { state?: string, stamp?: string|false }> the files read, as they were then
---@field inputs? string[] those of them that `inputs` matched
---@field gone table<string, true> what the step has removed
---@field questions table<string, pkgrun.Fact>
---@field used table<string, string> the digests of the steps that it depends on
---@field compared table<pkgrun.Step, true> the steps whose outputs it has read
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
function Recorder:notice_uses(words)
  for _, word in ipairs(words) do
    local other = self.run:keeper_of(word)
    if other then
      self:use(other)
    end
  end
end

---@param paths string[]
---@return string[] # their names, without devices and what is in the step's own directories
function Recorder:names(paths)
  return tables.filter(self.run.state:names_outside(self.step.name, paths), function(name)
    return not (name:find "^/dev/[^/]+$" or name:find "^/dev/fd/")
  end)
end

---@param name string
---@return pkgrun.Step? # another step of this run, among whose outputs the file is
function Recorder:owner_of(name)
  local run = self.run
  local owner = run.made_by[name] or state.find_above(run.graph.owners, name) or run:keeper_of(name)
  return owner and owner ~= self.step and run.outcomes[owner.name] and owner or nil
end

---Nothing puts two such steps in order, so this one may get the file as an earlier run left it.
---@param names string[]
function Recorder:notice_races(names)
  for _, name in ipairs(names) do
    local owner = self:owner_of(name)
    if owner and not self.compared[owner] then
      self.compared[owner] = true
      if not self.run:is_needed(owner.name, self.step) and not self.run:is_needed(self.step.name, owner) then
        log.warn('step "%s" reads %s, which step "%s" makes, and may get an old one: add "%s" to its needs',
          self.step.name, text.printable(name), owner.name, owner.name)
      end
    end
  end
end

---Files are hashed before they are read: an edit that lands in between then fails the next check.
---@param paths string[]
function Recorder:read(paths)
  local names = {}
  for _, name in ipairs(self:names(paths)) do
    if not self.seen[name] and not self.ledger.written[name] then
      names[#names + 1], self.seen[name] = name, {}
    end
  end
  self:notice_uses(names)
  self:notice_races(names)
  if #names > 0 and not self.unskippable then
    local stamps = survey.stamps(names)
    for i, found in ipairs(self.run.state.cache:states(names, progress.start "hashing")) do
      self.seen[names[i]] = { state = found, stamp = stamps[i] }
    end
  end
end

---@param paths string[]
---@return (string|false)[]
function Recorder:sha256(paths)
  local digests, unknown, positions = {}, {}, {}
  for i, stamp in ipairs(survey.stamps(paths)) do
    local name = self.run.state:name(paths[i])
    local seen = self.seen[name]
    digests[i] = seen and seen.stamp == stamp and seen.state and seen.state:match "^[fx](%x+)$" or false
    if not digests[i] and not text.ends(name, ".whl") then
      unknown[#unknown + 1], positions[#positions + 1] = file.readlink(name) and file.realpath(name) or name, i
    end
  end
  for i, found in ipairs(self.run.state.cache:states(unknown, progress.start "hashing")) do
    digests[positions[i]] = found:match "^[fx](%x+)$" or false
  end
  return digests
end

function Recorder:read_inputs()
  local patterns = self.step.inputs --[[@as { [integer]: string, optional?: boolean }]]
  local names, unmatched = self.run.state:expand(patterns)
  if #unmatched > 0 and not patterns.optional then
    failure.raise("no file matches the input %s; correct it, or add optional = true to the inputs",
      table.concat(unmatched, ", "))
  end
  self.inputs = self:names(names)
  self:read(names)
end

---@param paths string[]
function Recorder:will_write(paths)
  local names = self:names(paths)
  for _, name in ipairs(names) do
    local owner = self:owner_of(name)
    if owner then
      failure.raise('%s belongs to the outputs of step "%s", which no other step may change; work on a copy, as in '
        .. "ctx.out", name, owner.name)
    end
  end
  self.ledger:expect(names)
end

---@param paths string[]
function Recorder:wrote(paths)
  for _, name in ipairs(self:names(paths)) do
    self.ledger.written[name] = true
  end
end

---@param paths string[]
function Recorder:removed(paths)
  for _, name in ipairs(self:names(paths)) do
    self.gone[name], self.seen[name] = true, self.seen[name] or {}
  end
end

---@param old string[]
---@param new string[]
function Recorder:moved(old, new)
  for i, source in ipairs(old) do
    local is_foreign = self.ledger:is_foreign(self.run.state:name(source), self.ran_command)
    self.ledger.carried[self.run.state:name(new[i])] = is_foreign or nil
  end
  self:removed(old)
  self:wrote(new)
end

---@param executable string
---@param command pkgrun.Command
function Recorder:command(executable, command)
  self.ran_command = true
  local program_name, variables = tostring(command[1]), command.env or {}
  self:notice_uses(tables.append({ command.cwd }, command))
  for _, value in pairs(variables) do
    self:notice_uses { tostring(value) }
  end
  if not self.step.inputs then
    self.unskippable = self.unskippable or "it runs a command and has no inputs"
    return
  end
  self:read { executable }
  if not program_name:find "/" then
    note_program(executable, program_name, variables.PATH, command.cwd)
  end
end

---A list of files is kept, to name what differs. Other answers may be private, so they leave only a digest.
---@param fact pkgrun.Fact
---@param answer any
function Recorder:set_answer(fact, answer)
  if fact.probe == "glob" then
    fact.names = self.run.state:names_outside(self.step.name, answer)
  else
    fact.digest = plain.digest(answer)
  end
end

---The first answer is the one that counts. What is in the step's own directories does not count at all.
---@param kind string
---@param arguments any[]
---@param answer any
function Recorder:asked(kind, arguments, answer)
  local encoded = plain.encode(arguments)
  local key, out, tmp = kind .. encoded, table.unpack(self.run.state:own_directories(self.step.name))
  local is_own = state.mentions(arguments, out .. "/") or state.mentions(arguments, tmp .. "/")
  if self.unskippable or self.questions[key] or kind ~= "glob" and is_own then
    return
  end
  local fact = { kind = "probe", probe = kind, module = trace.probes[kind].module, arguments = plain.decode(encoded) }
  self:set_answer(fact, answer)
  self.questions[key] = fact
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param ledger pkgrun.Ledger
---@return pkgrun.StepRecorder
function M.new(run, step, ledger)
  local recorder = setmetatable({ run = run, step = step, ledger = ledger, state_dir = run.state.dir }, Recorder)
  recorder.seen, recorder.gone, recorder.questions, recorder.used, recorder.compared = {}, {}, {}, {}, {}
  recorder.tmp_dir, recorder.named = run.state:directory("tmp", step.name), run.named[step]
  recorder.unskippable = (step.always or step.fingerprint.opaque) and "its last run was not traced" or nil
  for _, need in ipairs(step.prerequisites) do
    recorder.used[need.name] = run.outcomes[need.name].digest
  end
  return recorder
end

return M
