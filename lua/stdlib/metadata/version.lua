-- Versions and version specifiers, as PEP 440 spells them.

local text = require "pkgrun.base.text"

local M = {}

-- The optional parts of a version, in order: each accepted word and its normal form, longer words first.
local SUFFIXES = {
  {
    { "alpha", "a" }, { "a", "a" }, { "beta", "b" }, { "b", "b" },
    { "preview", "rc" }, { "pre", "rc" }, { "rc", "rc" }, { "c", "rc" },
  },
  { { "post", ".post" }, { "rev", ".post" }, { "r", ".post" }, implicit = ".post" },
  { { "dev", ".dev" } },
}

local OPERATORS = { ["=="] = true, ["!="] = true, ["~="] = true, ["<"] = true, ["<="] = true, [">"] = true,
  [">="] = true }

---Numbers stay text, since a time stamp or a hash may not fit an integer.
---@param digits string
---@return string
local function number(digits)
  return digits:match "[1-9]%d*" or "0"
end

---@param rest string
---@return string? release
---@return string rest
local function take_release(rest)
  local parts, position = {}, 1
  local digits, after = rest:match "^(%d+)()"
  while digits do
    parts[#parts + 1], position = number(digits), after
    digits, after = rest:match("^%.(%d+)()", position)
  end
  return parts[1] and table.concat(parts, "."), rest:sub(position)
end

---@param rest string
---@param words table One of SUFFIXES.
---@return string suffix Empty if there is none.
---@return string rest
local function take_suffix(rest, words)
  for _, word in ipairs(words) do
    local digits, after = rest:match("^[._-]?" .. word[1] .. "[._-]?(%d*)(.*)")
    if digits then
      return word[2] .. number(digits), after
    end
  end
  local digits, after = rest:match "^%-(%d+)(.*)"
  if digits and words.implicit then
    return words.implicit .. number(digits), after
  end
  return "", rest
end

---The normal form of a local version label (what follows the "+"), or nil if it is invalid.
---@param label string
---@return string?
local function normalise_local(label)
  local parts = text.split((label:lower():gsub("[_-]", ".")), ".")
  for index, part in ipairs(parts) do
    if not part:find "^[a-z0-9]+$" then
      return nil
    end
    parts[index] = part:find "^%d+$" and number(part) or part
  end
  return parts[1] and table.concat(parts, ".")
end

---The normal form of a version, or nil if it is invalid: "v1.0-Beta_2" gives "1.0b2".
---@param version string
---@return string?
function M.normalise(version)
  local public, plus, label = text.trim(version):lower():match "^v?([^+]*)(%+?)(.*)"
  local epoch = public:match "^(%d+)!"
  local result, rest = take_release(public:sub(epoch and #epoch + 2 or 1))
  local normal_label = plus == "" and "" or normalise_local(label)
  if not (result and normal_label) then
    return nil
  end
  for _, words in ipairs(SUFFIXES) do
    local suffix
    suffix, rest = take_suffix(rest, words)
    result = result .. suffix
  end
  if epoch and number(epoch) ~= "0" then
    result = number(epoch) .. "!" .. result
  end
  return rest == "" and result .. plus .. normal_label or nil
end

---Whether two spellings name the same version. Trailing zeros do not count: 1.0 is 1.0.0.
---@param a string
---@param b string
---@return boolean
function M.equal(a, b)
  local function key(version)
    local normal = M.normalise(version) or version
    local release, rest = normal:match "^([%d!.]*%d)(.*)"
    local parts = text.split(release or "", ".")
    while #parts > 1 and parts[#parts] == "0" do
      parts[#parts] = nil
    end
    return table.concat(parts, ".") .. (rest or normal)
  end
  return key(a) == key(b)
end

---Compares plain dotted numbers, such as "3.4.19". A missing part is zero.
---@param dotted string
---@param ceiling string
---@return boolean
function M.numbers_at_most(dotted, ceiling)
  local next_limit = ceiling:gmatch "%d+"
  for part in dotted:gmatch "%d+" do
    local have, limit = tonumber(part), tonumber(next_limit() or "0")
    if have ~= limit then
      return have < limit
    end
  end
  return true
end

---@param clause string
---@return boolean
local function is_clause(clause)
  local operator, operand = text.trim(clause):match "^([=!~<>]*)%s*(.*)"
  if operator == "===" then
    return operand:find "^[^%s;)]+$" ~= nil
  end
  local prefix = operand:match "^(.*)%.%*$"
  local version = OPERATORS[operator] and not operand:find "%s" and M.normalise(prefix or operand)
  if not version then
    return false
  elseif operator == "==" or operator == "!=" then
    return not prefix or version:find "^[%d!.]+$" ~= nil
  end
  return not prefix and not version:find "%+" and (operator ~= "~=" or version:find "^[%d!]+%.%d" ~= nil)
end

---Whether this is a list of clauses such as ">=3.9, !=3.11.*".
---@param specifiers string
---@return boolean
function M.is_specifier(specifiers)
  for clause in (specifiers:gsub(",%s*$", "") .. ","):gmatch "([^,]*)," do
    if not is_clause(clause) then
      return false
    end
  end
  return true
end

return M
