-- Dependency specifiers (PEP 508): checking them, and tying them to an extra.

local name = require "pkgrun.metadata.name"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local version = require "pkgrun.metadata.version"

local M = {}

local VARIABLES = tables.set {
  "python_version", "python_full_version", "os_name", "sys_platform", "platform_release", "platform_system",
  "platform_version", "platform_machine", "platform_python_implementation", "implementation_name",
  "implementation_version", "extra", "extras", "dependency_groups",
  "variant_label", "variant_properties", "variant_features", "variant_namespaces",
  -- Older spellings, which installers still read.
  "os.name", "sys.platform", "platform.version", "platform.machine", "platform.python_implementation",
  "python_implementation",
}
local COMPARISONS = { "===", "[=!~<>]=", "[<>]", "in%f[%W]", "not%s+in%f[%W]" }

---@param marker string
---@param position integer
---@return integer? after
local function skip_operand(marker, position)
  local word, after = marker:match("^%s*([%l_.]+)()", position)
  return VARIABLES[word] and after or marker:match('^%s*"[^"]*"()', position) or marker:match("^%s*'[^']*'()", position)
end

---@param marker string
---@param position integer
---@return integer? after
local function skip_comparison(marker, position)
  local left = skip_operand(marker, position)
  if left then
    for _, comparison in ipairs(COMPARISONS) do
      local after = marker:match("^%s*" .. comparison .. "()", left)
      if after then
        return skip_operand(marker, after)
      end
    end
  end
end

---The terms of a marker that must all hold: what its outermost "and"s join, or the whole if it has an outer "or".
---@param marker string
---@return string[]? terms Nil if the marker is invalid.
local function conjunction(marker)
  local terms, start, position, depth, has_or = {}, 1, 1, 0, false
  while true do
    local opened, comparison = marker:match("^([%s(]*)()", position)
    local compared = skip_comparison(marker, comparison)
    if not compared then
      return nil
    end
    local closed, finish, word, after = marker:match("^([%s)]*)()(%l*)()", compared)
    depth = depth + select(2, opened:gsub("%(", "")) - select(2, closed:gsub("%)", ""))
    if depth == 0 then
      terms[#terms + 1], start = text.trim(marker:sub(start, finish - 1)), after
      has_or = has_or or word == "or"
    end
    if depth == 0 and finish > #marker then
      return has_or and { text.trim(marker) } or terms
    elseif depth < 0 or (word ~= "and" and word ~= "or") then
      return nil
    end
    position = after
  end
end

---A URL may hold a semicolon, so there only one after a space starts the marker.
---@param requirement string
---@return string head
---@return string? marker
local function split(requirement)
  local head, marker = requirement:match(requirement:find "^[^;]*@" and "^([^@]*@%s*%S+)%s+;(.*)" or "^([^;]*);(.*)")
  return text.trim(head or requirement), marker and text.trim(marker)
end

---What is wrong with a requirement, or nil.
---@param requirement string
---@return string?
function M.problem(requirement)
  local head, marker = split(requirement)
  local project, rest = head:match "^([%w._-]*)%s*(.*)"
  local extras, constraint = rest:match "^%[([^%]]*)%]%s*(.*)"
  constraint = constraint or rest
  if not name.is_valid(project) then
    return "it must start with a project's name"
  end
  if extras and extras:find "%S" then
    for _, extra in ipairs(text.split(extras, ",")) do
      if not name.is_valid(text.trim(extra)) then
        return "the brackets must hold names of extras, with commas between them"
      end
    end
  end
  if text.starts(constraint, "@") then
    if not constraint:find "^@%s*%S+$" then
      return 'a URL must follow the "@", with a space between it and any ";"'
    end
  elseif constraint ~= "" and not version.is_specifier(constraint:match "^%((.*)%)$" or constraint) then
    return 'versions are written as in "numpy>=1.26,<3"'
  end
  if marker and not conjunction(marker) then
    return "markers are written as in `python_version < \"3.11\" and os_name == \"posix\"`"
  end
end

---@param head string
---@param marker string
---@return string
local function join(head, marker)
  return marker == "" and head or head .. (head:find "@" and " ; " or "; ") .. marker
end

---The same requirement, applying only when an extra is asked for.
---@param requirement string
---@param extra string
---@return string
function M.with_extra(requirement, extra)
  local head, marker = split(requirement)
  local condition = ('extra == "%s"'):format(extra)
  return join(head, marker and ("(%s) and %s"):format(marker, condition) or condition)
end

---@param term string
---@return string
local function unwrap(term)
  return term:find "^%b()$" and text.trim(term:sub(2, -2)) or term
end

---Poetry gives a requirement that several extras share one line, with `extra == "a" or extra == "b"`.
---@param term string
---@return string[]? extras Nil if the term asks anything else.
local function extras_in(term)
  local extras, choices, position = {}, unwrap(term) .. " or ", 1
  while position <= #choices do
    local extra, after = choices:match("^extra%s*==%s*[\"']([%w._-]+)[\"']%s*or%s*()", position)
    if not extra then
      return nil
    end
    extras[#extras + 1], position = name.normalise(extra), after
  end
  return extras
end

---Undoes `with_extra`, in the spellings of other tools too.
---@param requirement string
---@return string requirement
---@return string[]? extras Those that each bring it in.
function M.without_extras(requirement)
  local head, marker = split(requirement)
  local terms = marker and conjunction(marker) or {}
  for index, term in ipairs(terms) do
    local extras = extras_in(term)
    if extras then
      table.remove(terms, index)
      return join(head, unwrap(table.concat(terms, " and "))), extras
    end
  end
  return requirement
end

---@class pkgrun.Requirement
---@field name string In normal form, as the extras are.
---@field extras string[] Those that it asks for.
---@field specifiers string Empty if any version will do.
---@field only_for? string[] The extras that each bring it in.

---Takes a requirement apart. A marker is taken to hold, unless it names extras.
---@param requirement string
---@return pkgrun.Requirement
function M.parse(requirement)
  local project, rest = split(requirement):match "^([%w._-]*)%s*(.*)"
  local extras, constraint = rest:match "^%[([^%]]*)%](.*)"
  return {
    name = name.normalise(project),
    extras = tables.map(text.matches(extras or "", "[%w._-]+"), name.normalise),
    specifiers = (constraint or rest):gsub("@.*", ""):gsub("[%s()]", ""),
    only_for = select(2, M.without_extras(requirement)),
  }
end

return M
