-- The variant of a wheel value: the label in its file name, and its variant.json.

local failure = require "pkgrun.base.failure"
local members = require "pkgrun.wheel.members"
local metadata = require "pkgrun.metadata.variant"
local name = require "pkgrun.metadata.name"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Variant
---@field label string Ends the file name.
---@field properties? string[] By default they are taken from the binaries, when the wheel is written.
---@field providers? table<string, table> For each namespace other than "nvidia", as PEP 850 has them.

local FIELDS = { label = "string!", properties = "strings", providers = "named" }
local MEMBER = metadata.MEMBER

---@param given string|table
---@param label string Names the field in messages.
---@return pkgrun.Variant? # Nil stands for a plain wheel.
function M.checked(given, label)
  if given == "" or type(given) == "table" and not next(given) then
    return nil
  end
  local variant = schema.check(label, type(given) == "string" and { label = given } or given, FIELDS)
  local is_null = variant.label == metadata.NULL
  if not name.is_variant_label(variant.label) then
    failure.raise('%s: the label "%s" is invalid: it has lower-case letters, digits, "." and "_" only', label,
      text.printable(variant.label))
  elseif variant.properties and is_null ~= (#variant.properties == 0) then
    failure.raise('%s: the variant without properties, and no other, has the label "null"', label)
  end
  for namespace, provider in tables.sorted(variant.providers or {}) do
    schema.value(("%s: the provider of %s"):format(label, namespace), provider, "named")
  end
  if is_null then
    variant.properties = {}
  end
  if variant.properties then
    metadata.document(variant, label)
  end
  return variant
end

---@param w pkgrun.Wheel
---@param variant pkgrun.Variant With its properties.
local function put(w, variant)
  members.put(w, MEMBER, metadata.format(metadata.document(variant --[[@as any]], "variant")), { replace = true })
end

---@param w pkgrun.Wheel
---@param variant? pkgrun.Variant Checked.
function M.set(w, variant)
  members.remove(w, { members.expand(w, MEMBER) })
  w.variant_label, w.variant_to_derive = variant and variant.label, nil
  if variant and variant.properties then
    put(w, variant)
  else
    w.variant_to_derive = variant
  end
end

---Makes variant.json follow the binaries as they are now, if its properties were not given.
---@param w pkgrun.Wheel
function M.refresh(w)
  if w.variant_to_derive then
    local properties = require("pkgrun.gpu.properties").of(require("pkgrun.repair.gpu_members").of(w))
    put(w, tables.merge(w.variant_to_derive, { properties = properties }))
  elseif w.variant_label then
    M.read_label(w, w.variant_label)
  end
end

---The label that variant.json describes, or nil if there is no such file and none is expected.
---@param w pkgrun.Wheel
---@param expected? string
---@return string?
function M.read_label(w, expected)
  local member = w.members[members.expand(w, MEMBER)]
  if not member then
    return expected and failure.raise("the file name has the variant label %s, but there is no %s", expected, MEMBER)
  elseif (member.content or member.entry).size > metadata.MAX_SIZE then
    failure.raise("%s is over the limit of %d MiB", member.name, metadata.MAX_SIZE >> 20)
  end
  return select(2, metadata.parse(members.read(member), member.name, expected))
end

return M
