-- The parent's side of the workers: gives them steps, and hears what they say.
--
-- A step's function gets a process of its own. A step that is one command runs none of the recipe's code, so its
-- worker stays for the next such step, which saves most of what a short step costs.
local failure = require "pkgrun.base.failure"
local native = require "pkgrun.native.workers"
local plain = require "pkgrun.base.plain"
local requests = require "pkgrun.ledger.requests"
local secrets = require "pkgrun.output.secrets"
local tables = require "pkgrun.base.tables"
local worker = require "pkgrun.run.worker"

local M = {}

M.REDRAW_SECONDS = 0.1
local USUAL_PAUSE, LONG_PAUSE = 200, 300 -- of the collector: the percentage to which the heap grows between cycles

---@class pkgrun.Slot
---@field outcome? pkgrun.StepOutcome of the step that it runs; nil while it waits for another
---@field known integer how many of the finished steps its worker knows of
---@field unread string the start of a message
---@field ending? pkgrun.Ending

---@class pkgrun.Crew
---@field run pkgrun.Run
---@field workers table
---@field slots table<integer, pkgrun.Slot> those that have a worker
---@field busy integer
---@field live_kilobytes number the heap after the last collection
local Crew = {}
Crew.__index = Crew

---A process that a step leaves behind becomes a child of this one. It keeps the output of that step's worker open,
---so what it prints would seem to come from the worker's next step.
---@return boolean
function Crew:has_orphans()
  local children <close> = io.open(("/proc/self/task/%d/children"):format(native.pid()))
  return children ~= nil and select(2, children:read("a"):gsub("%d+", "")) > #tables.keys(self.slots)
end

---Collecting garbage writes to every page, which a worker would have to copy. So this process collects before it is
---due, and a new worker has some way to go.
---@param number integer
---@param step pkgrun.Step
function Crew:fork(number, step)
  if collectgarbage "count" > self.live_kilobytes * USUAL_PAUSE / 100 then
    collectgarbage("incremental", LONG_PAUSE)
    collectgarbage()
    collectgarbage("incremental", USUAL_PAUSE)
    self.live_kilobytes = collectgarbage "count"
  end
  self.slots[number] = nil -- a worker that waits there is killed, even if the fork fails
  if self.workers:fork(number, self.run.display:wiring(step)) then
    worker.main(self.run, self.workers, step)
  end
end

---@param outcome pkgrun.StepOutcome
function Crew:start(outcome)
  local run, number = self.run, outcome.slot --[[@as integer]]
  local waiting = self.slots[number]
  if waiting and worker.is_reusable(outcome.step) and not self:has_orphans() then
    local finished = {}
    for i = waiting.known + 1, #run.finished do
      local other = run.finished[i]
      finished[#finished + 1] = { name = other.step.name, digest = other.digest, outputs = other.outputs }
      finished[#finished].result = other.result
    end
    self.workers:answer(number, plain.encode { step = outcome.step.index, finished = finished })
  else
    self:fork(number, outcome.step)
  end
  self.slots[number] = { outcome = outcome, known = #run.finished, unread = "" }
  self.busy = self.busy + 1
end

---@param slot pkgrun.Slot
---@param ending pkgrun.Ending
function Crew:finish(slot, ending)
  local outcome = slot.outcome --[[@as pkgrun.StepOutcome]]
  slot.outcome, self.busy = nil, self.busy - 1
  outcome.interrupted = ending.failure and native.is_interrupted()
  self.run.state.cache:sync()
  if self.run.ledger.running[outcome.step.id] then
    failure.try(requests.recover, self.run.ledger, outcome.step.id) -- or else the next run does
  end
  self.run:finish(outcome, ending.failure and "failed" or "ran", ending)
end

---A worker sends one message at a time, and waits for the answer.
---@param number integer
---@param bytes string
function Crew:receive(number, bytes)
  local slot = self.slots[number]
  slot.unread = slot.unread .. bytes
  if #slot.unread < 4 or #slot.unread < 4 + ("I4"):unpack(slot.unread) then
    return
  end
  local message = plain.decode((("s4"):unpack(slot.unread))) ---@type pkgrun.Message
  slot.unread = ""
  if message.kind == "ending" and worker.is_reusable(slot.outcome.step) then
    return self:finish(slot, message.ending) -- the answer will be its next step
  elseif message.kind == "request" then
    self.run.state.cache:sync()
    local ok, answer = failure.try(requests.HANDLERS[message.request], self.run, slot.outcome.step, message.argument)
    return self.workers:answer(number, plain.encode(ok and { answer = answer } or { problem = answer.message }))
  elseif message.kind == "ending" then
    slot.ending = message.ending
  elseif message.kind == "secret" then
    secrets.add(message.text)
  else
    self.run.display:message(slot.outcome, message)
  end
  self.workers:answer(number, "")
end

---@param news { slot: integer, status?: integer, signal?: string }
function Crew:bury(news)
  local slot = self.slots[news.slot]
  self.slots[news.slot] = nil
  if slot.outcome then
    local how = news.signal and "was killed: " .. news.signal or ("exited with status %d"):format(news.status)
    self:finish(slot, news.status == 0 and slot.ending or { failure = { message = "its process " .. how } })
  end
end

---Waits a moment for news from the workers, and acts on it.
function Crew:listen()
  local run = self.run
  local all_news = self.workers:wait(math.min(run.pulse and run.pulse:beat() or math.huge, M.REDRAW_SECONDS))
  if native.is_interrupted() and not run.interrupted then
    run.interrupted = true
    run.display:interrupted()
  end
  for _, news in ipairs(all_news) do
    local outcome = self.slots[news.slot].outcome
    if outcome and news.stdout then
      run.display:output(outcome, "stdout", news.stdout)
    end
    if outcome and news.stderr then
      run.display:output(outcome, "stderr", news.stderr)
    end
    if news.channel then
      run.pulse:beat(true)
      self:receive(news.slot, news.channel)
    end
    if news.status or news.signal then
      self:bury(news)
    end
  end
end

---Ends the workers that wait for another step.
function Crew:dismiss()
  for number in pairs(self.slots) do
    self.workers:answer(number, "")
  end
  while next(self.slots) do
    self:listen()
  end
end

---@param run pkgrun.Run
---@param size integer
---@return pkgrun.Crew
function M.new(run, size)
  require "pkgrun.fs" -- compiled once here, not in every worker
  return setmetatable({ run = run, workers = native.open(size), slots = {}, busy = 0, live_kilobytes = 0 }, Crew)
end

return M
