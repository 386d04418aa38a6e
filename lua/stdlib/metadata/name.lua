-- Project names, and the file name of a wheel.

local failure = require "pkgrun.base.failure"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Tags Each list is a sorted set; a wheel suits every combination of the three.
---@field python string[]
---@field abi string[]
---@field platform string[]

---@class pkgrun.WheelName
---@field name string As the file spells it.
---@field version string
---@field build? string
---@field tags pkgrun.Tags
---@field label? string Of a variant (PEP 825).

---Whether this may name a project or an extra.
---@param name string
---@return boolean
function M.is_valid(name)
  return name:find "^%w[%w._-]*$" ~= nil and name:find "%w$" ~= nil
end

---The form in which names are compared: "Foo._Bar" gives "foo-bar".
---@param name string
---@return string
function M.normalise(name)
  return (name:lower():gsub("[._-]+", "-"))
end

---The form that stands in file and directory names: "Foo._Bar" gives "foo_bar".
---@param name string
---@return string
function M.escape(name)
  return (name:lower():gsub("[._-]+", "_"))
end

---@param build string
---@return boolean
function M.is_build_tag(build)
  return build:find "^%d[%w._]*$" ~= nil
end

---@param label string
---@return boolean
function M.is_variant_label(label)
  return label:find "^[%l%d_.]+$" ~= nil
end

---The sorted set of the tags in these words, each of which may join several with dots.
---@param words string[]
---@return string[]? tags Nil if there are none, or if one is malformed.
function M.tag_set(words)
  local tags = text.split(table.concat(words, "."):lower(), ".")
  for _, tag in ipairs(tags) do
    if not tag:find "^[%w_]+$" then
      return nil
    end
  end
  return tags[1] and tables.keys(tables.set(tags))
end

---Gathers triples such as "py2.py3-none-any".
---@param triples string[]
---@return pkgrun.Tags? tags Nil if there are none, or if one is malformed.
function M.parse_tags(triples)
  local pythons, abis, platforms = {}, {}, {}
  for index, triple in ipairs(triples) do
    pythons[index], abis[index], platforms[index] = triple:match "^([^-]+)%-([^-]+)%-([^-]+)$"
    if not pythons[index] then
      return nil
    end
  end
  local python, abi, platform = M.tag_set(pythons), M.tag_set(abis), M.tag_set(platforms)
  return python and abi and platform and { python = python, abi = abi, platform = platform }
end

---@param tags pkgrun.Tags
---@return string
function M.format_tags(tags)
  return table.concat(tags.python, ".") .. "-" .. table.concat(tags.abi, ".") .. "-" .. table.concat(tags.platform, ".")
end

---Splits the file name of a wheel. Capitals, dots and unsorted tags are accepted, since older tools wrote them.
---@param file string Without its directory.
---@return pkgrun.WheelName
function M.parse(file)
  local parts = text.split(file:match "^(.*)%.whl$" or "", "-")
  local build, label
  -- A build tag starts with a digit, and a Python tag does not.
  if #parts > 5 and parts[3]:find "^%d" then
    build = table.remove(parts, 3)
  end
  if #parts == 6 and M.is_variant_label(parts[6]) then
    label = table.remove(parts)
  end
  local tags = #parts == 5 and M.parse_tags { table.concat(parts, "-", 3) }
  if not (tags and M.is_valid(parts[1]) and parts[2]:find "^[%w.!+_]+$" and M.is_build_tag(build or "0")) then
    failure.raise("%s is not named as a wheel: NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM[-VARIANT].whl",
      text.printable(file))
  end
  return { name = parts[1], version = parts[2], build = build, tags = tags, label = label }
end

---@param parts pkgrun.WheelName
---@return string
function M.format(parts)
  local build = parts.build and "-" .. parts.build or ""
  local label = parts.label and "-" .. parts.label or ""
  return ("%s-%s%s-%s%s.whl"):format(parts.name, parts.version, build, M.format_tags(parts.tags), label)
end

return M
