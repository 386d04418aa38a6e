-- Where the library says what it reads and writes. Outside a recipe nobody listens.
local M = {}

---@class pkgrun.Writing
---@field role? pkgrun.FileRole
---@field sources? string[] for each path, the file that is moved there, or that its debug data is split from
---@field anew? boolean the recipe gives up whatever is there

---@class pkgrun.Recorder
---@field read fun(self, paths: string[])
---@field will_test fun(self, path: string)
---@field left_over fun(self, paths: string[], outright: string[], for_wheel?: boolean): table<string, true>
---@field will_write fun(self, paths: string[], how?: pkgrun.Writing)
---@field wrote fun(self, paths: string[])
---@field will_remove fun(self, paths: string[])
---@field removed fun(self, paths: string[])
---@field made_directory fun(self, path: string)
---@field packed? fun(self, members: { content?: pkgrun.Content }[])
---@field command fun(self, executable: string, command: pkgrun.Command)
---@field asked fun(self, kind: string, arguments: any[], answer: any)
---@field sha256? fun(self, paths: string[]): (string|false)[]
---@field is_tied? boolean whether the running step has learnt where the checkout lies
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
---@return fun(paths: string|string[], how?: pkgrun.Writing)
local function notifier(event)
  return function(paths, how)
    if M.recorder then
      M.recorder[event](M.recorder, type(paths) == "table" and paths or { paths }, how)
    end
  end
end

---Call before reading files, whether or not they exist.
M.read = notifier "read"
---Call before files get their names. Raises at a recipe's top level, and for another step's outputs.
M.will_write = notifier "will_write"
M.wrote = notifier "wrote"
---Raises as `will_write` does.
M.will_remove = notifier "will_remove"
M.removed = notifier "removed"

---@param old string[]
---@param new string[]
function M.will_move(old, new)
  M.will_remove(old)
  M.will_write(new, { sources = old })
end

---@param old string[]
---@param new string[]
function M.moved(old, new)
  M.removed(old)
  M.wrote(new)
end

---Call before asking whether something is there.
---@param path string
function M.will_test(path)
  if M.recorder then
    M.recorder:will_test(path)
  end
end

---Call for a directory that is wanted even when it is empty.
---@param path string
function M.made_directory(path)
  if M.recorder then
    M.recorder:made_directory(path)
  end
end

---Call with what goes into an archive, where nobody can look at it afterwards.
---@param members { content?: pkgrun.Content }[]
function M.packed(members)
  if M.recorder and M.recorder.packed then
    M.recorder:packed(members)
  end
end

---Those of a pattern's matches that only an earlier run, or another variant, has left there.
---@param paths string[]
---@param outright string[] what is asked for by name is never among them
---@param for_wheel? boolean also count finished products, and the files of steps outside this run
---@return table<string, true>
function M.left_over(paths, outright, for_wheel)
  return M.recorder and M.recorder:left_over(paths, outright, for_wheel) or {}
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
