-- Draws a wheel's directories, members and kinds of bytes as nested rectangles in SVG, with areas by compressed size.
local figures_of = require "pkgrun.size.figures"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.TreemapNode : pkgrun.SizedMember
---@field path string
---@field children? pkgrun.TreemapNode[] the largest first
---@field color? string of one without children
---@field is_directory? boolean
---@field anchor? string of the map that shows this directory alone

---@alias pkgrun.Box { x: number, y: number, width: number, height: number }

local WIDTH, HEIGHT, LEGEND_HEIGHT = 1000, 560, 46
local TITLE_HEIGHT, PADDING, CHARACTER_WIDTH = 18, 2, 7.25
local SMALLEST_AREA = 60

local COLORS = {
  code = "#8fb8e6", data = "#c3d5e8", symbols = "#f5c069", debug = "#ee9a88", python = "#cdb4e6", other = "#d9d4c7",
}
local GPU_COLORS = { "#c6e8b5", "#a9dc9a", "#8acd86", "#6fbf80", "#74c7a6", "#9adbc6", "#c2ebe0" }
local DIRECTORY_COLOR, MEMBER_COLOR = "#eef0f3", "#ffffff"

---@param node pkgrun.TreemapNode
local function settle(node)
  for _, child in ipairs(node.is_directory and node.children or {}) do
    settle(child)
    node.size, node.compressed = node.size + child.size, node.compressed + child.compressed
  end
  table.sort(node.children or {}, figures_of.larger_first)
  local only = node.is_directory and not node.children[2] and node.children[1]
  if only and only.is_directory then
    node.name, node.path, node.children = node.name .. only.name, only.path, only.children
  end
end

