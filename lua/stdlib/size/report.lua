-- A wheel's sizes and remedies as text: the screen of `pkgrun size`, and the message about a wheel that is too large.
local figures_of = require "pkgrun.size.figures"
local remedies = require "pkgrun.size.remedies"
local tables = require "pkgrun.base.tables"
local terminal = require "pkgrun.output.terminal"
local text = require "pkgrun.base.text"

local M = {}

local MEMBER_ROWS, GPU_ROWS, NAME_WIDTH, BAR_WIDTH = 5, 7, 41, 10
local EIGHTHS = { [0] = "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" }

---@param style pkgrun.Style
---@param words string
---@return string
local function paint(style, words)
  return terminal.paint(style, words, "stdout")
end

---@param words string
---@param width integer
---@return string
local function padded(words, width)
  return words .. (" "):rep(width - utf8.len(words))
end

---The end of a path says most.
---@param name string
---@return string
local function shortened(name)
  name = text.printable(name)
  return utf8.len(name) <= NAME_WIDTH and name or "…" .. name:sub(utf8.offset(name, 1 - NAME_WIDTH))
end

---@param share number
---@return string
local function bar(share)
  local eighths = math.floor(math.max(share, 0) * BAR_WIDTH * 8 + 0.5)
  return padded(("█"):rep(eighths // 8) .. EIGHTHS[eighths % 8], BAR_WIDTH)
end

---@param list pkgrun.SizedMember[]
---@param rows integer
---@param noun string
---@return pkgrun.SizedMember[] # the largest in their order, and then one that stands for the others
local function at_most(list, rows, noun)
  if #list <= rows then
    return list
  end
  local others = table.move(figures_of.largest_first(list), rows, #list, 1, {})
  local rest = { name = ("%d other %s"):format(#others, noun), size = figures_of.total(others, "size") }
  rest.compressed = figures_of.total(others, "compressed")
  return tables.append(tables.without(list, others), { rest })
end

---@param figures pkgrun.Figures
---@param item pkgrun.SizedMember
---@return string
local function amount(figures, item)
  local share = item.compressed / figures.size
  return ("%9s %3.0f%% %s"):format(text.size(item.compressed), 100 * share, paint("cyan", bar(share)))
end

---@param figures pkgrun.Figures
---@return string[]
local function member_lines(figures)
  local columns = padded("compressed", BAR_WIDTH + 18) .. "unpacked"
  local lines = { paint("green", padded("Largest members", NAME_WIDTH + 2)) .. paint("dim", columns) }
  for _, member in ipairs(at_most(figures.members, MEMBER_ROWS, "members")) do
    local name = padded(shortened(member.name), NAME_WIDTH)
    lines[#lines + 1] = ("  %s %s %9s"):format(name, amount(figures, member), text.size(member.size))
  end
  return lines
end

---@param figures pkgrun.Figures
---@return string[]
local function kind_lines(figures)
  local gpus, heading = at_most(figures.gpus, GPU_ROWS, "GPUs"), "By kind (estimated)"
  local lines = { paint("green", gpus[1] and padded(heading, 39) .. "GPU code (estimated)" or heading) }
  for row = 1, math.max(#figures.kinds, #gpus) do
    local kind, gpu = figures.kinds[row], gpus[row]
    local line = kind and ("  %-11s%s"):format(figures_of.LABELS[kind.name], amount(figures, kind)) or (" "):rep(38)
    lines[row + 1] = gpu and ("%s   %-13s%s"):format(line, gpu.name, amount(figures, gpu)) or line
  end
  return lines
end

---@param remedy pkgrun.Remedy
---@return string?
function M.remark(remedy)
  if remedy.too_large and remedy.too_large[1] then
    local others = remedy.too_large[2] and (" and %d more"):format(#remedy.too_large - 1) or ""
    return ("but no part can hold %s%s"):format(shortened(remedy.too_large[1]), others)
  end
  return remedy.too_large and ("makes %d wheels"):format(remedy.wheels)
end

---@param found pkgrun.Remedy[]
---@param key "command"|"field"
---@return string[]
local function remedy_lines(found, key)
  local lines = {}
  for _, remedy in ipairs(found) do
    local remark = M.remark(remedy)
    local how = ("  %-6s %9s  %s"):format(remedy.name, "~" .. text.size(remedy.saves), remedy[key])
    if remark and #how + #remark < 78 then
      lines[#lines + 1] = ("%s  %s"):format(how, remark)
    else
      tables.append(lines, { how, remark and "    " .. remark })
    end
  end
  return lines
end

---@param figures pkgrun.Figures
---@param limit integer
---@return string
function M.summary(figures, limit)
  local side = figures.size > limit and "over" or "under"
  return ("%s, %s %s the limit of %s; %s, %s unpacked"):format(text.size(figures.size),
    text.size(math.abs(figures.size - limit)), side, text.size(limit), text.count(#figures.members, "member"),
    text.size(figures_of.total(figures.members, "size")))
end

---@param figures pkgrun.Figures
---@param found pkgrun.Remedy[]
---@param limit integer
---@return string[] # at most 24
function M.screen(figures, found, limit)
  local idle = tables.without(remedies.NAMES, tables.pluck(found, "name"))
  local heading = paint("green", "What each remedy would save (estimated)")
  if idle[1] then
    heading = heading .. paint("dim", "  nothing from: " .. table.concat(idle, ", "))
  end
  local lines = tables.append({ paint(figures.size > limit and "red" or "green", M.summary(figures, limit)) },
    member_lines(figures), { "" }, kind_lines(figures), { "", heading }, remedy_lines(found, "command"))
  return tables.map(lines, function(line)
    return (line:gsub(" +$", ""))
  end)
end

---What follows the first line of an error.
---@param figures pkgrun.Figures
---@param options pkgrun.RemedyOptions
---@param key "command"|"field"
---@return string
function M.explanation(figures, options, key)
  local lines = {}
  for _, member in ipairs(options.members and {} or at_most(figures.members, MEMBER_ROWS, "members")) do
    lines[#lines + 1] = ("  %9s  %s"):format(text.size(member.compressed), text.printable(member.name))
  end
  local found = remedies.of(figures, options)
  if found[1] then
    local enough = tables.pluck(tables.filter(found, function(remedy) return remedy.suffices end), "name")
    local verdict = enough[1] and table.concat(enough, " or ") .. " would do" or "none would do alone"
    tables.append(lines, { ("What each remedy would save (estimated); %s:"):format(verdict) }, remedy_lines(found, key))
  else
    lines[#lines + 1] = "Stripping, pruning and a higher level would save nothing: divide the file, or raise the limit."
  end
  return table.concat(lines, "\n")
end

return M
