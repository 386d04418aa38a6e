-- What one step prints: cut into whole lines, so that secrets can be masked, and kept in its log.
local log = require "pkgrun.log"
local secrets = require "pkgrun.output.secrets"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"

local M = {}

local TAIL_LINES, TAIL_BYTES = 20, 8192
local MOST_LINE = 1 << 20 -- a longer line is passed on in parts

---@class pkgrun.LogRange
---@field first integer
---@field length integer

---@class pkgrun.Transcript
---@field path string the log's
---@field is_open table<string, boolean> whether what was shown of each stream ends within a line
---@field last_kept? pkgrun.LogRange where the latest text is in the log, if it could be written
---@field package size integer
---@field package file? file*|false
---@field package partial table<string, string> the unfinished line of each stream
---@field package recent string the end of what the last command printed
local Transcript = {}
Transcript.__index = Transcript

---Adds to the log. A log that cannot be written is not worth failing a build for.
---@param lines string
function Transcript:keep(lines)
  if self.file == nil then
    local file, problem = io.open(self.path, "w")
    self.file = file or false
    if not file then
      log.warn("cannot keep a log: %s", problem)
    end
  end
  local masked = secrets.mask(lines)
  if self.file and self.file:write(masked) and self.file:flush() then
    self.last_kept = { first = self.size, length = #masked }
    self.size = self.size + #masked
  else
    self.last_kept, self.size = nil, self.file and self.file:seek "end" or 0
  end
end

---@param range pkgrun.LogRange
---@param receive fun(part: string)
function Transcript:replay(range, receive)
  local log_file <close> = io.open(self.path)
  if log_file and log_file:seek("set", range.first) then
    for offset = 0, range.length - 1, MOST_LINE do
      receive(log_file:read(math.min(MOST_LINE, range.length - offset)) or "")
    end
  end
end

---Part of a line might be part of a secret, and on a terminal the live lines would be drawn over it.
---@param pending string
---@param bytes string its end, which has just come
---@return integer # how much of it need not wait for more
local function ready_length(pending, bytes)
  if not secrets.any() and not terminal.is_live then
    return #pending
  end
  local from_end = bytes:reverse():find("\n", 1, true)
  return from_end and #pending - from_end + 1 or #pending > MOST_LINE and secrets.safe_cut(pending) or 0
end

---@param stream string
---@param bytes? string nil to take what is left
---@return string # what may now be shown
function Transcript:add(stream, bytes)
  local pending = (self.partial[stream] or "") .. (bytes or "")
  local cut = bytes and ready_length(pending, bytes) or #pending
  local lines = pending:sub(1, cut)
  self.partial[stream] = pending:sub(cut + 1)
  if lines ~= "" then
    self.is_open[stream] = lines:sub(-1) ~= "\n"
    self:keep(lines)
    self.recent = secrets.mask(self.recent .. lines):sub(-TAIL_BYTES)
  end
  return lines
end

---What follows belongs to a new command.
function Transcript:restart_tail()
  self.recent = ""
end

---@return string[]
function Transcript:tail()
  local lines = text.lines(self.recent)
  return table.move(lines, math.max(#lines - TAIL_LINES + 1, 1), #lines, 1, {})
end

---@return string? # what a command that redraws one line, as curl does, shows now
function Transcript:unfinished_line()
  local partial = (self.partial.stderr or "") ~= "" and self.partial.stderr or self.partial.stdout or ""
  return secrets.mask_unfinished(partial):sub(-400):gsub("\27%[[%d;?]*%a", ""):match "([^\r]+)\r*$"
end

function Transcript:close()
  if self.file then
    self.file:close()
  elseif self.file == nil then
    os.remove(self.path)
  end
  self.file = false
end

---@param path string
---@return pkgrun.Transcript
function M.new(path)
  return setmetatable({ path = path, partial = {}, is_open = {}, recent = "", size = 0 }, Transcript)
end

return M
