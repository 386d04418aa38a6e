-- Which releases a version specifier admits. Only the numbers of a release count: 2.1rc1 and 2.1+cu130 are 2.1.

local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@param version string
---@return number[]
function M.release(version)
  return tables.map(text.matches(version:gsub("^v?%d+!", ""):match "%d[%d.]*" or "", "%d+"), tonumber)
end

---@param a number[]
---@param b number[]
---@param length integer how many parts to compare
---@return number order negative if `a` comes first
local function compare(a, b, length)
  for index = 1, length do
    if (a[index] or 0) ~= (b[index] or 0) then
      return (a[index] or 0) - (b[index] or 0)
    end
  end
  return 0
end

---@param specifiers string such as ">=2.1, <3"; an empty one admits all
---@param release number[]
---@return boolean
function M.admits(specifiers, release)
  for operator, operand in specifiers:gmatch "([=!~<>]+)%s*([^%s,)]+)" do
    local bound = M.release(operand)
    local order = compare(release, bound, text.ends(operand, "*") and #bound or math.max(#bound, #release))
    local holds = {
      ["=="] = order == 0,
      ["==="] = order == 0,
      ["!="] = order ~= 0,
      ["<"] = order < 0,
      ["<="] = order <= 0,
      [">"] = order > 0,
      [">="] = order >= 0,
      ["~="] = order >= 0 and compare(release, bound, #bound - 1) == 0,
    }
    if not holds[operator] then
      return false
    end
  end
  return true
end

return M
