-- Describes a recipe without running it: as text, as JSON and as a graph.
local export = require "pkgrun.report.export"
local json = require "pkgrun.json"
local secrets = require "pkgrun.output.secrets"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local WIDEST_NAME = 60

---@param option pkgrun.Option
---@return string
local function show_value(option)
  if option.value == nil then
    return "unset"
  end
  local value = option.type == "list" and table.concat(option.value, option.separator or ",") or tostring(option.value)
  return text.printable(text.quote(secrets.mask(value)))
end

---@param option pkgrun.Option
---@return string
local function show_source(option)
  if option.source == "environment" then
    return "from $" .. (type(option.env) == "string" and option.env or option.name)
  end
  return option.source == "command line" and "from -D" or "default"
end

---@param option pkgrun.Option
---@return string # such as "VERSION=2.0 (from $VERSION)"
function M.setting(option)
  return ("%s=%s (%s)"):format(option.name, show_value(option), show_source(option))
end

---@param rows string[][]
---@param title string
---@param first string
---@param second? string
local function add_rows(rows, title, first, second)
  for i, line in ipairs { first, second } do
    rows[#rows + 1] = { i == 1 and secrets.mask(title) or "", text.printable(secrets.mask(line)) }
  end
end

---@param title string
---@param rows string[][]
---@return string
local function section(title, rows)
  return #rows > 0 and ("%s:\n%s"):format(title, text.columns(rows):gsub(" +\n", "\n")) or ""
end

---@param recipe pkgrun.Recipe
---@return string
local function options_section(recipe)
  local rows = {}
  for _, option in ipairs(recipe.options.list) do
    local kind = option.choices and table.concat(option.choices, "|") or option.type
    local group = option.excludes and #option.excludes > 0 and ", one of a group" or ""
    local value = ("%s (%s%s, %s)"):format(show_value(option), kind, group, show_source(option))
    add_rows(rows, option.name, value, option.help)
  end
  return section("Options", rows)
end

---@param recipe pkgrun.Recipe
---@return string
function M.text(recipe)
  local rows, is_default = {}, tables.set(recipe.defaults)
  for _, step in ipairs(recipe.graph.steps) do
    local names = tables.pluck(step.prerequisites, "name")
    local needs = #names > 0 and "needs " .. table.concat(names, ", ") or nil
    local title = step.name .. (is_default[step] and " (default)" or "")
    add_rows(rows, title, step.help or needs or "", step.help and needs)
  end
  local options = options_section(recipe)
  return section("Steps", rows) .. (options ~= "" and "\n" .. options or "")
end

---@param value any
---@return any
local function or_null(value)
  return value == nil and json.null or value
end

---@param recipe pkgrun.Recipe
---@return string
function M.json(recipe)
  local is_default = tables.set(recipe.defaults)
  return export.encode {
    steps = tables.map(recipe.graph.steps, function(step)
      local needs = tables.pluck(step.prerequisites, "name")
      return { name = step.name, needs = needs, default = is_default[step] or false, help = or_null(step.help) }
    end),
    options = tables.map(recipe.options.list, function(option)
      return {
        name = option.name,
        type = option.type,
        value = or_null(option.value),
        default = or_null(option.default),
        source = option.source,
        help = or_null(option.help),
        choices = option.choices,
        excludes = option.excludes,
      }
    end),
  }
end

---@param contents pkgrun.WheelContents
---@param shown fun(name: string): string
---@return string # a line for each member: its size, its name and where it comes from
function M.contents(contents, shown)
  local width, total, lines = 0, 0, {}
  for _, member in ipairs(contents.members) do
    width, total = math.min(math.max(width, #member.name), WIDEST_NAME), total + member.size
  end
  for i, member in ipairs(contents.members) do
    local name = member.name .. (" "):rep(width - #member.name)
    local from = member.from .. (member.edited and ", edited" or "")
    lines[i] = text.printable(("%10s  %s  %s"):format(text.size(member.size), name, from)) .. "\n"
  end
  local heading = ("%s would hold %s, %s before compression:"):format(shown(contents.path),
    text.count(#contents.members, "member"), text.size(total))
  return secrets.mask(text.printable(heading) .. "\n" .. table.concat(lines))
end

---Each arrow points from a step to one that needs it.
---@param list pkgrun.Step[]
---@return string
function M.graph(list)
  local lines = { "digraph recipe {", "  rankdir=LR;", "  node [shape=box];" }
  for _, step in ipairs(list) do
    local label = secrets.mask(step.name):gsub('[\\"]', "\\%0"):gsub("&", "&amp;")
    lines[#lines + 1] = ('  s%d [label="%s"%s];'):format(step.index, label, step.run and "" or ", style=dashed")
    for _, need in ipairs(step.prerequisites) do
      lines[#lines + 1] = ("  s%d -> s%d;"):format(need.index, step.index)
    end
  end
  return table.concat(lines, "\n") .. "\n}\n"
end

return M
