-- A running step's outputs, in its worker: which they are, and keeping those of its earlier runs out of its sight.
--
-- What the library wrote for the step before stays in place until the step would come across it. Then it is hidden,
-- so that the step sees what it would in a clean checkout.
local outputs = require "pkgrun.recipe.made"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local pattern = require "pkgrun.pattern"
local progress = require "pkgrun.progress"
local survey = require "pkgrun.native.survey"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"

local M = {}

---Calls one of `custody.REQUESTS` in the parent.
---@alias pkgrun.Asker fun(request: string, argument: any): any

---@class pkgrun.StepOutputs
---@field run pkgrun.Run
---@field step pkgrun.Step
---@field ask pkgrun.Asker
---@field earlier pkgrun.Earlier
---@field before table<string, string|false> the stamps of the declared outputs when the step began
---@field outright table<string, true> the declared outputs that are named one by one
---@field written table<string, true>
---@field consulted table<string, true> what the step has read, or asked about by name, before it wrote it
---@field hidden table<string, true>
local StepOutputs = {}
StepOutputs.__index = StepOutputs

---@param inputs string[]
---@return string[] # the files that the step's commands are known to have before them
function StepOutputs:sources(inputs)
  local names = tables.copy(inputs)
  for _, need in ipairs(self.step.prerequisites) do
    tables.append(names, (self.run.outcomes[need.name].outputs or outputs.NONE).paths)
  end
  return names
end

---Tells the parent that the step starts, and makes the directories that its declared outputs go into.
---@param inputs string[]
function StepOutputs:begin(inputs)
  local patterns, state = self.step.outputs --[=[@as string[]?]=] or {}, self.run.state
  local earlier = self.run.outcomes[self.step.name].earlier
  if earlier then
    self.earlier = earlier
    return
  end
  local declared, literals = state:expand(patterns), pattern.literals(patterns)
  local request = { declared = declared, outright = state:names_outside(self.step.id, literals) }
  self.outright = tables.set(request.outright)
  if patterns[1] and (not declared[1] or tables.without(declared, request.outright)[1]) then
    request.sources = self:sources(tables.without(inputs, declared))
  end
  self.earlier = self.ask("begin", request)
  for _, name in ipairs(literals) do
    file.mkdir(path.dirname(name))
  end
  for i, stamp in ipairs(survey.stamps(declared)) do
    self.before[declared[i]] = stamp
  end
end

---@param name string
---@return boolean
function StepOutputs:is_hideable(name)
  local earlier = self.earlier.written[name]
  return earlier ~= nil and not earlier.role
    and not (self.written[name] or self.consulted[name] or self.hidden[name] or self.outright[name])
end

---@param names string[]
---@param prune? boolean take the directories that this leaves empty too
---@return string[] # those that are hidden now
function StepOutputs:hide(names, prune)
  names = tables.filter(names, function(name)
    return self:is_hideable(name)
  end)
  local hidden = names[1] and self.ask("hide", { names = names, prune = prune }) or names
  for _, name in ipairs(hidden) do
    self.hidden[name] = true
  end
  return hidden
end

---A step that asks for one of its earlier files by name gets it, and the file stays among its outputs.
---@param names string[]
function StepOutputs:consult(names)
  local wanted = {}
  for _, name in ipairs(names) do
    if not self.written[name] then
      if self.hidden[name] then
        wanted[#wanted + 1] = name
      end
      self.consulted[name], self.hidden[name] = true, nil
    end
  end
  if wanted[1] then
    self.ask("reveal", wanted)
  end
end

---Whether a file is there may decide what the step does next. Unless it has always asked first, the answer is no.
---@param name string
---@return string[] # the files that are hidden now
function StepOutputs:before_test(name)
  local earlier = self.earlier.written[name]
  if earlier and not earlier.cumulative and not earlier.role then
    return self:hide { name }
  end
  self:consult { name }
  local below = {}
  if next(self.earlier.written) and (file.stat(name) or {}).kind == "directory" then
    for other, known in pairs(self.earlier.written) do
      if not known.cumulative and text.starts(other, name .. "/") then
        below[#below + 1] = other
      end
    end
  end
  return self:hide(below, true)
end

---A command may look anywhere. One that comes first, in a step that has not changed, is a build and not a packer,
---and what the step installed last time stays in place while it runs.
---@return string[] # the files that are hidden now
function StepOutputs:before_command()
  local names = {}
  if self.earlier.is_changed or next(self.written) then
    for name, known in pairs(self.earlier.written) do
      if not known.cumulative then
        names[#names + 1] = name
      end
    end
  end
  return self:hide(names)
end

---@param name string
---@param is_touched boolean
---@return string? # nil for what the library wrote in an earlier run only
function StepOutputs:origin(name, is_touched)
  local earlier = self.earlier.written[name]
  if self.written[name] then
    return outputs.WRITTEN
  elseif is_touched or self.earlier.built[name] then
    return outputs.BUILT
  elseif earlier then
    return (self.outright[name] or self.consulted[name] and earlier.role ~= "product") and outputs.WRITTEN or nil
  end
  return outputs.FOUND
end

---The outputs as they are now.
---@param kept string[] those in its out directory
---@return pkgrun.Outputs outputs
---@return string[] declared what the patterns match
---@return string[] unmatched the patterns that match nothing
function StepOutputs:collect(kept)
  local declared, unmatched, origin_of = {}, {}, {}
  if self.step.outputs then
    declared, unmatched = self.run.state:expand(self.step.outputs --[=[@as string[]]=])
  end
  for name in pairs(tables.merge(self.written, self.earlier.written)) do
    origin_of[name] = self:origin(name, false)
  end
  for i, stamp in ipairs(survey.stamps(declared)) do
    origin_of[declared[i]] = self:origin(declared[i], stamp ~= self.before[declared[i]])
  end
  for _, name in ipairs(kept) do
    origin_of[name] = outputs.KEPT
  end
  local names, paths, states, origins = tables.keys(origin_of), {}, {}, {}
  for i, found in ipairs(self.run.state.cache:states(names, progress.start "hashing")) do
    if found ~= "-" then
      paths[#paths + 1], states[#states + 1], origins[#origins + 1] = names[i], found, origin_of[names[i]]
    end
  end
  declared = tables.filter(declared, function(name)
    return origin_of[name] == outputs.BUILT
  end)
  return { paths = paths, states = states, origins = table.concat(origins) }, declared, unmatched
end

---@param run pkgrun.Run
---@param step pkgrun.Step
---@param ask pkgrun.Asker
---@return pkgrun.StepOutputs
function M.new(run, step, ask)
  local tracker = setmetatable({ run = run, step = step, ask = ask }, StepOutputs)
  tracker.earlier = { written = {}, built = {} }
  tracker.before, tracker.outright, tracker.written, tracker.consulted, tracker.hidden = {}, {}, {}, {}, {}
  return tracker
end

return M
