-- The globals of a recipe. The library's modules load when first used, and any other name is an error.
local build = require "pkgrun.native.build"
local failure = require "pkgrun.failure"
local fingerprint = require "pkgrun.recipe.fingerprint"
local rule = require "pkgrun.recipe.rule"
local schema = require "pkgrun.schema"
local secrets = require "pkgrun.secrets"
local steps = require "pkgrun.recipe.steps"
local suggest = require "pkgrun.suggest"
local tables = require "pkgrun.tables"
local traced_lua = require "pkgrun.recipe.traced_lua"

local M = {}

M.LIBRARY = {
  "elf", "env", "exec", "fs", "git", "host", "json", "log", "path", "python", "release", "sh", "toml", "wheel", "zip",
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

---@param options pkgrun.Options
---@return table
function M.new(options)
  local environment, is_library = {}, tables.set(M.LIBRARY)
  local known = tables.merge(_G, traced_lua.globals(environment), {
    _G = environment,
    option = options:global(),
    rule = rules(),
    secret = failure.entry(secret),
    step = steps.curry(steps.declare),
  })
  fingerprint.name(environment, "the globals")
  for name, value in pairs(known) do
    if value ~= _G[name] then
      fingerprint.name(value, "the global " .. name)
    end
  end
  return setmetatable(environment, {
    __index = function(_, name)
      if known[name] == nil and is_library[name] then
        known[name] = require("pkgrun." .. name)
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
end

return M
