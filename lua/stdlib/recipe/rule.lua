-- Rules: kinds of step that are declared with fields alone.
local failure = require "pkgrun.base.failure"
local schema = require "pkgrun.base.schema"
local steps = require "pkgrun.recipe.steps"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.RuleDefinition
---@field fields table<string, string|string[]> the type of each of the rule's own fields
---@field step? fun(fields: table): pkgrun.StepFields? step fields that follow from the rule's own
---@field run fun(fields: table, ctx: pkgrun.Context): any
---@field makes_wheel? boolean tells `--contents` so before the step has ever run

local DEFINITION = { fields = "table!", step = "function", run = "function!", makes_wheel = "boolean" }

---A copy of the value in which each handle, however deep, is replaced.
---@param value any
---@param replace fun(handle: pkgrun.Handle): any
---@return any
local function map_handles(value, replace)
  if steps.of(value) then
    return replace(value)
  elseif type(value) ~= "table" or getmetatable(value) then
    return value
  end
  local copy = {}
  for _, key in ipairs(tables.keys(value)) do
    copy[key] = map_handles(value[key], replace)
  end
  return copy
end

---@param field_type any
---@return boolean
local function takes_function(field_type)
  return type(field_type) == "string" and field_type:find "function" ~= nil
end

---Checks what can be checked before the step runs.
---@param label string
---@param spec table
---@param types table
---@return table fields the rule's own, with functions and handles as they were given
---@return pkgrun.StepFields step_fields
---@return pkgrun.Handle[] handles
local function split(label, spec, types)
  local known, handles = tables.merge(steps.FIELDS, types), {}
  for _, key in ipairs(tables.keys(spec)) do
    local field, count = math.type(key) and "..." or key, #handles
    if types[field] then
      map_handles(spec[key], function(handle)
        handles[#handles + 1] = handle
      end)
      if #handles > count or type(spec[key]) == "function" then
        known[field] = "any"
      end
    end
  end
  local fields, step_fields = schema.check(label, spec, known), {}
  for key in pairs(steps.FIELDS) do
    if not types[key] then
      step_fields[key], fields[key] = fields[key], nil
    end
  end
  return fields, step_fields, handles
end

---@param label string
---@param fields table
---@param types table
---@param ctx pkgrun.Context
---@return table
local function resolve(label, fields, types, ctx)
  local values = {}
  for _, key in ipairs(tables.keys(fields)) do
    local value = fields[key]
    if type(value) == "function" and not takes_function(types[key]) then
      value = value(ctx)
    end
    values[key] = map_handles(value, function(handle)
      return handle.result
    end)
  end
  return schema.check(label, values, types)
end

---What the recipe gave wins, but lists are joined.
---@param given pkgrun.StepFields
---@param implied pkgrun.StepFields
---@param handles pkgrun.Handle[]
---@return pkgrun.StepFields
local function combine(given, implied, handles)
  local combined = tables.merge(implied, given)
  combined.needs = { given.needs or false, implied.needs or false, handles }
  for _, key in ipairs { "inputs", "outputs" } do
    if given[key] and implied[key] then
      local list = type(given[key]) == "table" and tables.copy(given[key]) or { given[key] }
      combined[key] = tables.append(list, { implied[key] })
    end
  end
  return combined
end

---Makes a rule, which is then called as `step` is.
---
---     local copy = rule.define {
---       fields = { from = "string!", to = "string!" },
---       run = function(fields)
---         fs.write(fields.to, fs.read(fields.from))
---       end,
---     }
---     return copy "licence" { from = "LICENSE", to = "dist/LICENSE" }
---@param definition pkgrun.RuleDefinition
---@return fun(name: string): fun(fields: table): pkgrun.Handle
function M.define(definition)
  definition = schema.check("rule.define", definition, DEFINITION)
  return steps.curry(function(name, spec, where)
    local label = ('step "%s"'):format(name)
    local fields, given, handles = split(label, spec, definition.fields)
    local step_spec = combine(given, definition.step and definition.step(fields) or {}, handles)
    function step_spec.run(ctx)
      return definition.run(resolve(label, fields, definition.fields, ctx), ctx)
    end
    local step = steps.declare(name, step_spec, where)
    step.rule = { run = definition.run, fields = fields, makes_wheel = definition.makes_wheel }
    return step
  end)
end

return failure.public(M)