---@param figures pkgrun.Figures
---@return table<string, string>
local function colors_of(figures)
  local colors = tables.copy(COLORS)
  for index, gpu in ipairs(figures.gpus) do
    colors[gpu.name] = GPU_COLORS[(index - 1) % #GPU_COLORS + 1]
  end
  return colors
end

---@param figures pkgrun.Figures
---@return pkgrun.TreemapNode
function M.tree(figures)
  local colors, directories = colors_of(figures), {}
  local function directory(path)
    if not directories[path] then
      local parent, name = path:match "^(.-)([^/]*/)$"
      directories[path] = {
        name = name or "", path = path, size = 0, compressed = 0, children = {}, is_directory = true,
      }
      if parent then
        table.insert(directory(parent).children, directories[path])
      end
    end
    return directories[path]
  end
  for _, member in ipairs(figures.members) do
    local parent, name = member.name:match "^(.-)([^/]*)$"
    local node = { name = name, path = member.name, size = member.size, compressed = member.compressed }
    local own = figures.streams[member.name]
    node.color = own[1] and colors[own[1].kind]
    if own[2] then
      node.children = tables.map(figures_of.by_kind(own), function(kind)
        local label = figures_of.LABELS[kind.name] or kind.name
        return tables.merge(kind, { name = label, path = member.name .. ": " .. label, color = colors[kind.name] })
      end)
    end
    table.insert(directory(parent).children, node)
  end
  settle(directory "")
  return directory ""
end

---Children that would be too small to see become one.
---@param node pkgrun.TreemapNode
---@param box pkgrun.Box
---@return pkgrun.TreemapNode[]
local function visible_children(node, box)
  local shown, rest, count = {}, { size = 0, compressed = 0, color = COLORS.other }, 0
  for _, child in ipairs(node.children) do
    if child.compressed / node.compressed * box.width * box.height >= SMALLEST_AREA then
      shown[#shown + 1] = child
    else
      rest.size, rest.compressed, count = rest.size + child.size, rest.compressed + child.compressed, count + 1
    end
  end
  rest.name = ("%d smaller"):format(count)
  rest.path = node.path .. " " .. rest.name
  if rest.compressed > 0 then
    shown[#shown + 1] = rest
  end
  return shown
end

---Lays nodes out in rows along the shorter side. A row grows while that brings its boxes closer to squares.
---@param nodes pkgrun.TreemapNode[]
---@param box pkgrun.Box
---@return pkgrun.Box[]
local function squarify(nodes, box)
  local boxes, left, first = {}, 0, 1
  box = tables.copy(box)
  for _, node in ipairs(nodes) do
    left = left + node.compressed
  end
  while nodes[first] do
    local is_column = box.width >= box.height
    local side, depth = math.min(box.width, box.height), math.max(box.width, box.height)
    local sum, last, best = 0, first - 1, math.huge
    while nodes[last + 1] do
      local grown = sum + nodes[last + 1].compressed
      local ratio = depth * grown / left / (side / grown)
      local worst = math.max(ratio / nodes[last + 1].compressed, nodes[first].compressed / ratio)
      if worst > best then
        break
      end
      sum, last, best = grown, last + 1, worst
    end
    local thickness, along = depth * sum / left, 0
    for index = first, last do
      local length = side * nodes[index].compressed / sum
      if is_column then
        boxes[index] = { x = box.x, y = box.y + along, width = thickness, height = length }
      else
        boxes[index] = { x = box.x + along, y = box.y, width = length, height = thickness }
      end
      along = along + length
    end
    if is_column then
      box.x, box.width = box.x + thickness, box.width - thickness
    else
      box.y, box.height = box.y + thickness, box.height - thickness
    end
    left, first = left - sum, last + 1
  end
  return boxes
end

---@param words string
---@return string
function M.escaped(words)
  return text.escape_markup(text.printable(words))
end

---@param words string
---@param x number
---@param y number
---@return string
local function label(words, x, y)
  return ('<text x="%.1f" y="%.1f">%s</text>'):format(x, y, M.escaped(words))
end

---The name and the size on one line, on two, or as much of the name as there is room for.
---@param node pkgrun.TreemapNode
---@param box pkgrun.Box
---@param lines integer
---@return string
local function caption(node, box, lines)
  local room, name, size = (box.width - 6) // CHARACTER_WIDTH, text.printable(node.name), text.size(node.compressed)
  local x, y = box.x + 4, box.y + 13
  if room < 4 or lines < 1 then
    return ""
  elseif lines == 1 and utf8.len(name) + #size + 2 <= room then
    return label(name .. "  " .. size, x, y)
  elseif utf8.len(name) > room then
    name = text.head(name, math.tointeger(room - 1) or 0) .. "…"
  end
  return label(name, x, y) .. (lines > 1 and #size <= room and label(size, x, y + 14) or "")
end

---@param node pkgrun.TreemapNode
---@param box pkgrun.Box
---@param fill string
---@param lines integer
---@return string
local function tile(node, box, fill, lines)
  local tip = ("%s: %s compressed, %s unpacked"):format(node.path, text.size(node.compressed), text.size(node.size))
  local shape = ('<g><title>%s</title><rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>%s</g>'):format(
    M.escaped(tip), box.x, box.y, box.width, box.height, fill, caption(node, box, lines))
  return node.anchor and ('<a href="#%s">%s</a>'):format(node.anchor, shape) or shape
end

---@param node pkgrun.TreemapNode
---@return string # that of most of it
local function main_color(node)
  return node.children and main_color(node.children[1]) or node.color or COLORS.other
end

---@param node pkgrun.TreemapNode
---@param box pkgrun.Box
---@param shapes string[]
local function draw_children(node, box, shapes)
  local children = visible_children(node, box)
  for index, outer in ipairs(squarify(children, box)) do
    local child = children[index]
    if child.children and outer.width > 48 and outer.height > 2.5 * TITLE_HEIGHT then
      shapes[#shapes + 1] = tile(child, outer, child.is_directory and DIRECTORY_COLOR or MEMBER_COLOR, 1)
      draw_children(child, { x = outer.x + PADDING, y = outer.y + TITLE_HEIGHT, width = outer.width - 2 * PADDING,
        height = outer.height - TITLE_HEIGHT - PADDING }, shapes)
    else
      shapes[#shapes + 1] = tile(child, outer, main_color(child), math.floor((outer.height - 3) / 14))
    end
  end
end

---@param figures pkgrun.Figures
---@return string[]
local function legend(figures)
  local colors, shapes = colors_of(figures), {}
  for row, list in ipairs { figures.kinds, figures.gpus } do
    local x, y = 1, HEIGHT + 20 * row - 12
    for _, kind in ipairs(list) do
      local words = figures_of.LABELS[kind.name] or kind.name
      if #list <= #GPU_COLORS then
        words = words .. " " .. text.size(kind.compressed)
      end
      if colors[kind.name] then
        local swatch = ('<rect x="%.1f" y="%d" width="10" height="12" fill="%s"/>'):format(x, y, colors[kind.name])
        shapes[#shapes + 1], x = swatch .. label(words, x + 14, y + 10), x + 26 + #words * CHARACTER_WIDTH
      end
    end
  end
  return shapes
end

---@param figures pkgrun.Figures
---@param node pkgrun.TreemapNode a directory
---@return string # an SVG document
function M.draw(figures, node)
  local shapes = {
    ('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="DejaVu Sans Mono, Menlo, monospace" \z
      font-size="12" fill="#1b1f24">'):format(WIDTH, HEIGHT + LEGEND_HEIGHT),
    "<style>rect { stroke: #57606a; stroke-width: 0.4 } text { white-space: pre }",
    "g:hover > rect { stroke-width: 2 }</style>",
    '<path d="M0 0h1000v1000H0z" fill="#fff"/>',
  }
  draw_children(node, { x = 0.5, y = 0.5, width = WIDTH - 1, height = HEIGHT - 1 }, shapes)
  return table.concat(tables.append(shapes, legend(figures), { "</svg>" }), "\n")
end

return M
