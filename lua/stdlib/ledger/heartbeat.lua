-- A file whose time stamp says until when pkgrun was alive. After a kill, that tells what steps wrote from what
-- others wrote later. It is the file system's clock that stamps both.
local clock = require("pkgrun.native.host").clock
local file = require "pkgrun.native.file"
local stamp = require "pkgrun.sys.stamp"

local M = {}

local MOST_TICK_SECONDS = 0.02
local SHORTEST_PAUSE, LONGEST_PAUSE = 0.005, 0.5
local DOUBT_NANOSECONDS = 1000000000 -- well over the longest pause

---@class pkgrun.Heartbeat
---@field since integer nanoseconds: what was there before the run is older, and what its steps write is not
---@field inode string a copy of the file says nothing
---@field package path string
---@field package last_beat number
---@field package last_news number
local Heartbeat = {}
Heartbeat.__index = Heartbeat

---@param kept pkgrun.State
---@return string
local function path_of(kept)
  return kept.dir .. "/heartbeat"
end

---Asking for the time stamp also makes Linux give the next one its finest resolution.
---@param name string
---@return pkgrun.Stamp?
local function touch(name)
  local info = file.touch(name) and file.stat(name)
  return info and stamp.parse(info.stamp) or nil
end

---Beats often just after a step has been heard from, since files are most often written then.
---@param has_news? boolean
---@return number # seconds until the next beat is due
function Heartbeat:beat(has_news)
  local now = clock()
  self.last_news = has_news and now or self.last_news
  local pause = math.min(math.max((now - self.last_news) / 20, SHORTEST_PAUSE), LONGEST_PAUSE)
  if has_news or now - self.last_beat >= pause then
    self.last_beat = now
    touch(self.path)
  end
  return pause
end

---@param kept pkgrun.State
---@return pkgrun.Heartbeat
function M.start(kept)
  local name, started = path_of(kept), clock()
  file.write(name, "")
  local before = stamp.parse(file.stat(name).stamp)
  local now
  repeat -- until the clock has ticked
    now = touch(name) or before
  until now.changed > before.changed or clock() - started > MOST_TICK_SECONDS
  local beating = { path = name, since = now.changed, inode = now.inode, last_beat = started, last_news = started }
  return setmetatable(beating, Heartbeat)
end

---When a killed run ended.
---@param kept pkgrun.State
---@param inode string that of its heartbeat
---@return number certain what changed before this was its doing
---@return number possible what changed after this was not
function M.ending(kept, inode)
  local info = file.stat(path_of(kept))
  local last = info and stamp.parse(info.stamp)
  if not last or last.inode ~= inode then
    return -math.huge, math.huge
  end
  return last.modified, last.modified + DOUBT_NANOSECONDS
end

return M
