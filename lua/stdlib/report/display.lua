-- Shows a run as it goes: a line when a step starts and ends, its output, and on a terminal what is running now.
local clock = require("pkgrun.native.host").clock
local github = require "pkgrun.report.github"
local log = require "pkgrun.log"
local native = require "pkgrun.native.terminal"
local progress = require "pkgrun.output.progress"
local secrets = require "pkgrun.output.secrets"
local tables = require "pkgrun.base.tables"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"
local transcript = require "pkgrun.report.transcript"

local M = {}

local WORD_WIDTH = 7
local MOST_HELD_BYTES = 1 << 20 -- the rest waits in the log

---@class pkgrun.Pane
---@field outcome pkgrun.StepOutcome
---@field transcript pkgrun.Transcript
---@field held? { stream: string, text?: string, range?: pkgrun.LogRange }[] output that waits for the step's end
---@field held_bytes integer
---@field meter? pkgrun.Meter

---@class pkgrun.Display
---@field package state pkgrun.State
---@field package parallel boolean
---@field package merged boolean whether standard output and error are one file
---@field package panes pkgrun.Pane[] the running steps, in the order in which they started
---@field package pane_of table<pkgrun.StepOutcome, pkgrun.Pane>
---@field package meter? pkgrun.Meter of the check for freshness
---@field package stopping? boolean
local Display = {}
Display.__index = Display

