-- How a run ends: what it made, and what failed and why.
local clock = require("pkgrun.native.host").clock
local display = require "pkgrun.report.display"
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local github = require "pkgrun.report.github"
local log = require "pkgrun.log"
local outputs = require "pkgrun.state.outputs"
local path = require "pkgrun.path"
local plain = require "pkgrun.base.plain"
local tables = require "pkgrun.base.tables"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"

local M = {}

local MOST_PER_STEP, MOST_LINES = 8, 40
local SEEN_TAIL_LINES = 10 -- when the whole output has been shown already

---A path as the user can type it where pkgrun was started.
---@param name string
---@return string
function M.shown(name)
  return path.is_within(name, github.start_dir) and path.relative(name, github.start_dir) or path.absolute(name)
end

---@param list pkgrun.Step[]
---@param goals table<pkgrun.Step, true>
---@return table<pkgrun.Step, true> goals the steps, and those that the groups among them stand for
local function add_goals(list, goals)
  for _, step in ipairs(list) do
    if not goals[step] then
      goals[step] = true
      add_goals(step.run and {} or step.prerequisites, goals)
    end
  end
  return goals
end

---@param names string[]
---@return integer
local function total_size(names)
  local size = 0
  for _, name in ipairs(names) do
    size = size + (file.stat(name) or { size = 0 }).size
  end
  return size
end

---@param names string[] sorted
---@return string
local function common_directory(names)
  local directory = path.dirname(names[1])
  while directory ~= "." and directory ~= "/" and not text.starts(names[#names], directory .. "/") do
    directory = path.dirname(directory)
  end
  return directory
end

---What a step returns is what it is for: that comes last. Its other files get one line, unless they are wheels.
---@param outcome pkgrun.StepOutcome
---@param is_listed fun(name: string, origin: string): boolean
---@param seen table<string, true> the wheels that have a line, since steps may share the parts of a split
---@return string[][] # the files of each line
local function products_of(outcome, is_listed, seen)
  local returned, main, wheels, others = tables.set(plain.strings(outcome.result)), {}, {}, {}
  for name, state, origin in outputs.each(outcome.outputs or outputs.NONE) do
    if state ~= "d" and is_listed(name, origin) and not seen[name] then
      if returned[name] then
        table.insert(main, name)
      elseif text.ends(name, ".whl") then
        wheels[#wheels + 1], seen[name] = name, true
      else
        table.insert(others, name)
      end
    end
  end
  local lines = {}
  for _, names in ipairs { others, wheels, main } do
    local is_summed = #names > (names == others and #main > 0 and 1 or MOST_PER_STEP)
    for _, name in ipairs(is_summed and {} or names) do
      lines[#lines + 1] = { name }
    end
    if is_summed then
      lines[#lines + 1] = names
    end
  end
  return lines
end

---@param names string[]
---@param ran boolean
local function print_product(names, ran)
  local size = text.size(total_size(names))
  local what = #names == 1 and ("%s  %s"):format(M.shown(names[1]), size)
    or ("%s/  %d files, %s"):format(M.shown(common_directory(names)), #names, size)
  display.result(ran and "green" or "dim", ran and "made" or "fresh", what)
end

---The outputs of the steps that were asked for, and the wheels that others have written.
---@param run pkgrun.Run
local function list_products(run)
  local goals, products, seen = add_goals(run.targets, {}), {}, {}
  for _, outcome in ipairs(run:results()) do
    local function is_listed(name, origin)
      return goals[outcome.step] or outputs.is_made(origin) and text.ends(name, ".whl")
    end
    for _, names in ipairs(products_of(outcome, is_listed, seen)) do
      products[#products + 1] = { names = names, ran = outcome.status == "ran" or outcome.status == "cached" }
    end
  end
  local left_out = math.max(#products - MOST_LINES, 0) -- the first, since the steps that were asked for come last
  if left_out > 0 then
    display.result("dim", "", ("(%d more, not listed)"):format(left_out))
  end
  for i = left_out + 1, #products do
    print_product(products[i].names, products[i].ran)
  end
end

---@param run pkgrun.Run
---@param outcome pkgrun.StepOutcome
---@param options pkgrun.Options
local function explain_failure(run, outcome, options)
  local problem, step = outcome.failure, outcome.step
  ---@cast problem -nil
  local where, title = problem.where or step.where, ('step "%s" failed'):format(step.name)
  local lines = { failure.describe { message = problem.message .. options:blame(problem.message) } }
  local tail = (problem.from_command or terminal.verbosity == 0) and outcome.tail or {}
  if #tail > 0 then
    lines[#lines + 1] = "  its output ended with:"
    for i = terminal.verbosity > 0 and math.max(#tail - SEEN_TAIL_LINES + 1, 1) or 1, #tail do
      lines[#lines + 1] = "  | " .. tail[i]:match "([^\r]*)\r*$"
    end
  end
  if outcome.tail and file.stat(run.state:log(step.id)) then
    lines[#lines + 1] = "  log: " .. M.shown(run.state:log(step.id))
  end
  local message = table.concat(lines, "\n")
  terminal.write(("pkgrun: %s%s: %s\n"):format(where and where .. ": " or "", terminal.paint("red", title), message))
  github.annotate(title, message, where)
end

---@param run pkgrun.Run
---@return string
local function tally(run)
  local counts, parts = {}, {}
  for _, outcome in ipairs(run:results()) do
    local word = outcome.interrupted and "stopped" or outcome.status == "stale" and "would run" or outcome.status
    counts[word] = outcome.step.run and (counts[word] or 0) + 1 or counts[word]
  end
  for _, word in ipairs { "ran", "cached", "would run", "listed", "fresh", "failed", "stopped", "skipped" } do
    if counts[word] then
      parts[#parts + 1] = ("%s %s"):format(#parts == 0 and text.count(counts[word], "step") or counts[word], word)
    end
  end
  local seconds = terminal.duration(clock() - run.started)
  return ("%s, in %s"):format(#parts > 0 and table.concat(parts, ", ") or "nothing to do", seconds)
end

---@param run pkgrun.Run
---@param options pkgrun.Options
---@return boolean succeeded
function M.summary(run, options)
  local succeeded = not run.interrupted
  terminal.show {}
  if terminal.verbosity >= 1 and not (run.settings.dry_run or run.settings.contents) then
    list_products(run)
  end
  for _, outcome in ipairs(run:results()) do
    if outcome.status == "stale" and outcome.step.run then
      display.result("cyan", "stale", outcome.step.name .. ": " .. outcome.reason)
    elseif outcome.status == "failed" and not outcome.interrupted then
      succeeded = false
      explain_failure(run, outcome, options)
    elseif outcome.contents then
      terminal.write(require("pkgrun.report.listing").contents(outcome.contents, M.shown), "stdout")
    end
  end
  log.info(tally(run))
  return succeeded
end

return M
