-- Declaring steps, and the handles by which a recipe refers to them.
local command = require "pkgrun.sys.command"
local context = require "pkgrun.base.context"
local failure = require "pkgrun.base.failure"
local fingerprint = require "pkgrun.recipe.fingerprint"
local memory = require "pkgrun.base.memory"
local schema = require "pkgrun.base.schema"
local states = require "pkgrun.state.directory"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"

local M = {}

---@class pkgrun.Context
---@field name string the step's name
---@field out string a directory that starts empty and is kept
---@field tmp string a directory that starts empty and is removed on success

---@class pkgrun.StepFields
---@field run? table|fun(ctx: pkgrun.Context): any one command, as `exec` takes it, or a function
---@field needs? (pkgrun.Handle|string|false)[] steps that finish first
---@field inputs? string|{ [integer]: string, optional?: boolean } patterns for the files that its commands read
---@field outputs? string|string[] patterns for the files that its commands write
---@field depfile? string|string[] where a compiler lists the files that it read, as with `-MD -MF`
---@field always? boolean run every time
---@field cache? boolean false keeps it out of a shared cache
---@field lock? string steps with the same lock never overlap
---@field console? boolean runs alone, with the terminal
---@field help? string one line for --list

---@class pkgrun.Handle
---@field name string
---@field out string the step's kept directory
---@field result any what its function returned; known inside the steps that need it

---@class pkgrun.Step: pkgrun.StepFields
---@field name string
---@field id string its name as a file's
---@field index integer
---@field where? string
---@field handle pkgrun.Handle
---@field rule? { run: function, fields: table, makes_wheel?: boolean } what to fingerprint in place of `run`
---@field prerequisites pkgrun.Step[] `needs`, resolved
---@field fingerprint pkgrun.Fingerprint

---@class pkgrun.Declarations
---@field list pkgrun.Step[]
---@field by_name table<string, pkgrun.Step>
---@field unfinished table<table, { name: string, where?: string }> named, and not yet given their fields
---@field state pkgrun.State
---@field closed? boolean

M.FIELDS = {
  needs = "table|string",
  inputs = "table|string",
  outputs = "strings",
  depfile = "strings",
  always = "boolean",
  cache = "boolean",
  lock = "string",
  console = "boolean",
  help = "string",
}

local ALL_FIELDS = tables.merge(M.FIELDS, { run = "any" })
local INPUT_FIELDS = { ["..."] = "strings", optional = "boolean" }
local MAX_NAME = 200
local declared ---@type pkgrun.Declarations
local step_of = {} ---@type table<pkgrun.Handle, pkgrun.Step>

local Handle = { __name = "step" }

function Handle.__index(handle, key)
  local step = step_of[handle]
  local recorder = context.get().tmp_dir and context.get().recorder --[[@as pkgrun.StepRecorder?]]
  if key == "name" then
    return step.name
  elseif key == "out" then
    if recorder then
      recorder:use(step)
    end
    return declared.state:directory("out", step.id)
  elseif key == "result" then
    if not recorder then
      return failure.raise('the result of step "%s" is not known yet: read it inside a function of a step', step.name)
    end
    return recorder:use(step)
  elseif type(key) == "string" then
    failure.raise('a step has no field "%s"%s', key, suggest.hint(key, { "name", "out", "result" }))
  end
end

function Handle.__newindex(handle)
  failure.raise('step "%s" cannot be changed once it is declared', step_of[handle].name)
end

function Handle.__tostring(handle)
  return ('step "%s"'):format(step_of[handle].name)
end

---@param value any
---@return pkgrun.Step? step if the value is a handle
function M.of(value)
  return step_of[value]
end

---@param label string
---@param run any
local function check_run(label, run)
  if type(run) == "string" then
    failure.raise('%s: `run` is a list of arguments, or a function; for a shell, write { "sh", "-c", ... }', label)
  elseif type(run) ~= "table" and type(run) ~= "function" then
    failure.raise("%s: `run` must be a command or a function, not a %s", label, type(run))
  elseif type(run) == "table" then
    local lists = 0
    for _, item in ipairs(run) do
      lists = lists + (type(item) == "table" and 1 or 0)
    end
    if lists > 0 and lists == #run then
      failure.raise("%s: `run` is one command; for several, give a function that calls exec for each", label)
    end
    schema.check(label .. ": run", run, command.FIELDS)
  end
end

---@param name string
---@param spec pkgrun.StepFields
---@param where? string
---@return pkgrun.Step
function M.declare(name, spec, where)
  local label = ('step "%s"'):format(name)
  local step = schema.check(label, spec, ALL_FIELDS)
  if step.run then
    check_run(label, step.run)
  elseif step.inputs or step.outputs or step.depfile then
    failure.raise("%s has inputs or outputs, but nothing to `run`", label)
  end
  step.inputs = step.inputs and schema.check(label .. ": inputs", step.inputs, INPUT_FIELDS)
  if step.outputs and step.depfile then
    step.outputs = tables.unique(tables.append({}, step.outputs, step.depfile))
  end
  local earlier = declared.by_name[name]
  if earlier then
    failure.raise("%s is declared twice; the first is at %s", label, earlier.where or "the top level")
  end
  step.name, step.index, step.where, step.handle = name, #declared.list + 1, where, setmetatable({}, Handle)
  step.id = states.file_name(name)
  memory.expect_forks(step.index)
  declared.list[step.index], declared.by_name[name], step_of[step.handle] = step, step, step
  fingerprint.name(step.handle, label)
  return step
end

---Makes a declaration that is called as `f "name" { ... }` or `f("name", { ... })`.
---@param declare fun(name: string, spec: table, where?: string): pkgrun.Step
---@return fun(name: string): fun(spec: table): pkgrun.Handle
function M.curry(declare)
  local function named(name, early_spec)
    if type(name) ~= "string" or name == "" or #name > MAX_NAME or name:find "%c" or not utf8.len(name) then
      failure.raise('a step starts with a name of up to %d bytes of text, as in: step "build" { ... }', MAX_NAME)
    elseif declared.closed then
      failure.raise('step "%s" is declared inside a step: declare it at the top level', name)
    end
    local pending = { name = name, where = failure.where() }
    local function finish(spec)
      declared.unfinished[pending] = nil
      return declare(name, schema.value(('the fields of step "%s"'):format(name), spec, "table!"), pending.where).handle
    end
    declared.unfinished[pending] = pending
    return early_spec ~= nil and finish(early_spec) or failure.entry(finish)
  end
  return failure.entry(named)
end

---Starts collecting the steps of a recipe.
---@param state pkgrun.State
---@return pkgrun.Declarations
function M.begin(state)
  declared = { list = {}, by_name = {}, unfinished = {}, state = state }
  return declared
end

return M
