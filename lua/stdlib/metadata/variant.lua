-- The metadata of wheel variants (PEP 825): a wheel's variant.json, and the file that an index has for a release.

local failure = require "pkgrun.base.failure"
local json = require "pkgrun.json"
local name = require "pkgrun.metadata.name"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---From namespace to feature to the sorted values, of which a machine must have one.
---@alias pkgrun.VariantProperties table<string, table<string, string[]>>

---@class pkgrun.VariantDocument
---@field variants table<string, pkgrun.VariantProperties> By label.
---@field providers? table<string, table> By namespace.
---@field [string] any

M.MEMBER = ".dist-info/variant.json"
M.MAX_SIZE = 1 << 20
M.NULL = "null"

local SCHEMA = "https://variants-schema.wheelnext.dev/peps/850/v0.2.0.json"
local PRIORITIES = "default-priorities"

-- uv has this provider built in, and knows it only by both fields.
local NVIDIA = {
  requires = { "nvidia-variant-provider" },
  ["plugin-api"] = "nvidia_variant_provider.plugin:NvidiaVariantPlugin",
}

---@param property string
---@param label string Names the field in messages.
---@return string namespace
---@return string feature
---@return string value
local function split(property, label)
  local namespace, feature, value = property:match "^%s*([%l%d_]+)%s*::%s*([%l%d_]+)%s*::%s*([%l%d_.]+)%s*$"
  if not namespace then
    failure.raise('%s: "%s" is invalid: a property is written in lower case, as in "nvidia :: sm_arch :: 90_real"',
      label, text.printable(property))
  end
  return namespace, feature, value
end

---A variant's own file. Namespaces take priority in the order of their first mention.
---@param variant { label: string, properties: string[], providers?: table<string, table> }
---@param label string Names the field in messages.
---@return pkgrun.VariantDocument
function M.document(variant, label)
  local properties, namespaces, providers = json.object(), {}, {}
  for _, property in ipairs(variant.properties) do
    local namespace, feature, value = split(property, label)
    if not properties[namespace] then
      properties[namespace], namespaces[#namespaces + 1] = {}, namespace
    end
    local values = tables.append({ value }, properties[namespace][feature])
    properties[namespace][feature] = tables.keys(tables.set(values))
  end
  local known = tables.merge({ nvidia = NVIDIA }, variant.providers)
  -- Even the null variant has to name a namespace.
  namespaces = namespaces[1] and namespaces or tables.keys(variant.providers or known)
  for _, namespace in ipairs(namespaces) do
    providers[namespace] = known[namespace]
      or failure.raise('%s: say which package knows the namespace "%s", as in providers = { %s = { requires = '
        .. '{ "NAME" } } }', label, namespace, namespace)
  end
  return {
    ["$schema"] = SCHEMA,
    [PRIORITIES] = { namespace = namespaces },
    providers = providers,
    variants = { [variant.label] = properties },
  }
end

---@param document pkgrun.VariantDocument
---@return string
function M.format(document)
  return json.encode(document, { indent = 2 }) .. "\n"
end

---@param value any
---@param depth integer How many objects lie around the lists of strings.
---@return boolean
local function is_nested_strings(value, depth)
  if type(value) ~= "table" then
    return false
  end
  for key, item in next, value do
    local fits_list = depth == 0 and type(key) == "number" and type(item) == "string"
    if not (fits_list or depth > 0 and type(key) == "string" and is_nested_strings(item, depth - 1)) then
      return false
    end
  end
  return true
end

---Reads a wheel's variant.json.
---@param source string
---@param origin string Names it in messages.
---@param expected? string The label in the wheel's file name.
---@return pkgrun.VariantDocument
---@return string label
function M.parse(source, origin, expected)
  local document = json.decode(source, origin)
  local priorities = type(document) == "table" and document[PRIORITIES]
  if type(priorities) ~= "table" or not is_nested_strings(priorities.namespace, 0)
    or not is_nested_strings(document.variants, 3) or type(document.providers or {}) ~= "table" then
    failure.raise('%s is not laid out as PEP 825 says, with "%s" and "variants"', origin, PRIORITIES)
  end
  local labels = tables.keys(document.variants)
  if #labels ~= 1 or not name.is_variant_label(labels[1]) or labels[1] ~= (expected or labels[1]) then
    failure.raise("%s must describe just %s, but has %s", origin, expected and "the variant " .. expected
      or "one variant", labels[1] and text.printable(table.concat(labels, " and ")) or "none")
  end
  return document, labels[1]
end

---@param into table
---@param from table
---@param what string
---@param origin string
local function merge_fields(into, from, what, origin)
  for key, value in tables.sorted(from) do
    if into[key] ~= nil and json.encode(into[key]) ~= json.encode(value) then
      failure.raise('%s disagrees with another wheel of its release about %s "%s"', origin, what, text.printable(key))
    end
    into[key] = value
  end
end

---@param order string[]
---@param more string[]
---@param origin string
local function merge_order(order, more, origin)
  tables.append(order, tables.without(more, order))
  if table.concat(tables.without(order, tables.without(order, more)), " ") ~= table.concat(more, " ") then
    failure.raise("%s puts the namespaces in another order than the other wheels of its release: %s", origin,
      text.printable(table.concat(more, ", ")))
  end
end

---The file for a whole release.
---@param documents table<string, pkgrun.VariantDocument> By the wheels' names.
---@return pkgrun.VariantDocument
function M.merge(documents)
  local origins = tables.keys(documents)
  -- The longest list of namespaces settles the most of their order.
  table.sort(origins, function(a, b)
    local longer_by = #documents[a][PRIORITIES].namespace - #documents[b][PRIORITIES].namespace
    return longer_by > 0 or longer_by == 0 and a < b
  end)
  local merged, priorities, order, providers, variants = {}, {}, {}, {}, {}
  for _, origin in ipairs(origins) do
    local rest, own_priorities = tables.copy(documents[origin]), tables.copy(documents[origin][PRIORITIES])
    merge_fields(variants, rest.variants, "the properties of the label", origin)
    merge_fields(providers, rest.providers or {}, "the provider of", origin)
    merge_order(order, own_priorities.namespace, origin)
    rest.variants, rest.providers, rest[PRIORITIES], own_priorities.namespace = nil, nil, nil, nil
    merge_fields(priorities, own_priorities, "the priority of each", origin)
    merge_fields(merged, rest, "the field", origin)
  end
  merged[PRIORITIES], merged.variants = tables.merge(priorities, { namespace = order }), variants
  if next(providers) then
    merged.providers = providers
  end
  return merged
end

return M
