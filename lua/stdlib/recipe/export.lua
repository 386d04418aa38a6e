-- A run's outcome for programs: as JSON, and as a trace.
local json = require "pkgrun.json"
local secrets = require "pkgrun.secrets"
local tables = require "pkgrun.tables"
local text = require "pkgrun.text"

local M = {}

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
  return json.encode(for_json(value)) .. "\n"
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
  for _, outcome in ipairs(run:results()) do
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
