-- Draws a graph of libraries as a tree, in which each node is opened only the first time.
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.TreeNode
---@field text string
---@field key? any nodes with one key have the same children
---@field children? fun(): pkgrun.TreeNode[]

---@param node pkgrun.TreeNode
---@param first string what goes before the node's own line
---@param rest string and before those below it
---@param state { lines: string[], opened: table<any, boolean> }
local function draw(node, first, rest, state)
  local children = node.children and node.children() or {}
  local repeated = #children > 0 and state.opened[node.key]
  table.insert(state.lines, first .. text.printable(node.text) .. (repeated and " (see above)" or ""))
  state.opened[node.key or node] = true
  if repeated then
    return
  end
  for index, child in ipairs(children) do
    local is_last = index == #children
    draw(child, rest .. (is_last and "└── " or "├── "), rest .. (is_last and "    " or "│   "), state)
  end
end

---@param roots pkgrun.TreeNode[]
---@return string[] lines
function M.lines(roots)
  local state = { lines = {}, opened = {} }
  for _, root in ipairs(roots) do
    draw(root, "", "", state)
  end
  return state.lines
end

return M
