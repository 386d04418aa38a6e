-- Reads the LuaCATS annotations of the library inside the executable, and picks those that recipes can reach.
--
-- The tag `@internal` hides a function or a value, and the fields of a class.
local build = require "pkgrun.native.build"
local globals = require "pkgrun.recipe.globals"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Declaration a function, or a value if it has no parameters
---@field name string
---@field parameters? string
---@field comment string[] without the dashes

---@class pkgrun.TypeDeclaration a class, an alias or a module
---@field comment string[] for a class, neither its `@class` nor its `@field` lines
---@field is_alias? boolean
---@field parents string[]
---@field fields string[] what follows each `@field`
---@field members pkgrun.Declaration[]

---@class pkgrun.Api
---@field modules table<string, pkgrun.TypeDeclaration> by their globals' names
---@field rules table<string, string[]> the fields of each
---@field types table<string, pkgrun.TypeDeclaration> with inherited fields copied in
---@field results table<string, true> the types that calls return, and do not only take

local RULE_OPTIONS = {
  cmake = "pkgrun.CMakeOptions",
  fetch = "pkgrun.FetchOptions",
  git = "pkgrun.CheckoutOptions",
  publish = "pkgrun.PublishOptions",
  smoke = "pkgrun.SmokeOptions",
  wheel = "pkgrun.WheelRule",
}

-- What the language's own globals take and give.
local LANGUAGE_ARGUMENTS = "pkgrun.OptionSettings pkgrun.StepFields pkgrun.RuleDefinition"
local LANGUAGE_RESULTS = "pkgrun.Handle pkgrun.Context"

local TYPE_NAME = "pkgrun%.%u%w*"

---@param comment string[]
---@return pkgrun.TypeDeclaration
---@return string? name if it declares a class or an alias
local function parse_type(comment)
  local declared, name = { comment = {}, parents = {}, fields = {}, members = {} }, nil
  for _, line in ipairs(comment) do
    local class, rest = line:match("^@class (" .. TYPE_NAME .. ")(.*)")
    if class then
      name = class
      local description = rest:gsub("%s*[:,]%s*(" .. TYPE_NAME .. ")", function(parent)
        table.insert(declared.parents, parent)
        return ""
      end)
      declared.comment[#declared.comment + 1] = description:match "%S.*"
    elseif line:find "^@field " then
      declared.fields[#declared.fields + 1] = line:match "^@field (.*)"
    else
      local alias = line:match("^@alias (" .. TYPE_NAME .. ")")
      name, declared.is_alias = alias or name, alias ~= nil or declared.is_alias
      declared.comment[#declared.comment + 1] = line
    end
  end
  return declared, name
end

---Each block of `---` lines, with the line of code that follows it. A new type starts a new block.
---@param source string
---@return { comment: string[], code: string }[]
local function blocks(source)
  local list, comment, has_type = {}, {}, false
  for _, line in ipairs(text.lines(source)) do
    local said = line:match "^%-%-%-(.*)"
    local starts_type = said and (said:find "^@class " or said:find "^@alias ")
    if not said or starts_type and has_type then
      local class = table.concat(comment, "\n"):match("@class " .. TYPE_NAME)
      local is_internal = tables.contains(comment, "@internal")
      list[#list + 1] = is_internal and { comment = { class }, code = "" } or { comment = comment, code = line }
      comment, has_type = {}, false
    end
    comment[#comment + 1], has_type = said, has_type or starts_type ~= nil
  end
  return list
end

---@param source string
---@param types table<string, pkgrun.TypeDeclaration> gets the module's types
---@return pkgrun.TypeDeclaration? module
local function parse_module(source, types)
  local by_variable = {}
  for _, block in ipairs(blocks(source)) do
    local owner, name, rest = block.code:match "^function (%a+)[.:]([%l%d_]+)(%(.*%))"
    if not owner and block.comment[1] then
      owner, name = block.code:match "^(M)%.([%l%d_]+) ="
    end
    if by_variable[owner] then
      table.insert(by_variable[owner].members, { name = name, parameters = rest, comment = block.comment })
    elseif block.comment[1] or block.code:find "^local M = " then
      local declared, type_name = parse_type(block.comment)
      by_variable[block.code:match "^local (%a+) = {" or ""] = declared
      types[type_name or ""] = declared
    end
  end
  return by_variable.M
end

---@param name string
---@param types table<string, pkgrun.TypeDeclaration>
---@return string[]
local function all_fields(name, types)
  local declared, fields, seen = assert(types[name], name), {}, {}
  local inherited = tables.map(declared.parents, function(parent)
    return all_fields(parent, types)
  end)
  for _, field in ipairs(tables.append({}, declared.fields, table.unpack(inherited))) do
    local key = field:match "^[^%s?]+"
    fields[#fields + 1], seen[key] = not seen[key] and field or nil, true
  end
  return fields
end

---Adds the types that some lines name, and those that their fields name in turn.
---@param lines string[]
---@param types table<string, pkgrun.TypeDeclaration>
---@param found table<string, true>
local function reach(lines, types, found)
  for name in table.concat(lines, "\n"):gmatch(TYPE_NAME) do
    if not found[name] then
      found[name] = true
      reach(tables.append(all_fields(name, types), types[name].is_alias and types[name].comment or {}), types, found)
    end
  end
end

---@param owners pkgrun.TypeDeclaration[]
---@return string[] arguments the lines that say what their members take
---@return string[] results and what they give
local function signatures(owners)
  local arguments, results = {}, {}
  for _, owner in ipairs(owners) do
    tables.append(arguments, owner.comment)
    tables.append(results, owner.fields)
    for _, member in ipairs(owner.members) do
      for _, line in ipairs(member.comment) do
        table.insert(line:find "^@param" and arguments or results, line)
      end
    end
  end
  return arguments, results
end

---@return pkgrun.Api
function M.read()
  local api, types, owners = { modules = {}, rules = {}, types = {}, results = {} }, {}, {}
  for name, source in tables.sorted(build.sources()) do
    local module, global = parse_module(source, types), name:match "^pkgrun%.(%a+)$"
    if tables.contains(globals.LIBRARY, global) then
      api.modules[global], owners[#owners + 1] = module, module
    end
  end
  local arguments, results = signatures(tables.append(owners, { types["pkgrun.Wheel"] }))
  for module in tables.sorted(build.modules) do
    local name = module:match "^pkgrun%.rule%.([%w_]+)$"
    if name then
      api.rules[name] = all_fields(assert(RULE_OPTIONS[name], name), types)
      tables.append(arguments, api.rules[name])
    end
  end
  reach(tables.append(results, { LANGUAGE_RESULTS }), types, api.results)
  local reached = tables.copy(api.results)
  reach(tables.append(arguments, { LANGUAGE_ARGUMENTS }), types, reached)
  for name in next, reached do
    api.types[name] = tables.merge(types[name], { fields = all_fields(name, types) })
  end
  return api
end

return M
