-- Joins the declared steps into a graph, and refuses one that cannot be run.
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.schedule"
local pattern = require "pkgrun.sys.pattern"
local steps = require "pkgrun.recipe.steps"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Graph
---@field steps pkgrun.Step[] in the order declared
---@field by_name table<string, pkgrun.Step>
---@field by_id table<string, pkgrun.Step>
---@field needed table<pkgrun.Step, true> the steps whose outputs another may use
---@field owners table<string, pkgrun.Step> who declares each output
local Graph = {}
Graph.__index = Graph

---The steps that a handle, a name or nested lists of them refer to.
---@param references any
---@param label string who refers to them, with a verb
---@param where? string
---@return pkgrun.Step[]
function Graph:find(references, label, where)
  local found = {}
  local function add(reference)
    if steps.of(reference) or self.by_name[reference] then
      found[#found + 1] = steps.of(reference) or self.by_name[reference]
    elseif type(reference) == "string" then
      local hint = suggest.hint(reference, tables.keys(self.by_name))
      failure.raise_at(where, '%s "%s", but there is no such step%s', label, reference, hint)
    elseif type(reference) == "table" then
      for position, key in ipairs(tables.keys(reference)) do
        if key ~= position then
          failure.raise_at(where, "%s a list with a nil or a named field in it; false leaves a step out", label)
        end
        add(reference[key])
      end
    elseif reference then
      failure.raise_at(where, "%s a %s, which is neither a step nor the name of one", label, type(reference))
    end
  end
  add(references)
  return tables.unique(found)
end

---@param list pkgrun.Step[]
---@return { needs: integer[], lock?: integer, console?: boolean }[] # as the scheduler takes them
local function to_nodes(list)
  local nodes, locks = {}, {}
  for index, step in ipairs(list) do
    if step.lock then
      locks[step.lock] = locks[step.lock] or index
    end
    local needs = tables.pluck(step.prerequisites, "index")
    nodes[index] = { needs = needs, lock = locks[step.lock], console = step.console }
  end
  return nodes
end

---The targets and all that they need, each after its needs.
---@param targets pkgrun.Step[]
---@return pkgrun.Step[]
function Graph:order(targets)
  local order, is_cycle = native.order(to_nodes(self.steps), tables.pluck(targets, "index"))
  local list = tables.map(order, function(index)
    return self.steps[index]
  end)
  if is_cycle then
    local names = tables.pluck(list, "name")
    failure.raise_at(list[1].where, "steps need each other in a cycle: %s -> %s", table.concat(names, " -> "), names[1])
  end
  return list
end

---@class pkgrun.Schedule
---@field start fun(self, now: number): integer?, integer? the index of a step, and its slot
---@field finish fun(self, index: integer, succeeded: boolean, now: number): number its seconds

---@param targets pkgrun.Step[]
---@param limit integer
---@param keep_going? boolean
---@return pkgrun.Schedule
function Graph:schedule(targets, limit, keep_going)
  return native.open(to_nodes(self.steps), tables.pluck(targets, "index"), limit, keep_going)
end

---@param list pkgrun.Step[]
---@param state pkgrun.State
---@return table<string, pkgrun.Step>
local function declared_outputs(list, state)
  local owners = {}
  for _, step in ipairs(list) do
    if step.outputs then
      for _, output in ipairs(pattern.partition(step.outputs)) do
        for _, expanded in ipairs(pattern.expand(output)) do
          local name = state:name(pattern.unescape(expanded))
          local other = owners[name] or step
          if other ~= step then
            failure.raise_at(step.where, 'steps "%s" and "%s" both declare the output %s', other.name, step.name, name)
          end
          owners[name] = step
        end
      end
    end
  end
  return owners
end

---A step without `run` uses nothing, but passes on what it needs.
---@param order pkgrun.Step[] each after its needs
---@return table<pkgrun.Step, true> # those whose outputs one of the others may use
function M.consumed(order)
  local consumed = {}
  for i = #order, 1, -1 do
    if order[i].run or consumed[order[i]] then
      for _, need in ipairs(order[i].prerequisites) do
        consumed[need] = true
      end
    end
  end
  return consumed
end

---@param declared pkgrun.Declarations
---@return pkgrun.Graph
function M.new(declared)
  local pending = next(declared.unfinished)
  if pending then
    failure.raise_at(pending.where, 'step "%s" has no fields: write them in braces after the name', pending.name)
  end
  local graph = setmetatable({ steps = declared.list, by_name = declared.by_name, by_id = {} }, Graph)
  for _, step in ipairs(graph.steps) do
    step.prerequisites = graph:find(step.needs, ('step "%s" needs'):format(step.name), step.where)
    graph.by_id[step.id] = step
  end
  graph.needed = M.consumed(graph:order(graph.steps))
  graph.owners = declared_outputs(graph.steps, declared.state)
  return graph
end

return M
