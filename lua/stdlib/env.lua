-- Environment variables, traced.
local failure = require "pkgrun.base.failure"
local schema = require "pkgrun.base.schema"
local text = require "pkgrun.base.text"
local trace = require "pkgrun.base.trace"

local M = {}

local getenv = os.getenv

local lookup = trace.probe("env", function(name)
  return "the variable " .. name
end, function(name)
  return getenv(name)
end)

---An empty variable counts as unset.
---@param name string
---@param default? string
---@return string?
function M.get(name, default)
  local value = lookup(schema.value("env.get: the name", name, "string"))
  return value ~= "" and value or default
end

---A variable that must be set.
---@param name string
---@return string
function M.require(name)
  local value = M.get(name)
  if not value then
    failure.raise("the environment variable %s is not set", name)
  end
  return value --[[@as string]]
end

---The non-empty parts of a variable such as PATH.
---@param name string
---@return string[]
function M.paths(name)
  return text.matches(M.get(name) or "", "[^:]+")
end

---The date that reproducible builds give their files, in seconds since 1970.
---@return integer?
---@internal
function M.source_date_epoch()
  local value = M.get "SOURCE_DATE_EPOCH"
  local seconds = value and tonumber(value, 10)
  if value and not seconds then
    failure.raise('SOURCE_DATE_EPOCH must be a whole number of seconds since 1970, not "%s"', value)
  end
  return seconds
end

return failure.public(M)
