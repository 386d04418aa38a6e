-- SPDX licence expressions, such as "MIT OR (Apache-2.0 WITH LLVM-exception)".

local spdx = require "pkgrun.metadata.spdx"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

-- Below .dist-info/licenses, the folder for the texts that a repair collects.
M.BUNDLED = "bundled-libraries/"

local indexes = {} ---@type table<string, table<string, string>>

---@param list string
---@return table<string, string> # its identifiers, by their lower case
local function index_of(list)
  if not indexes[list] then
    indexes[list] = {}
    for identifier in list:gmatch "%S+" do
      indexes[list][identifier:lower()] = identifier
    end
  end
  return indexes[list]
end

---@param word string
---@param list string
---@return string? identifier
---@return string? problem
local function look_up(word, list)
  local identifier = index_of(list)[word:lower()]
  if identifier then
    return identifier
  end
  local known = tables.keys(tables.set(text.matches(list, "%S+")))
  return nil, ('"%s" is not an SPDX identifier%s'):format(word, suggest.hint(word, known))
end

---One licence's identifier in its canonical case, or nil if SPDX has no such licence.
---@param word string
---@return string?
function M.identifier(word)
  return index_of(spdx.LICENSES)[word:lower()]
end

---@param word string
---@return string? identifier
---@return string? problem
local function license(word)
  if word:lower():find "^licenseref%-[%w.-]+$" then
    return "LicenseRef-" .. word:sub(#"LicenseRef-" + 1)
  end
  local base, or_later = word:match "^(.-)(%+?)$"
  local identifier, problem = look_up(base, spdx.LICENSES)
  return identifier and identifier .. or_later, problem
end

-- For each kind of word, the kinds that may come next.
local FOLLOWERS = {
  ["("] = { ["("] = true, license = true },
  [")"] = { [")"] = true, operator = true, finish = true },
  operator = { ["("] = true, license = true },
  license = { [")"] = true, operator = true, with = true, finish = true },
  with = { exception = true },
  exception = { [")"] = true, operator = true, finish = true },
}
local KINDS = { ["("] = "(", [")"] = ")", AND = "operator", OR = "operator", WITH = "with" }
local DEPTH_CHANGE = { ["("] = 1, [")"] = -1 }
local SYNTAX = "identifiers are joined by AND, OR and WITH"

---The expression with canonical case and spacing.
---@param expression string
---@return string? expression
---@return string? problem
function M.normalise(expression)
  local words, previous, depth = {}, "(", 0
  for word in expression:gsub("[()]", " %0 "):gmatch "%S+" do
    local kind = KINDS[word:upper()] or (previous == "with" and "exception" or "license")
    depth = depth + (DEPTH_CHANGE[kind] or 0)
    if not FOLLOWERS[previous][kind] or depth < 0 then
      return nil, SYNTAX
    end
    local canonical, problem = word:upper(), nil ---@type string?, string?
    if kind == "license" then
      canonical, problem = license(word)
    elseif kind == "exception" then
      canonical, problem = look_up(word, spdx.EXCEPTIONS)
    end
    if not canonical then
      return nil, problem
    end
    words[#words + 1], previous = canonical, kind
  end
  if depth ~= 0 or not FOLLOWERS[previous].finish then
    return nil, SYNTAX
  end
  return (table.concat(words, " "):gsub("%( ", "("):gsub(" %)", ")"))
end

return M
