-- The globals of a recipe. The library's modules load when first used, and any other name is an error.
local build = require "pkgrun.native.build"
local failure = require "pkgrun.base.failure"
local fingerprint = require "pkgrun.recipe.fingerprint"
local path = require "pkgrun.path"
local rule = require "pkgrun.recipe.rule"
local schema = require "pkgrun.base.schema"
local secrets = require "pkgrun.output.secrets"
local steps = require "pkgrun.recipe.steps"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local trace = require "pkgrun.base.trace"
local traced_lua = require "pkgrun.recipe.traced_lua"

local M = {}

M.LIBRARY = {
  "elf", "env", "exec", "fs", "git", "host", "json", "log", "path", "python", "release", "sh", "tar", "toml", "wheel",
  "zip",
}

---Returns its value, and masks it from then on.
---@generic T: string?
---@param value T
---@return T
local function secret(value)
  if value then
    secrets.add(schema.value("secret: the value", value, "string"))
  end
  return value
end

---@return table
local function rules()
  return setmetatable({ define = rule.define }, {
    __index = function(_, name)
      if build.modules["pkgrun.rule." .. tostring(name)] then
        return (require("pkgrun.rule." .. name))
      end
      local names = { "define" }
      for module in tables.sorted(build.modules) do
        names[#names + 1] = module:match "^pkgrun%.rule%.([^.]+)$"
      end
      failure.raise('there is no rule "%s"%s', name, suggest.hint(tostring(name), names))
    end,
  })
end

---The path of the checkout, or of a place beside it, differs in a copy without a trace in what the step then reads.
---@return table
local function traced_path()
  local function absolute(name)
    local result = path.absolute(name)
    if not path.is_absolute(name) and not path.is_within(path.dirname(result), ".") then
      trace.learnt_place()
    end
    return result
  end
  local traced = tables.merge(path, { absolute = failure.entry(absolute) })
  fingerprint.name(traced.absolute, "the global path.absolute")
  return traced
end

---A module may register its functions in one of the library's tables, as in `string.trim = ...`. Any step can reach
---them there without capturing anything.
---@param originals table<string, { live: table, copy: table }>
---@return table<string, table>
local function find_additions(originals)
  local additions = {}
  for name, original in pairs(originals) do
    for key, value in next, original.live do
      if not rawequal(value, original.copy[key]) then
        additions[name] = tables.merge(additions[name], { [key] = value })
      end
    end
  end
  return additions
end

---@param options pkgrun.Options
---@return table environment
---@return fun(): table<string, table> find_additions what the recipe has put into the tables among the globals
function M.new(options)
  local environment, is_library, originals = {}, tables.set(M.LIBRARY), {}
  local known = tables.merge(_G, traced_lua.globals(environment), {
    _G = environment,
    option = options:global(),
    path = traced_path(),
    rule = rules(),
    secret = failure.entry(secret),
    step = steps.curry(steps.declare),
  })
  local function watch(name)
    if type(known[name]) == "table" then
      originals[name] = { live = known[name], copy = tables.copy(known[name]) }
    end
  end
  fingerprint.name(environment, "the globals")
  for name, value in pairs(known) do
    watch(name)
    if value ~= _G[name] then
      fingerprint.name(value, "the global " .. name)
    end
  end
  setmetatable(environment, {
    __index = function(_, name)
      if known[name] == nil and is_library[name] then
        known[name] = require("pkgrun." .. name)
        watch(name)
      elseif known[name] == nil then
        local hint = suggest.hint(tostring(name), tables.append(tables.keys(known), M.LIBRARY))
        failure.raise('unknown global "%s"%s', name, hint)
      end
      return known[name]
    end,
    __newindex = function(_, name)
      failure.raise('cannot assign to the global "%s"; declare it with `local`', name)
    end,
  })
  return environment, function()
    return find_additions(originals)
  end
end

return M
