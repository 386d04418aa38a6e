-- Runs the top level of a recipe, and gives what it declared.
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local fingerprint = require "pkgrun.recipe.fingerprint"
local globals = require "pkgrun.recipe.globals"
local graph = require "pkgrun.recipe.graph"
local modules = require "pkgrun.recipe.modules"
local options = require "pkgrun.recipe.options"
local path = require "pkgrun.path"
local state = require "pkgrun.state.directory"
local steps = require "pkgrun.recipe.steps"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Recipe
---@field directory string
---@field graph pkgrun.Graph
---@field options pkgrun.Options
---@field state pkgrun.State
---@field defaults pkgrun.Step[]

---@class pkgrun.LoadSettings
---@field defines? string[]
---@field directory? string the base directory, in place of the recipe's
---@field state_dir? string

---@param paths string[]
local function refuse_change(_, paths)
  failure.raise("cannot change %s at the top level, which only declares: do it in a step", paths[1] or "files")
end

---What the top level reads needs no record: it reaches a step only as a captured value. But a step that writes
---such a file may build on it, so it stays in its place.
---@param chunk function
---@param recipe_state pkgrun.State
---@return table # what it returns
local function run_top_level(chunk, recipe_state)
  local recorder = {
    read = function(_, paths)
      for _, spelling in ipairs(paths) do
        recipe_state.sources[recipe_state:name(spelling)] = true
      end
    end,
    will_test = function(_, spelling)
      recipe_state.sources[recipe_state:name(spelling)] = true
    end,
    will_write = refuse_change,
    will_remove = refuse_change,
  }
  local _ <close> = context.enter { recorder = recorder }
  return table.pack(chunk())
end

---@param step pkgrun.Step
---@param additions table<string, table>
local function take_fingerprint(step, additions)
  local run = step.rule and step.rule.run or step.run
  if run then
    local files = { inputs = step.inputs, outputs = step.outputs, depfile = step.depfile }
    local fields = tables.merge(step.rule and step.rule.fields, files)
    step.fingerprint = fingerprint.step(run, fields, additions)
  end
end

---Enters the base directory, and stays there.
---@param name string
---@param settings pkgrun.LoadSettings
---@return pkgrun.Recipe
function M.load(name, settings)
  local info = file.stat(name)
  if not info or info.kind ~= "file" then
    failure.usage("cannot read the recipe %s: %s", name, info and "it is not a file" or "there is no such file")
  end
  local real = path.join(file.realpath(path.dirname(name)), path.basename(name))
  local state_parent = settings.state_dir and path.absolute(settings.state_dir)
  file.chdir(settings.directory or path.dirname(real))

  local recipe = { directory = path.dirname(real), options = options.new(settings.defines or {}) }
  recipe.state = state.new(real, state_parent)
  local declared, environment, find_additions = steps.begin(recipe.state), globals.new(recipe.options)
  fingerprint.begin(recipe.state)
  modules.begin(real, name, environment)
  local loaded, returned = failure.try(run_top_level, modules.compile(real, name, environment), recipe.state)
  if not loaded then
    returned.message = returned.message .. recipe.options:blame(returned.message)
    error(returned)
  end
  declared.closed = true

  recipe.options:close()
  recipe.graph = graph.new(declared)
  recipe.defaults = recipe.graph:find(table.move(returned, 1, returned.n, 1, {}), name .. " returns")
  modules.seal()
  local additions = find_additions()
  for _, step in ipairs(declared.list) do
    take_fingerprint(step, additions)
  end
  return recipe
end

return M
