-- A generated project in its checkout, with the models that follow it, and the history that led there.
local footprint = require "support.history.footprint"
local freshness = require "support.history.freshness"
local generator = require "support.history.generator"
local sandbox = require "support.sandbox"
local tree = require "support.history.tree"
local user = require "support.history.user"

local M = {}

local MOST_SHOWN = 40

local World = {}
World.__index = World

-- `program` is the pkgrun under test, and `shim` the library that signals it.
function M.new(box, program, shim)
  return setmetatable({
    box = box, program = program, shim = shim, directory = box:path "checkout",
    project = generator.project(), user = user.new(), freshness = freshness.new(),
    options = { CUDA = false, VERSION = "1", UNUSED = false, MOOD = false },
    products = {}, -- what builds have left in dist/
    history = {},
    cached_steps = 0, -- how many have come from `cache`, if it has one
  }, World)
end

function World:note(format, ...)
  self.history[#self.history + 1] = format:format(...)
end

-- Ends the test if there is a fault.
function World:report(fault)
  if fault then
    local first = math.max(1, #self.history - MOST_SHOWN + 1)
    error(("%s\n\nafter:\n  %s%s\n\nwith r.lua:\n%s"):format(fault, first > 1 and "...\n  " or "",
      table.concat(self.history, "\n  ", first), self.project:recipe()), 0)
  end
end

function World:disk()
  return tree.read(self.directory)
end

function World:shell(line)
  self:note("%s", line)
  self.box:ok { "sh", "-ec", line, cwd = self.directory }
end

-- Tells the models that the user has changed what lies at a path, or below it.
function World:disturb(name)
  for _, step in ipairs(self.project.steps) do
    for _, prefix in ipairs(footprint.writes(step)) do
      if tree.is_below(name, { prefix }) or tree.is_below(prefix, { name }) then
        self.freshness:forget(step.slot)
      end
    end
  end
end

-- The user has just written the file.
function World:claim(name)
  self.user:wrote(name, self:disk()[name])
  self:disturb(name)
end

function World:write(name, text)
  self.box:write(self.directory .. "/" .. name, text)
  self:claim(name)
end

function World:delete(name)
  self:shell("rm -rf " .. name)
  self.user:deleted(name)
  self:disturb(name)
  for _, product in ipairs(tree.names(self.products, { name })) do
    self.products[product] = nil
  end
end

function World:save_recipe()
  self:write("r.lua", self.project:recipe())
end

function World:variant()
  local options = self.options
  return ("-DVERSION=%s -DCUDA=%s -DUNUSED=%s"):format(options.VERSION, options.CUDA, options.UNUSED)
end

-- The shell's words for a run with the present options.
function World:command(arguments)
  local sharing = self.cache and ("--cache-write --cache " .. sandbox.quote(self.cache)) or ""
  return ("%s r.lua %s %s %s"):format(sandbox.quote(self.program), self:variant(), sharing, arguments)
end

-- Runs pkgrun, which must succeed, and returns its standard output.
function World:pkgrun(arguments)
  local result = self.box:run {
    "sh", "-c", "exec " .. self:command(arguments), cwd = self.directory, env = { MOOD = self.options.MOOD },
  }
  if result.status ~= 0 then
    self:report(("pkgrun %s ended with status %d:\n%s"):format(arguments, result.status, result.stderr))
  end
  return result.stdout
end

return M
