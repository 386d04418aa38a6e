-- Lua's own library as a recipe sees it: the same, but what it reads, writes and runs is traced.
local failure = require "pkgrun.base.failure"
local modules = require "pkgrun.recipe.modules"
local process = require "pkgrun.native.process"
local schema = require "pkgrun.base.schema"
local tables = require "pkgrun.base.tables"
local terminal = require "pkgrun.output.terminal"
local trace = require "pkgrun.base.trace"
local workers = require "pkgrun.native.workers"

local M = {}

local SHELL = "/bin/sh"

local getenv = trace.probe("getenv", function(name)
  return "the variable " .. name
end, os.getenv)

---Lua's complaints about arguments are the recipe's mistakes, not faults of the wrapper that passed them on.
---@param ok boolean
---@param ... any
---@return any ...
local function blame_recipe(ok, ...)
  if not ok then
    failure.raise("%s", ...)
  end
  return ...
end

---@param fn function
---@param before fun(name: string, ...) called if the first argument is a string
---@param after? fun(name: string, ...) called too, if `fn` has succeeded
---@return function
local function wrap(fn, before, after)
  return failure.entry(function(...)
    local is_named = type((...)) == "string"
    if is_named then
      before(...)
    end
    local results = table.pack(blame_recipe(pcall(fn, ...)))
    if is_named and after and results[1] then
      after(...)
    end
    return table.unpack(results, 1, results.n)
  end)
end

---@param name string
---@param mode? string
local function before_open(name, mode)
  mode = tostring(mode or "r")
  if not mode:find "^w" then
    trace.read(name)
  end
  if mode:find "[wa+]" then
    trace.will_write(name)
  end
end

---@param name string
---@param mode? string
local function after_open(name, mode)
  if mode and mode:find "[wa+]" then
    trace.wrote(name)
  end
end

---@param line string
local function before_shell(line)
  trace.command(SHELL, { SHELL, "-c", line })
  workers.flush()
end

---Lua's own ignores Ctrl-C while it waits, so the step would go on and be recorded with its command cut short.
---@param line? string
---@return true? succeeded
---@return ("exit"|"signal")? how
---@return integer? code
local function execute(line)
  if line == nil then
    return true -- there is a shell
  end
  before_shell(schema.value("os.execute: the command", line, "string"))
  local outcome = process.start(SHELL, { "sh", "-c", line }, nil, {}):wait()
  return outcome.status == 0 or nil, outcome.signal and "signal" or "exit", outcome.signal or outcome.status
end

---@return table
local function traced_io()
  return tables.merge(io, {
    open = wrap(io.open, before_open, after_open),
    lines = wrap(io.lines, trace.read),
    input = wrap(io.input, trace.read),
    output = wrap(io.output, trace.will_write, trace.wrote),
    popen = wrap(io.popen, before_shell),
  })
end

---@return table
local function traced_os()
  return tables.merge(os, {
    getenv = wrap(getenv, function() end),
    execute = failure.entry(execute),
    remove = wrap(os.remove, function(name)
      trace.will_remove(name)
      trace.removed(name) -- even if it is not there, so that the step runs again when it is
    end),
    rename = wrap(os.rename, function(old, new)
      trace.read(old)
      trace.will_move({ old }, { tostring(new) })
    end, function(old, new)
      trace.moved({ old }, { tostring(new) })
    end),
  })
end

---@param value any
---@return function, any?, any?
local function sorted_pairs(value)
  local metatable = debug.getmetatable(value)
  if metatable and metatable.__pairs then
    return pairs(value)
  end
  return tables.sorted(schema.value("the argument of pairs", value, "table"))
end

---@param ... any
local function masked_print(...)
  local words = table.pack(...)
  for i = 1, words.n do
    words[i] = tostring(words[i])
  end
  terminal.write(table.concat(words, "\t") .. "\n", "stdout")
end

---The globals that differ from Lua's own.
---@param environment table the recipe's globals, which the code that it loads gets too
---@return table
function M.globals(environment)
  local function compile(name, other_environment)
    trace.read(schema.value("the name of the file", name, "string"))
    return modules.compile(name, name, other_environment or environment)
  end
  return failure.public {
    io = traced_io(),
    os = traced_os(),
    package = modules.package(),
    pairs = sorted_pairs,
    print = masked_print,
    require = modules.require,
    load = function(chunk, name, mode, ...)
      return blame_recipe(pcall(load, chunk, name, mode, select("#", ...) > 0 and ... or environment))
    end,
    loadfile = function(name, _, other_environment)
      local ok, chunk = pcall(compile, name, other_environment)
      return ok and chunk or nil, not ok and tostring(chunk) or nil
    end,
    dofile = function(name)
      return compile(name)()
    end,
  }
end

return M
