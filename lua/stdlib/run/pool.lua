-- The parent's side of the workers: starts one for each step, and hears what they say.
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.workers"
local plain = require "pkgrun.base.plain"
local requests = require "pkgrun.ledger.requests"
local secrets = require "pkgrun.output.secrets"
local sharing = require "pkgrun.run.sharing"
local worker = require "pkgrun.run.worker"

local M = {}

M.REDRAW_SECONDS = 0.1

---@class pkgrun.Slot
---@field outcome pkgrun.StepOutcome of the step that it runs
---@field unread string the start of a message
---@field ending? pkgrun.Ending

---@class pkgrun.Pool
---@field run pkgrun.Run
---@field workers table
---@field slots table<integer, pkgrun.Slot> those that have a worker
local Pool = {}
Pool.__index = Pool

---@param outcome pkgrun.StepOutcome
function Pool:start(outcome)
  local number = outcome.slot --[[@as integer]]
  if self.workers:fork(number, self.run.display:wiring(outcome.step)) then
    worker.main(self.run, self.workers, outcome.step)
  end
  self.slots[number] = { outcome = outcome, unread = "" }
end

---A worker sends one message at a time, and waits for the answer.
---@param number integer
---@param bytes string
function Pool:receive(number, bytes)
  local slot = self.slots[number]
  slot.unread = slot.unread .. bytes
  if #slot.unread < 4 or #slot.unread < 4 + ("I4"):unpack(slot.unread) then
    return
  end
  local message = plain.decode((("s4"):unpack(slot.unread))) ---@type pkgrun.Message
  slot.unread = ""
  if message.kind == "request" then
    self.run.state.cache:sync()
    local ok, answer = failure.try(requests.HANDLERS[message.request], self.run, slot.outcome.step, message.argument)
    return self.workers:answer(number, plain.encode(ok and { answer = answer } or { problem = answer.message }))
  elseif message.kind == "ending" then
    slot.ending = message.ending
  elseif message.kind == "cache" then
    sharing.heed(self.run.cache, slot.outcome, message.report)
  elseif message.kind == "secret" then
    secrets.add(message.text)
  else
    self.run.display:message(slot.outcome, message)
  end
  self.workers:answer(number, "")
end

---@param news { slot: integer, status?: integer, signal?: string }
function Pool:bury(news)
  local run, slot = self.run, self.slots[news.slot]
  local how = news.signal and "was killed: " .. news.signal or ("exited with status %d"):format(news.status)
  local ending = news.status == 0 and slot.ending or { failure = { message = "its process " .. how } }
  self.slots[news.slot] = nil
  slot.outcome.interrupted = ending.failure and native.is_interrupted()
  run.state.cache:sync()
  if run.ledger.running[slot.outcome.step.id] then
    failure.try(requests.recover, run.ledger, slot.outcome.step.id) -- or else the next run does
  end
  local status = ending.failure and "failed" or ending.contents and "listed" or ending.is_cached and "cached" or "ran"
  run:finish(slot.outcome, status, ending)
end

---Waits a moment for news from the workers, and acts on it.
function Pool:listen()
  local run = self.run
  local all_news = self.workers:wait(math.min(run.heartbeat and run.heartbeat:beat() or math.huge, M.REDRAW_SECONDS))
  if native.is_interrupted() and not run.interrupted then
    run.interrupted = true
    run.display:interrupted()
  end
  for _, news in ipairs(all_news) do
    local outcome = self.slots[news.slot].outcome
    if news.stdout then
      run.display:output(outcome, "stdout", news.stdout)
    end
    if news.stderr then
      run.display:output(outcome, "stderr", news.stderr)
    end
    if news.channel then
      run.heartbeat:beat(true)
      self:receive(news.slot, news.channel)
    end
    if news.status or news.signal then
      self:bury(news)
    end
  end
end

---@param run pkgrun.Run
---@param size integer
---@return pkgrun.Pool
function M.new(run, size)
  require "pkgrun.fs" -- compiled once here, not in every worker
  return setmetatable({ run = run, workers = native.open(size), slots = {} }, Pool)
end

return M
