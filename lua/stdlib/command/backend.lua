-- pkgrun backend: what the PEP 517 hooks in src/python ask for. It is not listed in --help.
--
-- The answer is the path of what was built. An sdist, or a split made whole, is written beside the file for the answer.
local failure = require "pkgrun.base.failure"
local fs = require "pkgrun.fs"
local json = require "pkgrun.json"
local path = require "pkgrun.path"
local sdist = require "pkgrun.release.sdist"
local split_sets = require "pkgrun.cli.split_sets"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local RECIPE = "wheel.lua"

---@param result any
---@param found table<string, true>
local function collect_from_result(result, found)
  if type(result) == "string" and text.ends(result, ".whl") then
    found[path.absolute(result)] = true
  elseif type(result) == "table" then
    for _, item in next, result do
      collect_from_result(item, found)
    end
  end
end

---A step without a wheel of its own, such as a group or a smoke test, stands for the wheels of those it needs.
---@param run pkgrun.Run
---@return string[]
local function default_wheels(run)
  local wheels, pending, seen = {}, tables.copy(run.targets), {}
  for _, step in ipairs(pending) do
    local own = {}
    collect_from_result(run.outcomes[step.name].result, own)
    if not next(own) and not seen[step] then
      tables.append(pending, step.prerequisites)
    end
    wheels, seen[step] = tables.merge(wheels, own), true
  end
  return tables.keys(wheels)
end

---A front end takes one wheel, and would look for the parts of a split on an index.
---@param defines? string[]
---@param directory string
---@return string? wheel nil if a step failed, which has been reported
local function build_wheel(defines, directory)
  if not fs.exists(RECIPE) then
    failure.raise("there is no %s beside pyproject.toml; `pkgrun init` writes one", RECIPE)
  end
  local status, run = require("pkgrun.command.run").run({ defines = defines }, { RECIPE })
  if status ~= 0 or not run then
    return nil
  end
  local wheels = default_wheels(run)
  if #wheels == 0 then
    failure.raise("the default step of %s gives no wheel: return a rule.wheel, or the path from w:write", RECIPE)
  elseif #wheels > 1 then
    failure.raise("the default step of %s must give one wheel, but gives %s", RECIPE,
      table.concat(tables.map(wheels, path.basename), " and "))
  end
  return split_sets.rejoin(wheels[1], directory)
end

---@param defines? string[]
---@param directory string
---@return string? sdist nil if a step failed
local function build_sdist(defines, directory)
  local files = sdist.files { "pyproject.toml", RECIPE }
  local metadata = sdist.static_metadata "pyproject.toml"
  if not metadata then
    local built = build_wheel(defines, directory)
    metadata = built and sdist.metadata_of(built)
  end
  return metadata and sdist.write(files, metadata, directory)
end

local QUESTIONS = { wheel = build_wheel, sdist = build_sdist }

---@param options table
---@param operands string[]
---@return integer status
local function run(options, operands)
  if #operands ~= 2 or not QUESTIONS[operands[1]] then
    failure.usage "give `wheel` or `sdist`, and the file for the answer"
  end
  local answer = QUESTIONS[operands[1]](options.define, path.dirname(operands[2]))
  if answer then
    json.write(operands[2], answer)
  end
  return answer and 0 or 1
end

return {
  summary = "Answer the PEP 517 hooks in JSON",
  usage = "pkgrun backend wheel|sdist ANSWER [-D NAME=VALUE]...",
  example = "pkgrun backend wheel answer.json",
  flags = { { "-D", "--define", value = "NAME=VALUE", many = true, help = "set an option of the recipe" } },
  run = run,
}
