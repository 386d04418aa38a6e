-- Makes up a project: one or two wheels, the steps that fill their staging directories, and a few steps beside them.
--
-- A slot is a place in the recipe. The step in it may be replaced or renamed, and the next one writes the same names.
local kinds = require "support.history.kinds"
local random = require "support.history.random"

local M = {}

local PRELUDE = [[
local helper = require "helper"
local cuda, version = option("CUDA", false), option("VERSION", "1")
local flavour = cuda and "cuda" or "cpu"
option("UNUSED", false)
]]

-- How a staging step depends on the option CUDA, besides what its code does with it.
local CONDITIONS = { "none", "none", "none", "declared with CUDA", "needed with CUDA", "one for each flavour" }

local Project = {}
Project.__index = Project

-- A number that this project has not used yet.
function Project:unique()
  self.count = self.count + 1
  return self.count
end

function Project:add(slot, choices, package)
  local step = { slot = slot, name = slot, choices = choices, package = package }
  self.steps[#self.steps + 1], self.steps[slot] = step, step
  self:rewrite(step)
  return step
end

function Project:rewrite(step)
  step.kind, step.salt = random.pick(step.choices), self:unique()
  step.condition = step.choices == kinds.STAGING and random.pick(CONDITIONS) or "none"
  step.has_group = step.choices == kinds.PACKING and random.chance(0.3)
end

-- The steps that fill a staging directory, or only those of one package.
function Project:staging_steps(package)
  local found = {}
  for _, step in ipairs(self.steps) do
    if step.choices == kinds.STAGING and step.package == (package or step.package) then
      found[#found + 1] = step
    end
  end
  return found
end

function Project:steps_that_mention(text)
  local found = {}
  for _, step in ipairs(self.steps) do
    if step.kind.fields:find(text, 1, true) then
      found[#found + 1] = step
    end
  end
  return found
end

function M.stage(step)
  return "stage/" .. step.package
end

-- Where its files lie in the stage.
function M.directory(step)
  return M.stage(step) .. (step.kind.in_directory and "/" .. step.slot .. "_dir" or "")
end

function M.code(step)
  local values = { SLOT = step.slot, SALT = step.salt, SOURCES = "src/" .. step.slot, PACKAGE = step.package }
  values.MIDWAY = ('eval "$midway_%s"'):format(step.slot)
  if step.package then
    values.STAGE, values.DIR, values.AT = M.stage(step), M.directory(step), ("%s/%s_"):format(M.stage(step), step.slot)
  end
  return (step.kind.fields:gsub("%${?(%u+)}?", values))
end

-- The slots of the steps that it needs under some options, but for those that its own fields name.
function Project:needs_of(step)
  local slots = {}
  if step.slot == "second" or step.choices == kinds.PACKING and step.kind.fields:find "first" then
    slots[1] = "first"
  end
  for _, staging in ipairs(self:staging_steps(step.package)) do
    if step.choices == kinds.PACKING and not staging.is_left_out then
      slots[#slots + 1] = staging.slot
    end
  end
  return slots
end

function Project:needs_field(step)
  local needs = {}
  for i, slot in ipairs(self:needs_of(step)) do
    needs[i] = self.steps[slot].condition == "needed with CUDA" and "cuda and " .. slot or slot
  end
  local list = table.concat(needs, ", ")
  if list == "" then
    return ""
  elseif step.has_group then
    list = ('step "all_%s" { needs = { %s } }'):format(step.slot, list)
  end
  return ("needs = { %s },\n  "):format(list)
end

function Project:declaration(step)
  local declarer, name = step.kind.rule or "step", ("%q"):format(step.name)
  if step.condition == "declared with CUDA" then
    declarer = "cuda and " .. declarer
  elseif step.condition == "one for each flavour" then
    name = ("(%s .. flavour)"):format(name)
  end
  return ("local %s = %s %s { -- %s\n  %s%s,\n}"):format(step.slot, declarer, name, step.kind.title,
    self:needs_field(step), M.code(step))
end

function Project:recipe()
  local lines = { ("\n"):rep(self.margin) .. PRELUDE }
  for _, step in ipairs(self.steps) do
    if not step.is_left_out then
      lines[#lines + 1] = self:declaration(step)
    end
  end
  return ("%s\nreturn { notes, stash, %s }\n"):format(table.concat(lines, "\n"), table.concat(self.wheels, ", "))
end

function M.project()
  local project = setmetatable({ steps = {}, wheels = {}, count = 0, margin = 0 }, Project)
  project:add("first", kinds.PRODUCING)
  project:add("second", kinds.PRODUCING)
  project:add("notes", kinds.NOTES)
  project:add("stash", kinds.STASHING)
  for number, package in ipairs(random.pick { { "a" }, { "a" }, { "a", "b" } }) do
    for index = 1, 1 + random.up_to(3) do
      project:add(package .. index, kinds.STAGING, package)
    end
    project.wheels[number] = project:add("wheel_" .. package, kinds.PACKING, package).name
  end
  return project
end

return M
