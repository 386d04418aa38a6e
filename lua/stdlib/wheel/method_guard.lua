-- Stands between a recipe and the methods of a wheel value, and turns the usual slips into messages.

local failure = require "pkgrun.base.failure"
local fields = require "pkgrun.wheel.fields"
local members = require "pkgrun.wheel.members"
local schema = require "pkgrun.base.schema"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"

local M = {}

-- The fields of pkgrun.Wheel that may be nil.
local OPTIONAL_FIELDS = tables.set {
  "archive", "build_tag", "identity", "interpreter", "metadata", "policies", "shown", "sorted", "sorted_elves",
  "origin", "sbom_is_settled", "variant_label", "variant_to_derive", "splitting", "main", "is_unshared",
}

---Sources are read late, so any method may be the one that finds a source changed, deep in some reader.
---@param metatable table
---@param key string
---@param method function
---@return function
local function guarded(metatable, key, method)
  local exact = schema.without_spare_arguments("w:" .. key, method)
  return failure.entry(function(self, ...)
    if getmetatable(self) ~= metatable then
      failure.raise("%s is a method of the wheel: call it with a colon, as w:%s", key, key)
    end
    local ok, result = failure.try(exact, self, ...)
    if not ok then
      members.blame_source(self, result)
      error(result, 0)
    end
    return result
  end)
end

---@param key any
---@param methods table<string, function>
local function refuse_unknown(key, methods)
  if fields.FIELDS[key] then
    failure.raise('a wheel has no field "%s": read w.metadata or w:tags(), and change it with w:set', key)
  end
  local names = tables.append(tables.keys(methods), { "metadata" })
  failure.raise('a wheel has no field or method "%s"%s', tostring(key), suggest.hint(tostring(key), names))
end

---@param class table<string, function>
---@return metatable
function M.metatable(class)
  local metatable, methods = { __name = "wheel" }, {}
  for key, method in next, class do
    methods[key] = guarded(metatable, key, method)
  end
  function metatable.__index(_, key)
    if not (methods[key] or OPTIONAL_FIELDS[key]) then
      refuse_unknown(key, methods)
    end
    return methods[key]
  end

  function metatable.__newindex(w, key, value)
    if not OPTIONAL_FIELDS[key] then
      refuse_unknown(key, methods)
    end
    rawset(w, key, value)
  end

  return metatable
end

return M
