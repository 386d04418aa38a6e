-- Sets Lua's collector for a wheel of very many members, for a recipe of very many steps, and for a worker.
local M = {}

local MANY_FILES, MANY_STEPS = 20000, 2000
-- By how many percent the heap may grow from one collection to the next, and how fast a collection goes.
local SPARING, USUAL = { 128, 1000 }, { 200, 100 }
local RESPITE_KILOBYTES = 1024

local has_spared = false

local function trade_time_for_memory()
  collectgarbage("incremental", table.unpack(SPARING))
  if not has_spared then
    has_spared = true
    collectgarbage() -- the next one has been planned by the usual figures
  end
end

---Call before something is kept for each of this many files.
---@param count integer
function M.expect(count)
  if count > MANY_FILES then
    trade_time_for_memory()
  end
end

---Call while workers may be started for this many steps. Each is a fork, which costs in proportion to the heap.
---@param count integer
function M.expect_forks(count)
  if count > MANY_STEPS then
    trade_time_for_memory()
  end
end

function M.expect_no_forks()
  collectgarbage("incremental", table.unpack(USUAL))
end

---Call in a new worker. Collecting writes to every object, which copies the parent's heap. A short step is spared.
function M.put_off_collecting()
  collectgarbage("step", -RESPITE_KILOBYTES)
end

return M
