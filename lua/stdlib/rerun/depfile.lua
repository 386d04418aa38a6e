-- A step's `depfile`: the list of files that a compiler has read.
local failure = require "pkgrun.base.failure"
local file_states = require "pkgrun.native.file_states"
local path = require "pkgrun.path"
local prerequisites = require "pkgrun.sys.prerequisites"
local stamps = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"

local M = {}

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
    for _, name in ipairs(prerequisites.read(depfile)) do
      listed[#listed + 1] = path.join(cwd, name)
    end
  end
  local names = tables.filter(tables.unique(recorder:names(listed)), function(name)
    return not recorder.seen.files[name]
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
