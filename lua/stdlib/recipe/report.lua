-- How a run ends: what it made, what failed and why, and the same for programs.
local actions = require "pkgrun.recipe.actions"
local clock = require("pkgrun.native.host").clock
local display = require "pkgrun.recipe.display"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local outputs = require "pkgrun.recipe.outputs"
local path = require "pkgrun.path"
local secrets = require "pkgrun.secrets"
local tables = require "pkgrun.tables"
local terminal = require "pkgrun.terminal"
local text = require "pkgrun.text"

local M = {}

local MOST_PER_DIRECTORY, MOST_PRODUCTS = 8, 24
local SEEN_TAIL_LINES = 10 -- when the whole output has been shown already

---@param run pkgrun.Run
---@return pkgrun.StepOutcome[]
local function outcomes(run)
  return tables.map(run.order, function(step)
    return run.outcomes[step.name]
  end)
end

---A path as the user can type it where pkgrun was started.
---@param name string
---@return string
function M.shown(name)
  return path.is_within(name, actions.start_dir) and path.relative(name, actions.start_dir) or path.absolute(name)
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

---Many files below one directory are given as that directory.
---@param outcome pkgrun.StepOutcome
---@param depth integer of the directories to try
---@param names string[]
---@param products { outcome: pkgrun.StepOutcome, names: string[], directory?: string }[]
local function add_products(outcome, depth, names, products)
  local groups, head = {}, "^/?" .. ("[^/]+/"):rep(depth)
  for _, name in ipairs(names) do
    local key = name:match(head) or name
    groups[key] = tables.append(groups[key] or {}, { name })
  end
  local is_crowded = depth > 1 and #tables.keys(groups) > MOST_PER_DIRECTORY
  if is_crowded then
    local directory = names[1]:match("^/?" .. ("[^/]+/"):rep(depth - 1))
    products[#products + 1] = { outcome = outcome, names = names, directory = directory }
    return
  end
  for _, group in tables.sorted(groups) do
    if #group == 1 then
      products[#products + 1] = { outcome = outcome, names = group }
    else
      add_products(outcome, depth + 1, group, products)
    end
  end
end

---The outputs of the steps that ran, and of those that were asked for.
---@param run pkgrun.Run
local function list_products(run)
  local goals, products = add_goals(run.targets, {}), {}
  for _, outcome in ipairs(outcomes(run)) do
    local names = {}
    if outcome.status == "ran" or outcome.status == "fresh" and goals[outcome.step] then
      for name, state, origin in outputs.each(outcome.outputs or outputs.NONE) do
        names[#names + 1] = state ~= "d" and (origin ~= outputs.KEPT or goals[outcome.step]) and name or nil
      end
    end
    add_products(outcome, 1, names, products)
  end
  -- The last steps are those that were asked for.
  local first = math.max(#products - MOST_PRODUCTS + 1, 1)
  local lines = { first > 1 and display.line("dim", "", ("(%d more, not listed)"):format(first - 1)) or nil }
  for _, product in ipairs(table.move(products, first, #products, 1, {})) do
    local size, ran = text.size(total_size(product.names)), product.outcome.status == "ran"
    local what = product.directory
        and ("%s/  %s, %s"):format(M.shown(product.directory), text.count(#product.names, "file"), size)
      or ("%s  %s"):format(M.shown(product.names[1]), size)
    lines[#lines + 1] = display.line(ran and "green" or "dim", ran and "made" or "fresh", what)
  end
  terminal.write(#lines > 0 and table.concat(lines, "\n") .. "\n" or "", "stdout")
end

---@param run pkgrun.Run
---@param outcome pkgrun.StepOutcome
local function explain_failure(run, outcome)
  local problem, step = outcome.failure, outcome.step
  ---@cast problem -nil
  local where, title = problem.where or step.where, ('step "%s" failed'):format(step.name)
  local lines = { problem.message }
  local tail = (problem.from_command or log.verbosity == 0) and outcome.tail or {}
  if #tail > 0 then
    lines[#lines + 1] = "  its output ended with:"
    for i = log.verbosity > 0 and math.max(#tail - SEEN_TAIL_LINES + 1, 1) or 1, #tail do
      lines[#lines + 1] = "  | " .. tail[i]:match "([^\r]*)\r*$"
    end
  end
  if outcome.tail and file.stat(run.state:log(step.name)) then
    lines[#lines + 1] = "  log: " .. M.shown(run.state:log(step.name))
  end
  local message = table.concat(lines, "\n")
  terminal.write(("pkgrun: %s%s: %s\n"):format(where and where .. ": " or "", terminal.paint("red", title), message))
  actions.annotate(title, message, where)
end

---@param run pkgrun.Run
---@return string
local function tally(run)
  local counts, parts = {}, {}
  for _, outcome in ipairs(outcomes(run)) do
    local word = outcome.interrupted and "stopped" or outcome.status == "stale" and "would run" or outcome.status
    counts[word] = outcome.step.run and (counts[word] or 0) + 1 or counts[word]
  end
  for _, word in ipairs { "ran", "would run", "fresh", "failed", "stopped", "skipped" } do
    if counts[word] then
      parts[#parts + 1] = ("%s %s"):format(#parts == 0 and text.count(counts[word], "step") or counts[word], word)
    end
  end
  local seconds = terminal.duration(clock() - run.started)
  return ("%s, in %s"):format(#parts > 0 and table.concat(parts, ", ") or "nothing to do", seconds)
end

---@param run pkgrun.Run
---@return boolean succeeded
function M.summary(run)
  local succeeded = not run.interrupted
  terminal.show {}
  if log.verbosity >= 1 and not run.settings.dry_run then
    list_products(run)
  end
  for _, outcome in ipairs(outcomes(run)) do
    if outcome.status == "stale" and outcome.step.run then
      terminal.write(display.line("cyan", "stale", outcome.step.name .. ": " .. outcome.reason) .. "\n", "stdout")
    elseif outcome.status == "failed" and not outcome.interrupted then
      succeeded = false
      explain_failure(run, outcome)
    end
  end
  log.info(tally(run))
  return succeeded
end

---JSON holds only UTF-8, string keys and finite numbers.
---@param value any
---@return any
local function for_json(value)
  if type(value) == "string" then
    value = secrets.mask(value)
    return utf8.len(value) and value or text.printable(value)
  elseif type(value) ~= "table" then
    return math.type(value) == "float" and value - value ~= 0 and tostring(value) or value
  end
  local copy, is_list = {}, #tables.keys(value) == #value
  for key, item in pairs(value) do
    copy[is_list and key or for_json(tostring(key))] = for_json(item)
  end
  return copy
end

---@param value table
---@return string
function M.encode(value)
  return require("pkgrun.json").encode(for_json(value)) .. "\n"
end

---@param run pkgrun.Run
---@return string
function M.json(run)
  local null = require("pkgrun.json").null
  return M.encode {
    steps = tables.map(outcomes(run), function(outcome)
      return {
        name = outcome.step.name,
        status = outcome.status,
        reason = outcome.reason or null,
        seconds = ((outcome.seconds or 0) * 1000 + 0.5) // 1 / 1000,
        result = outcome.result == nil and null or outcome.result,
        error = outcome.failure and (outcome.interrupted and "interrupted" or outcome.failure.message),
      }
    end),
  }
end

---Chrome's trace event format, which Perfetto opens. Each of the -j slots is a thread.
---@param run pkgrun.Run
---@return string
function M.trace(run)
  local events = { { name = "process_name", ph = "M", pid = 1, args = { name = "pkgrun" } } }
  for _, outcome in ipairs(outcomes(run)) do
    if outcome.seconds then
      local start = math.floor((outcome.started - run.started) * 1e6)
      events[#events + 1] = {
        name = outcome.step.name,
        cat = outcome.status,
        ph = "X",
        pid = 1,
        tid = outcome.slot,
        ts = start,
        dur = math.floor((outcome.started + outcome.seconds - run.started) * 1e6) - start,
        args = { status = outcome.status, reason = outcome.reason },
      }
    end
  end
  return M.encode { traceEvents = events, displayTimeUnit = "ms" }
end

return M
