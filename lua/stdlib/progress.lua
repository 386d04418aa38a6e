-- Where long work says how far it is. Whoever owns the terminal decides whether to show that.
local M = {}

---@alias pkgrun.Reporter fun(done: integer, total: integer)

---@type (fun(label: string): pkgrun.Reporter)?
M.display = nil

---@param label string such as "compressing"
---@return pkgrun.Reporter?
function M.start(label)
  return M.display and M.display(label)
end

return M
