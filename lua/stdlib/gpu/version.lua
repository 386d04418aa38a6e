-- Versions of CUDA, such as "12.4". A driver has one too: that of the toolkit that it came with.
local failure = require "pkgrun.base.failure"
local text = require "pkgrun.base.text"

local M = {}

-- The first toolkit with each version of PTX, where the rule below does not give it.
local TOOLKIT_OF_PTX = { ["6.3"] = "10.0", ["6.4"] = "10.1", ["6.5"] = "10.2", ["8.6"] = "12.7", ["8.7"] = "12.8",
  ["8.8"] = "12.9" }
local MAJOR_OF_PTX = { [6] = 9, [7] = 11, [8] = 12, [9] = 13 }

---What a user asks of a wheel.
---@param label string names it in messages
---@param given string|number
---@return string # a major version, one with its minor, or "none"
function M.parse(label, given)
  local word = text.trim(tostring(given)):lower()
  local major, minor = word:match "^cu(%d%d)(%d)$"
  return major and major .. "." .. minor or word:match "^none$" or word:match "^cu(%d%d)$"
    or word:match "^(%d%d?%.%d%d?)%.%d+$" or word:match "^%d%d?%.%d%d?$" or word:match "^%d%d?$"
    or failure.usage('%s: "%s" is not a version of CUDA; write one such as 13 or 12.4, or none', label,
      text.printable(word))
end

---@param version string
---@return integer major
---@return integer minor
function M.split(version)
  local major, minor = version:match "^(%d+)%.?(%d*)"
  return math.tointeger(tonumber(major)) or 0, math.tointeger(tonumber(minor) or 0) or 0
end

---@param a string
---@param b string
---@return boolean
function M.is_before(a, b)
  local a_major, a_minor = M.split(a)
  local b_major, b_minor = M.split(b)
  return a_major < b_major or a_major == b_major and a_minor < b_minor
end

---@param a string?
---@param b string?
---@return string?
function M.later(a, b)
  if not a or b and M.is_before(a, b) then
    return b
  end
  return a
end

---@param isa string the version that PTX declares
---@return string?
function M.of_ptx(isa)
  local major, minor = M.split(isa)
  return TOOLKIT_OF_PTX[isa] or MAJOR_OF_PTX[major] and MAJOR_OF_PTX[major] .. "." .. minor
end

return M