---One line, with a word in a column of its own.
---@param style pkgrun.Style
---@param word string
---@param rest string
---@param stream? "stdout"
---@return string
local function line(style, word, rest, stream)
  local column = terminal.paint(style, (" "):rep(WORD_WIDTH - #word) .. word, stream)
  return column .. " " .. text.printable(secrets.mask(rest))
end

---Prints a line of what was asked for, on standard output.
---@param style pkgrun.Style
---@param word string
---@param rest string
function M.result(style, word, rest)
  terminal.write(line(style, word, rest, "stdout") .. "\n", "stdout")
end

---@param ... string as for `line`
local function announce(...)
  if terminal.verbosity >= 1 then
    terminal.write(line(...) .. "\n")
  end
end

---@param settings string[] the options that are not at their defaults
function M.options(settings)
  for _, setting in ipairs(settings) do
    announce("dim", "option", setting)
  end
end

---@param outcome pkgrun.StepOutcome
---@return string
local function heading(outcome)
  return ("%s: %s"):format(outcome.step.name, outcome.reason)
end

---@param step pkgrun.Step
---@return "console"|"merged"|"separate"
function Display:wiring(step)
  return step.console and "console" or self.merged and "merged" or "separate"
end

---@param pane pkgrun.Pane
---@return string # what follows the word of a running step's line, cut to the terminal's width
local function status_of(pane)
  local room = math.max((native.size() or 80) - WORD_WIDTH - 1, 0)
  local start = ("%s  %s  "):format(pane.outcome.step.name, terminal.duration(clock() - pane.outcome.started))
  local detail = pane.meter and progress.bar(pane.meter, room - #start) or pane.transcript:unfinished_line() or ""
  local status = text.printable(secrets.mask(start .. detail))
  return status:sub(1, (utf8.offset(status, room + 1) or 0) - 1)
end

function Display:redraw()
  if not terminal.is_live or terminal.verbosity == 0 then
    return
  end
  local lines = {}
  for _, pane in ipairs(self.panes) do
    if pane.outcome.step.console then
      return
    end
    lines[#lines + 1] = line("yellow", self.stopping and "ending" or "running", status_of(pane))
  end
  lines[#lines + 1] = self.meter and line("yellow", "check", progress.bar(self.meter))
  terminal.show(lines)
end

---@param meter pkgrun.Meter? for what this process itself is doing
function Display:show_meter(meter)
  self.meter = meter
  self:redraw()
end

---@param outcome pkgrun.StepOutcome
function Display:started(outcome)
  local pane = { outcome = outcome, transcript = transcript.new(self.state:log(outcome.step.id)), held_bytes = 0 }
  pane.held = self.parallel and not outcome.step.console and {} or nil
  self.panes[#self.panes + 1], self.pane_of[outcome] = pane, pane
  terminal.show {}
  if github.enabled and not pane.held and terminal.verbosity >= 1 then
    github.group(heading(outcome))
  else
    announce("cyan", "run", heading(outcome))
  end
end

---@param pane pkgrun.Pane
---@param lines string
---@param stream "stdout"|"stderr"
local function show(pane, lines, stream)
  if not pane.held then
    return terminal.write(lines, stream)
  end
  local range, last = pane.transcript.last_kept, pane.held[#pane.held]
  pane.held_bytes = pane.held_bytes + #lines
  if not range or pane.held_bytes <= MOST_HELD_BYTES then
    pane.held[#pane.held + 1] = { stream = stream, text = lines }
  elseif last and last.stream == stream and last.range and last.range.first + last.range.length == range.first then
    last.range.length = last.range.length + range.length
  else
    pane.held[#pane.held + 1] = { stream = stream, range = range }
  end
end

---@param outcome pkgrun.StepOutcome
---@param stream "stdout"|"stderr"
---@param bytes? string nil for what is left
function Display:output(outcome, stream, bytes)
  local pane = self.pane_of[outcome]
  local lines = pane.transcript:add(stream, bytes)
  if lines ~= "" and terminal.verbosity >= 1 then
    show(pane, lines, stream)
  end
end

---What pkgrun says next must start a line.
---@param outcome pkgrun.StepOutcome
function Display:end_lines(outcome)
  for _, stream in ipairs { "stdout", "stderr" } do
    self:output(outcome, stream)
    if self.pane_of[outcome].transcript.is_open[stream] then
      self:output(outcome, stream, "\n")
    end
  end
end

---@param outcome pkgrun.StepOutcome
---@param message pkgrun.Message
function Display:message(outcome, message)
  local pane = self.pane_of[outcome]
  if message.kind == "progress" then
    pane.meter = message.meter
    return
  end
  self:end_lines(outcome)
  if message.level == "command" then
    pane.transcript:restart_tail()
  end
  pane.transcript:keep(message.text .. "\n")
  if log.is_shown(message.level) then
    show(pane, message.text .. "\n", "stderr")
  end
end

---@param pane pkgrun.Pane
local function release_held(pane)
  if #pane.held == 0 then
    return
  elseif github.enabled then
    github.group(heading(pane.outcome))
  else
    announce("dim", "output", "of " .. pane.outcome.step.name)
  end
  for _, part in ipairs(pane.held) do
    if part.range then
      pane.transcript:replay(part.range, function(lines)
        terminal.write(lines, part.stream)
      end)
    else
      terminal.write(part.text, part.stream)
    end
  end
  if github.enabled then
    github.end_group()
  end
end

---@param pane pkgrun.Pane
function Display:close(pane)
  local outcome = pane.outcome
  self:end_lines(outcome)
  pane.transcript:close()
  outcome.tail = outcome.failure and pane.transcript:tail()
  if pane.held then
    release_held(pane)
  elseif github.enabled and terminal.verbosity >= 1 then
    github.end_group()
  end
  self.pane_of[outcome] = nil
  self.panes = tables.filter(self.panes, function(other)
    return other ~= pane
  end)
end

---@param outcome pkgrun.StepOutcome
function Display:finished(outcome)
  local pane, name = self.pane_of[outcome], outcome.step.name
  if pane then
    self:close(pane)
  end
  if outcome.status == "failed" then
    local after = ("%s after %s"):format(name, terminal.duration(outcome.seconds))
    announce(outcome.interrupted and "yellow" or "red", outcome.interrupted and "stopped" or "failed", after)
  elseif pane then
    local word = outcome.status == "cached" and "cached" or "done"
    announce("green", word, ("%s in %s"):format(name, terminal.duration(outcome.seconds)))
  elseif outcome.status == "fresh" and terminal.verbosity >= 2 then
    announce("dim", "fresh", name)
  end
end

function Display:interrupted()
  self.stopping = true
  -- The terminal has echoed ^C at the start of the line.
  terminal.write((terminal.is_live and "\r\27[K" or "") .. "interrupted: stopping; a second signal kills\n")
end

---@param state pkgrun.State
---@param parallel boolean whether several steps may run at once
---@return pkgrun.Display
function M.new(state, parallel)
  local display = setmetatable({ state = state, parallel = parallel, merged = native.is_merged() }, Display)
  display.panes, display.pane_of = {}, {}
  return display
end

return M
