-- Where long work says how far it is, and the bar that shows that on a terminal.
local clock = require("pkgrun.native.host").clock
local context = require "pkgrun.base.context"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"

local M = {}

local INTERVAL_SECONDS = 0.1
local BAR_WIDTH, LEAST_BAR_WIDTH = 12, 4
local MOST_LABEL = 20

---@alias pkgrun.Reporter fun(done: integer, total: integer?) in bytes; the work is over when they are equal

---@class pkgrun.Meter
---@field label string
---@field done integer
---@field total? integer
---@field seconds number

---Such as "hashing [=====>      ] 120.0 MB/240.0 MB, 98.1 MB/s".
---@param meter pkgrun.Meter
---@param room? integer columns; where they are few, the picture gives way to the figures
---@return string
function M.bar(meter, room)
  local label, rate = text.printable(meter.label), text.size(meter.done / meter.seconds)
  label = #label > MOST_LABEL and label:match "^%S+" or label
  if not meter.total then
    return ("%s %s, %s/s"):format(label, text.size(meter.done), rate)
  end
  local figures = ("%s/%s, %s/s"):format(text.size(meter.done), text.size(meter.total), rate)
  local width = math.min(BAR_WIDTH, room and room - #label - #figures - #" [] " or BAR_WIDTH)
  if width < LEAST_BAR_WIDTH then
    return label .. " " .. figures
  end
  local filled = math.min(width * meter.done // meter.total, width - 1)
  return ("%s [%s>%s] %s"):format(label, ("="):rep(filled), (" "):rep(width - filled - 1), figures)
end

---@param meter pkgrun.Meter?
local function show_alone(meter)
  terminal.show { meter and M.bar(meter) }
end

---Work that is over in a moment shows nothing.
---@param label string such as "compressing"
---@return pkgrun.Reporter? # nil when no one would see it
function M.start(label)
  if not terminal.is_live or terminal.verbosity == 0 then
    return nil
  end
  local show, started = context.get().show_meter or show_alone, clock()
  local shown = started
  return function(done, total)
    local now = clock()
    total = total ~= 0 and total or nil
    if total and done >= total then
      if shown > started then
        show(nil)
      end
    elseif now - shown >= INTERVAL_SECONDS then
      shown = now
      show { label = label, done = done, total = total, seconds = now - started }
    end
  end
end

return M
