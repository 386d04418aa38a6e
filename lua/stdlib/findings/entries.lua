-- The catalogue's entries, as `pkgrun help KIND` prints them and as the manual's page.
local catalogue = require "pkgrun.findings.catalogue"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

local TERMINAL_WIDTH, PAGE_WIDTH = 80, 120

local INTRODUCTION = [[
<!-- `make manual` writes this page from lua/stdlib/findings/catalogue.lua. -->
# Findings

Each thing that a [check](check.md) or a [repair](repair.md) reports has a kind, which its message names.
`pkgrun help KIND` prints the same entry as this page. The fixes name a recipe's fields, and most have a flag like them:
`provided_by` is `--provided-by`.

When you know better than a finding, [waive it](check.md#levels-and-waivers): `--allow KIND` everywhere, or
`--allow KIND:GLOB` in the members that match. In a recipe that is `allow = { "KIND" }`.
]]

---@type table<string, pkgrun.Kind>
M.BY_NAME = {}
for _, group in ipairs(catalogue) do
  for _, kind in ipairs(group.kinds) do
    M.BY_NAME[kind.name] = kind
  end
end

---@param words string
---@param width integer
---@return string # with a line break at its end
local function paragraph(words, width)
  local lines = {}
  for word in words:gmatch "%S+" do
    if lines[1] and #lines[#lines] + 1 + #word <= width then
      lines[#lines] = lines[#lines] .. " " .. word
    else
      lines[#lines + 1] = word
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

---@param kind pkgrun.Kind
---@return string
function M.as_text(kind)
  local parts = { ('Finding "%s": %s.'):format(kind.name, kind.title), kind.means, "Users would see: " .. kind.seen,
    "Fix: " .. kind.fix }
  if not kind.cannot_waive then
    parts[#parts + 1] = ('Waive: --allow %s[:GLOB], or in a recipe allow = { "%s" }.'):format(kind.name, kind.name)
  end
  return table.concat(tables.map(parts, function(part)
    return paragraph(part, TERMINAL_WIDTH)
  end), "\n")
end

---@return string # a line for each kind
function M.list()
  return table.concat(tables.map(catalogue, function(group)
    return group.heading .. ":\n" .. text.columns(tables.map(group.kinds, function(kind)
      return { kind.name, kind.title }
    end))
  end), "\n")
end

---@return string # spec/findings.md
function M.as_page()
  local parts = { INTRODUCTION }
  for _, group in ipairs(catalogue) do
    parts[#parts + 1] = ("## %s\n"):format(group.heading)
    for _, kind in ipairs(group.kinds) do
      tables.append(parts, {
        ("### %s\n"):format(kind.name),
        paragraph(("**%s.** %s"):format(kind.title, kind.means), PAGE_WIDTH),
        paragraph("*Users would see:* " .. kind.seen, PAGE_WIDTH),
        paragraph("*Fix:* " .. kind.fix .. (kind.cannot_waive and " This cannot be waived." or ""), PAGE_WIDTH),
      })
    end
  end
  return table.concat(parts, "\n")
end

return M
