-- Runs the recipe r.lua in a sandbox, to the end or in the background, and says what happened.
local assert = require "luassert"
local json = require "pkgrun.json"
local sandbox = require "support.sandbox"

local M = {}

function M.run(box, arguments)
  arguments = arguments or {}
  return box:pkgrun { "r.lua", arguments, env = arguments.env }
end

-- The entries of --json, in order and by name.
function M.steps(box, arguments)
  local result = M.run(box, { "--json", arguments or {}, env = arguments and arguments.env })
  assert(result.stdout ~= "", result.output)
  local steps = json.decode(result.stdout).steps
  for _, step in ipairs(steps) do
    steps[step.name] = step
  end
  return steps, result
end

-- For a run that must succeed: "NAME: REASON" for each step that ran, joined by "; ".
function M.reruns(box, arguments)
  local steps, result = M.steps(box, arguments)
  assert(result.status == 0, result.output)
  local ran = {}
  for _, step in ipairs(steps) do
    ran[#ran + 1] = step.status == "ran" and step.name .. ": " .. step.reason or nil
  end
  return table.concat(ran, "; ")
end

-- Writes the recipe and other files, builds, and checks that a second run has nothing to do.
function M.settle(box, recipe, files, arguments)
  box:write("r.lua", recipe)
  box:write(files or {})
  assert.are_not.equal("", M.reruns(box, arguments))
  assert.equal("", M.reruns(box, arguments))
end

local Background = {}
Background.__index = Background

-- Reads the output up to a line that holds the text.
function Background:await(text)
  repeat
    local line = self.pipe:read "L"
    assert(line, ("the output ended without %q:\n%s"):format(text, self.output))
    self.output = self.output .. line
  until line:find(text, 1, true)
  return self
end

function Background:signal(name, whole_group)
  os.execute(("kill -%s %s%d 2>/dev/null"):format(name, whole_group and "-" or "", self.pid))
end

-- Gives "exit 0" or "signal 2".
function Background:wait()
  self.output = self.output .. self.pipe:read "a"
  local _, how, code = self.pipe:close()
  assert(not self.output:find "Sanitizer" and not self.output:find "internal error", self.output)
  return how .. " " .. code
end

-- Starts pkgrun as the leader of a process group of its own, with both outputs in one pipe.
function M.start(box, arguments)
  local line = ("cd %s && echo $$ && exec setsid env --default-signal=INT,TERM %s r.lua %s 2>&1 </dev/null"):format(
    sandbox.quote(box.dir), sandbox.quote(sandbox.pkgrun), arguments or "")
  local pipe = assert(io.popen(line))
  return setmetatable({ pipe = pipe, pid = tonumber(pipe:read "l"), output = "" }, Background)
end

-- Whether the process whose id is in the file still runs.
function M.is_alive(box, pid_file)
  local stat <close> = io.open(("/proc/%d/stat"):format(tonumber(box:read(pid_file))))
  return stat ~= nil and (stat:read "a" or ") Z"):match ".*%) (%a)" ~= "Z"
end

return M
