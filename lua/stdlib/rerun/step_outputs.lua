-- A running step's outputs, in its worker: which they are, and keeping those of its earlier runs out of its sight.
--
-- What the library wrote for the step before stays in place until the step would come across it. Then it is hidden,
-- so that the step sees what it would in a clean checkout.
local content = require "pkgrun.sys.content"
local file = require "pkgrun.native.file"
local file_states = require "pkgrun.native.file_states"
local outputs = require "pkgrun.state.outputs"
local path = require "pkgrun.path"
local pattern = require "pkgrun.sys.pattern"
local progress = require "pkgrun.output.progress"
local stamps = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local toolchain = require "pkgrun.sys.toolchain"

local M = {}

---Calls one of `requests.HANDLERS` in the parent.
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
---@field hidden table<string, string> with their labels on the shelf
---@field is_restored? boolean whether they come from a cache, so that none that a command made before may stay
---@field has_hidden_all? boolean
---@field below? table<string, string[]> the earlier files in each directory that has not been cleared of them
local StepOutputs = {}
StepOutputs.__index = StepOutputs

---@return string # a digest of what the step's commands get from its needs and the environment, but for contents
function StepOutputs:surroundings()
  local parts = { toolchain.portable_digests(self.run.state) }
  for _, need in ipairs(self.step.prerequisites) do
    local outcome = self.run.outcomes[need.name]
    parts[need.name] = { outcome.result, content.sha256_text(table.concat((outcome.outputs or outputs.NONE).paths)) }
  end
  return self.run.state:digest(parts)
end

---Tells the parent that the step starts, and makes the directories that its declared outputs go into.
---@param inputs string[]
function StepOutputs:begin(inputs)
  local patterns, state = self.step.outputs --[=[@as string[]?]=] or {}, self.run.state
  local declared, literals = state:expand(patterns), pattern.literals(patterns)
  local request = { declared = declared, outright = state:names_outside(self.step.id, literals) }
  request.is_restored, self.outright = self.is_restored, tables.set(request.outright)
  if patterns[1] and (not declared[1] or tables.without(declared, request.outright)[1]) then
    request.inputs, request.surroundings = tables.without(inputs, declared), self:surroundings()
    request.roots = tables.map(pattern.partition(patterns), pattern.split)
  end
  self.earlier = self.ask("begin", request)
  for _, name in ipairs(literals) do
    file.mkdir(path.dirname(name))
  end
  for i, stamp in ipairs(file_states.stamps(declared)) do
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
  local labels = names[1] and self.ask("hide", { names = names, prune = prune }) or {}
  for name, label in pairs(labels) do
    self.hidden[name] = label
  end
  return tables.keys(labels)
end

---A step that asks for one of its earlier files by name gets it, and the file stays among its outputs.
---@param names string[]
function StepOutputs:consult(names)
  local wanted = {}
  for _, name in ipairs(names) do
    if not self.written[name] then
      wanted[#wanted + 1] = self.hidden[name]
      self.consulted[name], self.hidden[name] = true, nil
    end
  end
  if wanted[1] then
    self.ask("reveal", wanted)
  end
end

---@param directory string
---@return string[] # the files that are hidden now
function StepOutputs:hide_below(directory)
  if not self.below then
    self.below = {}
    for name in pairs(self.earlier.written) do
      for slash in name:gmatch "()/" do
        local above = name:sub(1, slash - 1)
        self.below[above] = tables.append(self.below[above] or {}, { name })
      end
    end
  end
  local names = self.below[directory] or {}
  self.below[directory] = nil
  return self:hide(names, true)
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
  return self:hide_below(name)
end

---Call it before a file or a directory is made. An earlier symlink would lead the write to a file of the user's.
---@param names string[]
---@return string[] # the files that are hidden now
function StepOutputs:clear_way(names)
  local in_way, hidden = {}, {}
  if not next(self.earlier.written) then
    return hidden
  end
  for _, name in ipairs(names) do
    for slash in name:gmatch "()/" do
      in_way[name:sub(1, slash - 1)] = self.earlier.written[name:sub(1, slash - 1)]
    end
    if self.earlier.written[name] and file.readlink(name) then
      in_way[name] = true
    end
    tables.append(hidden, self:hide_below(name))
  end
  return tables.append(hidden, self:hide(tables.keys(in_way)))
end

---A command may look anywhere. One that comes first, in a step that has not changed, is a build and not a packer,
---and what the step installed last time stays in place while it runs.
---@return string[] # the files that are hidden now
function StepOutputs:before_command()
  if self.has_hidden_all or not (self.earlier.is_changed or next(self.written)) then
    return {}
  end
  self.has_hidden_all = true
  return self:hide(tables.keys(self.earlier.written), true)
end

---@param declared string[]
---@return table<string, true> # those that are another file than when the step began
function StepOutputs:replaced(declared)
  local replaced = {}
  for i, stamp in ipairs(file_states.stamps(declared)) do
    local before = self.before[declared[i]]
    if stamp and before and stamp ~= before and stamps.parse(stamp).inode ~= stamps.parse(before).inode then
      replaced[declared[i]] = true
    end
  end
  return replaced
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
  for i, stamp in ipairs(file_states.stamps(declared)) do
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
