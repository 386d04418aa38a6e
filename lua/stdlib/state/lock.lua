-- Lets one run of a recipe at a time have its state directory.
local failure = require "pkgrun.base.failure"
local file = require "pkgrun.native.file"
local log = require "pkgrun.log"
local workers = require "pkgrun.native.workers"

local M = {}

---@param state pkgrun.State
local function make_directory(state)
  -- All that is in these may be removed, so none of them may lead to anything else.
  for _, name in ipairs { state.dir, state.dir .. "/out", state.dir .. "/tmp" } do
    if file.readlink(name) then
      failure.raise("%s is a symlink; remove it, and use --state-dir to keep pkgrun's state elsewhere", name)
    end
  end
  local made, problem = failure.try(file.mkdir, state.dir .. "/logs")
  if not made then
    failure.raise("%s; --state-dir keeps pkgrun's state elsewhere", problem.message)
  elseif not file.stat(state.root .. "/.gitignore") then
    file.write(state.root .. "/.gitignore", "*\n")
  end
end

---@param lock string
local function wait_for_holder(lock)
  local holder = math.tointeger(tonumber(file.read(lock)))
  if holder and workers.is_ancestor(holder) then
    failure.usage("this recipe is being run by process %d, which started this run and so would never end", holder)
  end
  log.info("waiting for another run of this recipe%s to end", holder and (" (process %d)"):format(holder) or "")
  workers.lock(lock, true)
end

---Waits until no other run of the recipe goes on. The lock's file is never replaced or removed.
---@param state pkgrun.State
function M.take(state)
  make_directory(state)
  local lock = state.dir .. "/lock"
  local outcome = workers.lock(lock, false)
  if outcome == "busy" then
    wait_for_holder(lock)
  elseif outcome == "unsupported" then
    log.warn("the file system of %s has no locks, so do not run this recipe twice at once; "
      .. "--state-dir keeps pkgrun's state elsewhere", state.root)
  end
  local holder <close> = io.open(lock, "w")
  if holder then
    holder:write(workers.pid(), "\n")
  end
end

return M
