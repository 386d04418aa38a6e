-- A step's `depfile`: the list of files that a compiler has read, as the rules of a Makefile.
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local file_states = require "pkgrun.native.file_states"
local path = require "pkgrun.path"
local stamps = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local HELD_SPACE = "\0"

---An odd number of backslashes escapes a space, and each pair before it stands for one.
---@param backslashes string
---@return string
local function unescape_space(backslashes)
  return ("\\"):rep(#backslashes // 2) .. (#backslashes % 2 == 1 and HELD_SPACE or " ")
end

---@param source string
---@param label string
---@return string[] # the prerequisites of all rules
local function parse(source, label)
  local names = {}
  for _, line in ipairs(text.lines((text.clean(source):gsub("\\\n", " ")))) do
    local prerequisites = (line .. " "):match ":%s(.*)" or line:match ":(.*)"
    if not prerequisites and line:find "^%s*[^%s#]" then
      failure.raise('%s is no depfile: the line "%s" has no colon', label, text.printable(text.head(line, 60)))
    elseif prerequisites and not line:find "^%s*#" then
      for word in prerequisites:gsub("(\\+) ", unescape_space):gmatch "%S+" do
        names[#names + 1] = word:gsub(HELD_SPACE, " "):gsub("\\([#:])", "%1"):gsub("%$%$", "$")
      end
    end
  end
  return names
end

---Call it when the step's commands have succeeded.
---@param recorder pkgrun.StepRecorder
---@param started integer when they began, by the file system's clock
function M.read(recorder, started)
  local step, listed = recorder.step, {}
  local depfiles, unmatched = recorder.run.state:expand(step.depfile --[=[@as string[]]=])
  if unmatched[1] then
    failure.raise("it did not make its depfile %s; with gcc, clang or nvcc, pass -MD -MF FILE", unmatched[1])
  end
  local cwd = type(step.run) == "table" and step.run.cwd or ""
  for _, depfile in ipairs(depfiles) do
    for _, name in ipairs(parse(file.read(depfile), depfile)) do
      listed[#listed + 1] = path.join(cwd, name)
    end
  end
  local names = tables.filter(tables.unique(recorder:names(listed)), function(name)
    return not recorder.seen[name]
  end)
  recorder:observe(names)
  -- These are hashed only now, so their times must show that the compiler saw the same.
  for i, stamp in ipairs(file_states.stamps(names)) do
    if not stamp then
      recorder.unskippable = ("its depfile names %s, which does not exist"):format(names[i])
    elseif stamps.parse(stamp).changed > started then
      recorder:distrust { names[i] }
    end
  end
end

return M
