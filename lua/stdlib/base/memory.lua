-- Trades time for memory where a wheel has very many members.
local M = {}

local MANY = 20000
local GROWTH_PERCENT = 112 -- of the heap from one collection to the next; Lua's own choice is 200
local PACE = 1000 -- the fastest that Lua allows, so that little more is allocated during a collection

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

return M
