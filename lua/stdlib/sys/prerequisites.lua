-- Reads a compiler's list of the files that it has read, which is written as the rules of a Makefile.
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local text = require "pkgrun.base.text"

local M = {}

local HELD_SPACE = "\0"

---An odd number of backslashes escapes a space, and each pair before it stands for one.
---@param backslashes string
---@return string
local function unescape_space(backslashes)
  return ("\\"):rep(#backslashes // 2) .. (#backslashes % 2 == 1 and HELD_SPACE or " ")
end

---@param depfile string
---@return string[] # the prerequisites of all rules
function M.read(depfile)
  local names = {}
  for _, line in ipairs(text.lines((text.clean(file.read(depfile)):gsub("\\\n", " ")))) do
    local prerequisites = (line .. " "):match ":%s(.*)" or line:match ":(.*)"
    if not prerequisites and line:find "^%s*[^%s#]" then
      failure.raise('%s is no depfile: the line "%s" has no colon', depfile, text.printable(text.head(line, 60)))
    elseif prerequisites and not line:find "^%s*#" then
      for word in prerequisites:gsub("(\\+) ", unescape_space):gmatch "%S+" do
        names[#names + 1] = word:gsub(HELD_SPACE, " "):gsub("\\([#:])", "%1"):gsub("%$%$", "$")
      end
    end
  end
  return names
end

return M
