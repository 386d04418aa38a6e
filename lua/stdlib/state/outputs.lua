-- A step's outputs as its record holds them.
local M = {}

---@class pkgrun.Outputs
---@field paths string[]
---@field states string[]
---@field origins string a letter for each

M.WRITTEN = "w" -- through the library
M.BUILT = "b" -- by a command, and declared
M.FOUND = "f" -- declared, but there already and left as it was
M.KEPT = "k" -- in the step's out directory

---@type pkgrun.Outputs
M.NONE = { paths = {}, states = {}, origins = "" }

---@param outputs pkgrun.Outputs
---@return fun(): string?, string, string # each path, with its state and origin
function M.each(outputs)
  local i = 0
  return function()
    i = i + 1
    return outputs.paths[i], outputs.states[i], outputs.origins:sub(i, i)
  end
end

---@param origin string?
---@return boolean
function M.is_made(origin)
  return origin == M.WRITTEN or origin == M.BUILT
end

return M
