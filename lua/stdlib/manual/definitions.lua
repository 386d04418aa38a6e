-- Writes the file from which lua-language-server completes and checks recipes.
local annotations = require "pkgrun.manual.annotations"
local build = require "pkgrun.native.build"
local tables = require "pkgrun.base.tables"

local M = {}

-- These globals are made as a recipe loads, so no module declares them.
local LANGUAGE = [[
---@meta
-- The globals of a recipe, as of pkgrun %s. To renew this file, delete it and run `pkgrun init`.

---One string, or a list. Nested lists flatten, and false is dropped.
---@alias pkgrun.Strings string|(string|number|false|table)[]

---Declares an option and gives its value: from -D, else from the environment, else the default.
---@overload fun(name: string, default?: any, help?: string|pkgrun.OptionSettings): any
option = {}

---An option with a fixed list of values, of which the first is the default.
---@param name string
---@param values string[]
---@param help? string|pkgrun.OptionSettings
---@return string
function option.choice(name, values, help) end

---Boolean flags of which at most one may be set.
---@param flags table<string, any>
---@param help? string
---@return any value that of the flag that is set, or nil
---@return string? name
function option.one_of(flags, help) end

---Declares a step: `step "name" { run = ... }`.
---@param name string
---@return fun(fields: pkgrun.StepFields): pkgrun.Handle
function step(name) end

---Returns its value, and masks it in all output from then on.
---@generic T: string?
---@param value T
---@return T
function secret(value) end

rule = {}

---Makes a rule, which is then called as `step` is.
---@param definition pkgrun.RuleDefinition
---@return fun(name: string): fun(fields: table): pkgrun.Handle
function rule.define(definition) end
]]

local RULE = [[
---@class pkgrun.rule.%s: pkgrun.StepFields
%s
---@param name string
---@return fun(fields: pkgrun.rule.%s): pkgrun.Handle
function rule.%s(name) end
]]

---@param lines string[]
---@param prefix? string
---@return string
local function commented(lines, prefix)
  return table.concat(tables.map(lines, function(line)
    return "---" .. (prefix or "") .. line .. "\n"
  end))
end

---The annotations describe values after `schema.check`, which takes more than it gives.
---@param fields string[]
---@param also? string more types that every field takes
---@return string[]
local function as_given(fields, also)
  return tables.map(fields, function(field)
    local key, rest = field:match "^(%S+) (.*)"
    local absent = key == "[integer]" and "false|table|" or key:find "%?$" and "false|" or ""
    rest = rest:gsub("^string%[%]", "pkgrun.Strings"):gsub("^table<string, ", "%0nil|")
    return ("%s %s%s%s"):format(key, absent, also or "", rest)
  end)
end

---@param owner string what stands before a member's name, such as "fs."
---@param members pkgrun.Declaration[]
---@return string
local function render_members(owner, members)
  return table.concat(tables.map(members, function(member)
    local code = member.parameters and "function %s%s%s end" or "%s%s = nil"
    return ("\n%s%s\n"):format(commented(member.comment), code:format(owner, member.name, member.parameters))
  end))
end

---@param name string
---@param declared pkgrun.TypeDeclaration
---@param is_result? boolean
---@return string
local function render_type(name, declared, is_result)
  if declared.is_alias then
    return commented(declared.comment)
  end
  local fields = commented(is_result and declared.fields or as_given(declared.fields), "@field ")
  local class, variable = ("%s---@class %s\n%s"):format(commented(declared.comment), name, fields), name:match "%w+$"
  return declared.members[1] and ("%slocal %s = {}\n%s"):format(class, variable,
    render_members(variable .. ":", declared.members)) or class
end

---@return string
function M.render()
  local api, parts = annotations.read(), { LANGUAGE:format(build.version) }
  for name, fields in tables.sorted(api.rules) do
    parts[#parts + 1] = RULE:format(name, commented(as_given(fields, "pkgrun.Handle|function|"), "@field "), name, name)
  end
  for name, module in tables.sorted(api.modules) do
    parts[#parts + 1] = ("---@class pkgrun.%s\n%s%s%s = {}\n%s"):format(name, commented(module.fields, "@field "),
      commented(module.comment), name, render_members(name .. ".", module.members))
  end
  for name, declared in tables.sorted(api.types) do
    parts[#parts + 1] = render_type(name, declared, api.results[name])
  end
  return table.concat(parts, "\n")
end

return M
