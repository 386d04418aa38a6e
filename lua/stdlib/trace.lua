-- Where the library says what it reads and writes. Outside a recipe nobody listens.
local M = {}

---@class pkgrun.Recorder
---@field read fun(self, paths: string[])
---@field will_write fun(self, paths: string[])
---@field wrote fun(self, paths: string[])
---@field removed fun(self, paths: string[])
---@field moved fun(self, old: string[], new: string[])
---@field command fun(self, executable: string, command: pkgrun.Command)
---@field asked fun(self, kind: string, arguments: any[], answer: any)
---@field sha256? fun(self, paths: string[]): (string|false)[]
---@field state_dir? string
---@field tmp_dir? string the running step's, which may not exist yet; nothing in it is recorded
---@field named? boolean whether the command line named the running step

---@class pkgrun.Probe
---@field describe fun(...): string names what was asked, given the same arguments
---@field ask function
---@field module string the one that declares it, which a later run may not have loaded

---@type pkgrun.Recorder?
M.recorder = nil

---@type table<string, pkgrun.Probe>
M.probes = {}

---@param event string
---@return fun(paths: string|string[])
local function notifier(event)
  return function(paths)
    if M.recorder then
      M.recorder[event](M.recorder, type(paths) == "table" and paths or { paths })
    end
  end
end

---Call before reading files, whether or not they exist.
M.read = notifier "read"
---Call before changing files. Raises at a recipe's top level, and for another step's outputs.
M.will_write = notifier "will_write"
M.wrote = notifier "wrote"
M.removed = notifier "removed"

---In place of `removed` and `wrote`: pkgrun never removes a file that a step has only moved.
---@param old string[]
---@param new string[]
function M.moved(old, new)
  if M.recorder then
    M.recorder:moved(old, new)
  end
end

---Call before starting one of the recipe's commands.
---@param executable string
---@param command? pkgrun.Command by default the executable alone
function M.command(executable, command)
  if M.recorder then
    M.recorder:command(executable, command or { executable })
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
  M.probes[kind] = { describe = describe, ask = ask, module = debug.getinfo(2, "S").source:sub(2) }
  local function note(answer, ...)
    if M.recorder then
      M.recorder:asked(kind, table.pack(...), answer)
    end
    return answer
  end
  return function(...)
    return note(ask(...), ...)
  end, note
end

---The digests of files, from what `read` and earlier runs have hashed where possible. It records nothing.
---@param paths string[]
---@return (string|false)[]? # in hex, or false: for what is not a file, and perhaps for a wheel; nil outside a step
function M.sha256(paths)
  return M.recorder and M.recorder.sha256 and M.recorder:sha256(paths)
end

---@return string? # the recipe's directory for caches
function M.state_dir()
  return M.recorder and M.recorder.state_dir
end

return M
