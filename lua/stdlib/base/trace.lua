-- Where the library says what it reads and writes. Outside a recipe nobody listens.
local context = require "pkgrun.base.context"

local M = {}

---What files are chosen for. A copy passes over the leftovers of other steps too, and a wheel over finished products.
---@alias pkgrun.Purpose "copy"|"wheel"

---@class pkgrun.Writing
---@field role? pkgrun.FileRole
---@field sources? string[] for each path, the file that is moved there, or that its debug data is split from
---@field originals? string[] for each path, the file that is copied there
---@field anew? boolean the recipe gives up whatever is there
---@field is_shared? boolean the files stay as they are, and may be among the outputs of other steps too

---Has a method for each event below that it wants to hear of.
---@class pkgrun.Recorder

---@class pkgrun.Probe
---@field describe fun(...): string names what was asked, given the same arguments
---@field ask function
---@field module string the one that declares it, which a later run may not have loaded
---@field shape? pkgrun.AnswerShape

---Lets a reason name what differs. Of "sources", a list of files, those that pkgrun has made do not count, as in
---`M.sources`. For "named", a table of digests, `describe` gets the key that differs.
---@alias pkgrun.AnswerShape "sources"|"named"

---@type table<string, pkgrun.Probe>
M.probes = {}

---@param event string
---@param ... any
---@return any
local function tell(event, ...)
  local recorder = context.get().recorder
  return recorder and recorder[event] and recorder[event](recorder, ...)
end

---@param event string
---@return fun(paths: string|string[], how?: pkgrun.Writing|string[])
local function notifier(event)
  return function(paths, how)
    tell(event, type(paths) == "table" and paths or { paths }, how)
  end
end

---Call before reading files, whether or not they exist.
M.read = notifier "read"
---Call before files get their names. Raises at a recipe's top level, and for another step's outputs.
M.will_write = notifier "will_write"
M.wrote = notifier "wrote"
---Raises as `will_write` does. Takes the patterns that found the paths too.
M.will_remove = notifier "will_remove"
M.removed = notifier "removed"
---Call for files that were read, and that a command is known to have rewritten: they count as they are now.
M.reread = notifier "reread"
---Call for files that were read, and may have changed since a command saw them: the step will run again.
M.distrust = notifier "distrust"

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
  tell("will_test", path)
end

---Call for a directory that is wanted even when it is empty.
---@param path string
function M.will_make_directory(path)
  tell("will_make_directory", path)
end

---Call with what goes into an archive, where nobody can look at it afterwards.
---@param members { content?: pkgrun.Content }[]
function M.packed(members)
  tell("packed", members)
end

---Those of a pattern's matches that only an earlier run, or another variant, has left there.
---@param paths string[]
---@param outright string[] what is asked for by name is never among them
---@param purpose? pkgrun.Purpose
---@return table<string, true>
function M.left_over(paths, outright, purpose)
  return tell("left_over", paths, outright, purpose) or {}
end

---Call before starting one of the recipe's commands.
---@param executable string
---@param command? pkgrun.Command by default the executable alone
function M.command(executable, command)
  tell("command", executable, command or { executable })
end

---The same for a command whose caller traces what it reads, so that the step needs no `inputs`.
---@param command pkgrun.Command
function M.tracked_command(command)
  tell("tracked_command", command)
end

---@param paths string[]
---@return string[] # without the files that pkgrun has made, but for the outputs of the step's needs
function M.sources(paths)
  return tell("sources", paths) or paths
end

---Declares a question whose answer a step may depend on. Arguments and answer are plain data.
---@generic F: function
---@param kind string
---@param describe fun(...): string
---@param ask F
---@param shape? pkgrun.AnswerShape
---@return F traced asks, and records the answer
---@return fun(answer: any, ...) note records an answer that the caller has worked out
function M.probe(kind, describe, ask, shape)
  M.probes[kind] = { describe = describe, ask = ask, shape = shape, module = debug.getinfo(2, "S").source:sub(2) }
  local function note(answer, ...)
    tell("asked", kind, table.pack(...), answer)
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
  return tell("sha256", paths)
end

---Whether this run has made a file already, or is yet to come to the step that made it.
---@param path string
---@return "made"|"pending"|nil
function M.standing(path)
  return tell("standing", path)
end

---Call when a step does what its outputs do not show, so that it cannot come from a shared cache.
---@param reason string
function M.did_locally(reason)
  tell("did_locally", reason)
end

---Call when the recipe learns where its checkout lies.
function M.learnt_place()
  tell "learnt_place"
end

return M
