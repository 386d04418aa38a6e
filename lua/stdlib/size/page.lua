-- The page of `pkgrun size --html`. It has no script: a click on a directory follows a link to another map.
local report = require "pkgrun.size.report"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"
local treemap = require "pkgrun.size.treemap"

local M = {}

local MOST_MAPS, MOST_ROWS = 24, 500

local PAGE = [[
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{name}</title>
<style>
body { max-width: 1200px; margin: 1.5em auto; padding: 0 1em; font: 15px/1.4 system-ui, sans-serif; color: #1b1f24 }
h1, h2 { font-size: 1.15em; margin-bottom: 0; overflow-wrap: anywhere }
section { scroll-margin-top: 100vh }
section[id]:not(:target), section:target ~ .whole { display: none }
td, th { padding: 0.1em 1em 0.1em 0; text-align: left; overflow-wrap: anywhere }
.size { text-align: right; white-space: nowrap }
.hint { color: #57606a }
</style>
</head>
<body>
<h1>{name}</h1>
<p>{summary}</p>
{maps}
<h2>What each remedy would save (estimated)</h2>
<table id="remedies">
{remedies}
</table>
<h2>{heading}</h2>
<table id="members">
<tr><th class="size">Compressed</th><th class="size">Unpacked</th><th>Member</th></tr>
{members}
</table>
</body>
</html>
]]

local WHOLE = [[<section class="whole"><p class="hint">Areas are compressed bytes; those within a binary are estimated.
Click a directory to open it.</p>
%s
</section>]]
local DIRECTORY = '<section id="%s"><p class="hint"><a href="#">The whole wheel</a> / %s</p>\n%s\n</section>'

---@param root pkgrun.TreemapNode
---@return pkgrun.TreemapNode[]
local function largest_directories(root)
  local found = { root }
  for _, directory in ipairs(found) do
    tables.append(found, tables.filter(directory.children, function(child)
      return child.is_directory and child.compressed > 0
    end))
  end
  table.remove(found, 1)
  table.sort(found, function(a, b)
    return a.compressed > b.compressed or a.compressed == b.compressed and a.path < b.path
  end)
  return table.move(found, 1, MOST_MAPS, 1, {})
end

---@param figures pkgrun.Figures
---@return string
local function maps(figures)
  local root = treemap.tree(figures)
  local directories = largest_directories(root)
  for index, directory in ipairs(directories) do
    directory.anchor = "directory-" .. index
  end
  local sections = tables.map(directories, function(directory)
    return DIRECTORY:format(directory.anchor, treemap.escaped(directory.path), treemap.draw(figures, directory))
  end)
  return table.concat(tables.append(sections, { WHOLE:format(treemap.draw(figures, root)) }), "\n")
end

---@param name string the wheel's
---@param figures pkgrun.Figures
---@param remedies pkgrun.Remedy[]
---@param limit integer
---@return string
function M.render(name, figures, remedies, limit)
  local remedy_rows = tables.map(remedies, function(remedy)
    return ('<tr><td>%s</td><td class="size">~%s</td><td><code>%s</code></td><td>%s</td></tr>'):format(remedy.name,
      text.size(remedy.saves), treemap.escaped(remedy.command), treemap.escaped(report.remark(remedy) or ""))
  end)
  local member_rows = tables.map(table.move(figures.members, 1, MOST_ROWS, 1, {}), function(member)
    return ('<tr><td class="size">%s</td><td class="size">%s</td><td>%s</td></tr>'):format(text.size(member.compressed),
      text.size(member.size), treemap.escaped(member.name))
  end)
  return (PAGE:gsub("{(%l+)}", {
    name = treemap.escaped(name),
    summary = report.summary(figures, limit),
    maps = maps(figures),
    remedies = table.concat(remedy_rows, "\n"),
    heading = #figures.members > MOST_ROWS and ("The %d largest members"):format(MOST_ROWS) or "Members",
    members = table.concat(member_rows, "\n"),
  }))
end

return M
