-- "Did you mean" for misspelt names.
local M = {}

---Edits needed to turn one word into the other; swapping two neighbours counts as one.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local before, previous = {}, {}
  for j = 0, #b do
    previous[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      local cost = a:byte(i) == b:byte(j) and 0 or 1
      row[j] = math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + cost)
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], before[j - 2] + 1)
      end
    end
    before, previous = previous, row
  end
  return previous[#b]
end

---@param word string
---@param names string[]
---@return string? # the nearest name, if any is near
function M.closest(word, names)
  local best, best_distance = nil, math.min(3, (#word + 2) // 3) + 1
  for _, name in ipairs(names) do
    local apart = math.abs(#name - #word) < best_distance and distance(word:lower(), name:lower())
    if apart and apart < best_distance then
      best, best_distance = name, apart
    end
  end
  return best
end

---@param word string
---@param names string[]
---@param advice? string for when no name is near
---@return string # the end of a message, or nothing
function M.hint(word, names, advice)
  local name = M.closest(word, names)
  return name and ('; did you mean "%s"?'):format(name) or advice and "; " .. advice or ""
end

return M
