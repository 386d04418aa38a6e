-- Trades time for memory where a wheel has very many members.
local M = {}

local MANY = 20000
local GROWTH_PERCENT = 108 -- of the heap from one collection to the next; Lua's own choice is 200
local PACE = 1000 -- the fastest that Lua allows, so that little more is allocated during a collection

---Call before something is kept for each of this many files.
---@param count integer
function M.expect(count)
  if count > MANY then
    collectgarbage("incremental", GROWTH_PERCENT, PACE)
  end
end

---Call when what was kept for each of this many files has been dropped, so that the next stage can have its memory.
---@param count integer
function M.reclaim(count)
  if count > MANY then
    collectgarbage()
  end
end

return M
