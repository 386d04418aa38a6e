-- Writes to standard output and error, and on a terminal keeps a few live lines below all that is written.
local native = require "pkgrun.native.terminal"
local secrets = require "pkgrun.output.secrets"

local M = {}

local STYLES = { dim = "2", red = "1;31", green = "1;32", yellow = "1;33", cyan = "1;36" }

---Whether standard error is a terminal on which lines can be redrawn.
M.is_live = native.size() ~= nil and os.getenv "TERM" ~= "dumb"

---0 with -q, 2 with -v.
M.verbosity = 1

local drawn = 0 -- live lines on the screen; the cursor is below them

---@alias pkgrun.Style "dim"|"red"|"green"|"yellow"|"cyan"

---@param style pkgrun.Style
---@param text string
---@param stream? "stdout"|"stderr" where it will be written; standard error by default
---@return string
function M.paint(style, text, stream)
  if not M.is_live or (os.getenv "NO_COLOR" or "") ~= "" or stream == "stdout" and not native.is_merged() then
    return text
  end
  return ("\27[%sm%s\27[0m"):format(STYLES[style], text)
end

---@return string
local function erasure()
  local codes = drawn > 0 and ("\r\27[%dA\27[J"):format(drawn) or ""
  drawn = 0
  return codes
end

---Replaces the live lines. The terminal cuts off what is too wide, since it alone knows each character's width.
---@param lines string[]
function M.show(lines)
  if not M.is_live or #lines + drawn == 0 then
    return
  end
  local _, rows = native.size()
  local room = math.max((rows or 24) - 2, 1)
  if #lines > room then
    lines = table.move(lines, 1, room - 1, 1, { [room] = ("... and %d more"):format(#lines - room + 1) })
  end
  local text = #lines > 0 and "\27[?7l" .. secrets.mask(table.concat(lines, "\n")) .. "\27[?7h\n" or ""
  io.stderr:write(erasure() .. text)
  drawn = #lines
end

---Writes text with its secrets masked. The live lines are gone until the next `show`.
---@param text string
---@param stream? "stdout"|"stderr" standard error by default
function M.write(text, stream)
  M.show {}
  local file = stream == "stdout" and io.stdout or io.stderr
  file:write(secrets.mask(text))
  file:flush()
end

---"0.3 s", "12 s", "4 min 05 s" or "1 h 07 min".
---@param seconds number
---@return string
function M.duration(seconds)
  local whole = math.floor(seconds + 0.5)
  if seconds < 9.95 then
    return (seconds < 0.095 and "%.2f s" or "%.1f s"):format(seconds)
  elseif whole < 60 then
    return ("%d s"):format(whole)
  elseif whole < 3600 then
    return ("%d min %02d s"):format(whole // 60, whole % 60)
  end
  return ("%d h %02d min"):format(whole // 3600, whole // 60 % 60)
end

return M
