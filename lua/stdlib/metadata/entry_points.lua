-- entry_points.txt: groups of named references to Python objects.

local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@alias pkgrun.EntryPoints table<string, table<string, string>> From group to name to reference.

---The groups that `[project]` has keys of their own for.
M.SCRIPT_GROUPS = { scripts = "console_scripts", gui_scripts = "gui_scripts" }

---Whether this is a Python name, or several joined by dots.
---@param name string
---@return boolean
function M.is_dotted_name(name)
  return name:find "^[%w_.\128-\255]*$" ~= nil and not ("." .. name .. "."):find "%.[%d.]"
end

---What is wrong with one entry point, or nil.
---@param group string
---@param name string
---@param reference string
---@return string?
function M.problem(group, name, reference)
  local is_script = group == "console_scripts" or group == "gui_scripts"
  local module, colon, object = reference:gsub("%[[%w%s.,_-]*%]$", ""):match "^([^:]*)(:?)(.*)"
  if not group:find "^[%w_.-]+$" then
    return "the name of a group has only letters, digits, dots, hyphens and underscores"
  elseif name == "" or name ~= text.trim(name) or name:find "[=%c]" or name:find "^[%[#;]" then
    return 'a name holds no "=", and does not start with "[", "#" or ";"'
  elseif is_script and (name:find "[/\\%s]" or name:find "^%.+$") then
    return "the name of a script is a file name without spaces"
  elseif not M.is_dotted_name(text.trim(module)) then
    return 'a reference is written as "package.module:function"'
  elseif (is_script or colon ~= "") and not M.is_dotted_name(text.trim(object)) then
    return 'it must name a function too, as in "package.module:main"'
  end
end

---@param source string
---@return pkgrun.EntryPoints
---@return { group: string, name: string }[] repeated The names that a group has more than once.
function M.parse(source)
  local groups, repeated, group = {}, {}, nil
  for raw in source:gmatch "[^\r\n]+" do
    local line = text.trim(raw)
    local heading, name, reference = line:match "^%[(.*)%]$", line:match "^([^#;=][^=]*)=(.*)"
    if heading then
      group, groups[heading] = heading, groups[heading] or {}
    elseif name and group then
      name = text.trim(name)
      if groups[group][name] then
        repeated[#repeated + 1] = { group = group, name = name }
      end
      groups[group][name] = text.trim(reference)
    end
  end
  return groups, repeated
end

---@param groups pkgrun.EntryPoints
---@return string text Empty if there are no entry points.
function M.format(groups)
  local sections = {}
  for group, entries in tables.sorted(groups) do
    local lines = { "[" .. group .. "]\n" }
    for name, reference in tables.sorted(entries) do
      lines[#lines + 1] = name .. " = " .. reference .. "\n"
    end
    sections[#sections + 1] = lines[2] and table.concat(lines)
  end
  return table.concat(sections, "\n")
end

return M
