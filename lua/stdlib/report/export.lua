-- A run's outcome for programs: as JSON, and as a trace.
local json = require "pkgrun.json"
local secrets = require "pkgrun.output.secrets"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@param t table
---@return boolean
local function is_list(t)
  for position, key in ipairs(tables.keys(t)) do
    if key ~= position then
      return false
    end
  end
  return true
end

---JSON holds only UTF-8, string keys and finite numbers. Jansson takes no NUL in a key.
---@param value any
---@return any
local function for_json(value)
  if type(value) == "string" then
    value = secrets.mask(value)
    return utf8.len(value) and value or text.printable(value)
  elseif type(value) ~= "table" then
    return math.type(value) == "float" and value - value ~= 0 and tostring(value) or value
  end
  local copy, keeps_keys = {}, is_list(value)
  for key, item in pairs(value) do
    copy[keeps_keys and key or for_json(tostring(key)):gsub("\0", "\\x00")] = for_json(item)
  end
  return copy
end

---@param value table
---@return string
function M.encode(value)
  return json.encode(for_json(value)) .. "\n"
end

---@param outcome pkgrun.StepOutcome
---@return string?
local function error_of(outcome)
  return outcome.failure and (outcome.interrupted and "interrupted" or outcome.failure.message)
end

---@param run pkgrun.Run
---@return string
function M.json(run)
  return M.encode {
    steps = tables.map(run:results(), function(outcome)
      return {
        name = outcome.step.name,
        status = outcome.status,
        reason = outcome.reason or json.null,
        seconds = ((outcome.seconds or 0) * 1000 + 0.5) // 1 / 1000,
        result = outcome.result == nil and json.null or outcome.result,
        error = error_of(outcome),
        cache_miss = outcome.cache_miss,
        contents = outcome.contents,
      }
    end),
  }
end

---Perfetto colours a slice by its name alone, so that is where a failure has to show.
---@param run pkgrun.Run
---@param outcome pkgrun.StepOutcome
---@return table
local function slice_of(run, outcome)
  local start = math.floor((outcome.started - run.started) * 1e6)
  return {
    name = outcome.step.name .. (outcome.status == "failed" and " (failed)" or ""),
    cat = outcome.status,
    ph = "X",
    pid = 1,
    tid = outcome.slot,
    ts = start,
    dur = math.floor((outcome.started + outcome.seconds - run.started) * 1e6) - start,
    args = { status = outcome.status, reason = outcome.reason, error = error_of(outcome) },
  }
end

---Chrome's trace event format, which Perfetto opens. Each of the -j slots is a thread.
---@param run pkgrun.Run
---@return string
function M.trace(run)
  local events = { { name = "process_name", ph = "M", pid = 1, args = { name = "pkgrun" } } }
  for _, outcome in ipairs(run:results()) do
    events[#events + 1] = outcome.seconds and slice_of(run, outcome)
  end
  for slot = 1, math.min(run.settings.jobs, #run.order) do
    events[#events + 1] = { name = "thread_name", ph = "M", pid = 1, tid = slot, args = { name = "slot" } }
  end
  return M.encode { traceEvents = events, displayTimeUnit = "ms" }
end

return M
