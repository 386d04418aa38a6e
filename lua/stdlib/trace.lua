-- Where the library says what it reads and writes. Outside a recipe nobody listens.
local M = {}

---@class pkgrun.Recorder
---@field read fun(paths: string[])
---@field will_write fun(paths: string[])
---@field wrote fun(paths: string[])
---@field removed fun(paths: string[])
---@field command fun(executable: string)
---@field asked fun(kind: string, arguments: any[], answer: any)
---@field state_dir? string

---@class pkgrun.Probe
---@field describe fun(...): string names what was asked, given the same arguments
---@field ask function

---@type pkgrun.Recorder?
M.recorder = nil

---@type table<string, pkgrun.Probe>
M.probes = {}

---@param event string
---@return fun(paths: string|string[])
local function notifier(event)
  return function(paths)
    if M.recorder then
      M.recorder[event](type(paths) == "table" and paths or { paths })
    end
  end
end

---Call before reading files, whether or not they exist.
M.read = notifier "read"
---Call before changing files. Raises at a recipe's top level, and for another step's outputs.
M.will_write = notifier "will_write"
M.wrote = notifier "wrote"
M.removed = notifier "removed"

---Call before starting one of the recipe's commands.
---@param executable string
function M.command(executable)
  if M.recorder then
    M.recorder.command(executable)
  end
end

---Declares a question whose answer a step may depend on. Arguments and answer are plain data.
---@generic F: function
---@param kind string
---@param describe fun(...): string
---@param ask F
---@return F traced asks, and records the answer
---@return fun(answer: any, ...) note records an answer that the caller has worked out
function M.probe(kind, describe, ask)
  M.probes[kind] = { describe = describe, ask = ask }
  local function note(answer, ...)
    if M.recorder then
      M.recorder.asked(kind, { ... }, answer)
    end
    return answer
  end
  return function(...)
    return note(ask(...), ...)
  end, note
end

---@return string? # the recipe's directory for caches
function M.state_dir()
  return M.recorder and M.recorder.state_dir
end

return M
