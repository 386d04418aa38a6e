-- Trades time for memory where a wheel has very many members, or a recipe very many steps.
local M = {}

local MANY = 20000
local FILES_LIKE_A_STEP = 10
local GROWTH_PERCENT = 112 -- of the heap from one collection to the next; Lua's own choice is 200
local PACE = 1000 -- the fastest that Lua allows, so that little more is allocated during a collection
local RESPITE_KILOBYTES = 1024

local is_sparing = false

---Call before something is kept for each of this many files.
---@param count integer
function M.expect(count)
  if count > MANY and not is_sparing then
    is_sparing = true
    collectgarbage("incremental", GROWTH_PERCENT, PACE)
    collectgarbage() -- the next one has been planned by the old figures
  end
end

---The same for steps. Here memory is time too: each worker is a fork, which costs in proportion to the heap.
---@param count integer
function M.expect_steps(count)
  M.expect(count * FILES_LIKE_A_STEP)
end

---Call in a new worker. Collecting writes to every object, and so copies the parent's heap, which a short step is spared.
function M.put_off_collecting()
  collectgarbage("step", -RESPITE_KILOBYTES)
end

return M
