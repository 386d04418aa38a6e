-- Choices that follow from a seed. Each takes one number from the generator, however many things there are to choose
-- from, so a kill that lands elsewhere in a replay does not change the rest of the history.
local M = {}

M.seed = math.randomseed

function M.up_to(limit)
  return 1 + math.floor(math.random() * limit)
end

function M.chance(share)
  return math.random() < share
end

-- Nil if the list is empty.
function M.pick(list)
  return list[M.up_to(#list)]
end

return M
