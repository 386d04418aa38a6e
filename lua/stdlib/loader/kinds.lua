-- `allow`, which waives kinds of findings.
local entries = require "pkgrun.findings.entries"
local failure = require "pkgrun.base.failure"
local pattern = require "pkgrun.sys.pattern"
local suggest = require "pkgrun.base.suggest"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local KINDS = entries.BY_NAME

---For each kind that is waived, true or the patterns of the members in which it is.
---@param allow? string[] each KIND or KIND:GLOB
---@return table<string, true|string[]>
function M.allowed(allow)
  local allowed = {}
  for _, given in ipairs(allow or {}) do
    local kind, members = given:match "^%s*([^:]-)%s*:%s*(.-)%s*$"
    kind = kind or text.trim(given)
    if not KINDS[kind] then
      local all = tables.keys(KINDS)
      failure.usage('allow: "%s" is not a kind of finding%s', text.printable(kind),
        suggest.hint(kind, all, "pkgrun help findings lists them"))
    elseif KINDS[kind].cannot_waive then
      failure.usage('allow: findings of the kind "%s" cannot be waived', kind)
    elseif members == "" then
      failure.usage('allow: "%s" has no pattern after the colon; write "%s" for every member', given, kind)
    elseif not members then
      allowed[kind] = true
    elseif allowed[kind] ~= true then
      allowed[kind] = tables.append(allowed[kind] or {}, { members })
    end
  end
  return allowed
end

---The entries of `allow` that waive any of these findings. One that this version cannot read waives none.
---@param problems pkgrun.Problem[]
---@param allow? string[]
---@return string[]
function M.used(problems, allow)
  return tables.filter(tables.unique(allow or {}), function(entry)
    local is_valid, left = failure.try(M.without_allowed, problems, { entry })
    return is_valid and #left < #problems
  end)
end

---@param problems pkgrun.Problem[]
---@param allow? string[]
---@return pkgrun.Problem[]
function M.without_allowed(problems, allow)
  local allowed = M.allowed(allow)
  return tables.filter(problems, function(problem)
    assert(KINDS[problem.kind], problem.kind .. " is missing from findings/catalogue.lua")
    local where = allowed[problem.kind]
    if type(where) == "table" then
      return not (problem.member and pattern.matches(where, problem.member))
    end
    return not where
  end)
end

return M
