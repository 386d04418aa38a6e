-- Sets aside what configure_file wrote for an earlier configuration, and does not write for this one. Untraced.
--
-- CMake lists the templates that it reads, but not the files that it writes. So a file that has changed while CMake ran
-- is matched with its template by name and text. When that template is no longer read, the file goes on the shelf, and
-- CMake runs once more to show whether it is missed.
local configure = require "pkgrun.cmake.configure"
local file = require "pkgrun.native.file"
local inventories = require "pkgrun.cmake.inventory"
local path = require "pkgrun.path"
local stamp = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@param template pkgrun.Match
---@param output pkgrun.Match
---@return boolean # whether the lines that have nothing to substitute come in the output, in order
local function has_lines_of(template, output)
  local written, position = file.read(output.path), 1
  for _, line in ipairs(text.lines(file.read(template.path))) do
    if not line:find "[@$]" and not line:find "cmakedefine" then
      local start = written:find(line, position, true)
      if not start then
        return false
      end
      position = start + #line
    end
  end
  return true
end

---@param model pkgrun.CMakeModel
---@return fun(output: pkgrun.Match): string[] # gives the inputs that may be its template
local function template_finder(model)
  local by_name, by_size = {}, {}
  for name, place in tables.sorted(model.inputs) do
    local info = file.stat(place)
    if info and info.kind == "file" and path.basename(name) ~= "CMakeLists.txt" then
      info.name = name
      by_name[path.stem(name)] = tables.append(by_name[path.stem(name)] or {}, { info })
      by_size[info.size] = tables.append(by_size[info.size] or {}, { info })
    end
  end
  return function(output)
    local base = path.basename(output.name)
    local filled = tables.filter(tables.append({}, by_name[base], by_name[path.stem(base)]), function(template)
      return has_lines_of(template, output) and (template.size > 0 or output.size == 0)
    end)
    local copied = tables.filter(output.size > 0 and by_size[output.size] or {}, function(template)
      return inventories.are_same_files(template, output)
    end)
    return tables.unique(tables.pluck(tables.append(filled, copied), "name"))
  end
end

---@param inventory pkgrun.Inventory
---@param model pkgrun.CMakeModel
---@return table<string, true> written the files that have changed while CMake ran
---@return table<string, true> diverted the templates that have a new file among those
local function note_outputs(inventory, model)
  local configured, templates_of = inventory.record.configured, template_finder(model)
  local written, diverted = {}, {}
  for _, info in ipairs(inventory:files()) do
    local is_written = info.kind == "file" and stamp.parse(info.stamp).changed >= model.since
    if is_written and configured[info.name] ~= false and not inventory.record.products[info.name] then
      local templates = templates_of(info)
      if not configured[info.name] then
        diverted = tables.merge(diverted, tables.set(templates))
      end
      written[info.name], configured[info.name] = true, templates[1] and templates
    end
  end
  return written, diverted
end

---A file that has come back as it was gets its old time again.
---@param inventory pkgrun.Inventory
local function settle_shelf(inventory)
  for name, entry in pairs(inventory.record.shelved) do
    local present, shelved = file.lstat(inventory:path(name)), file.lstat(inventory:shelf_path(name))
    if present and not entry.origin then
      inventory:unshelve(name, inventories.are_same_files(present, shelved) and present.mode == shelved.mode)
    end
  end
end

---@param inventory pkgrun.Inventory
---@param tree pkgrun.CMakeTree
---@return string[] current the files that this configuration has
---@return string[] former those that it may not have
local function sort_outputs(inventory, tree)
  local written, diverted = note_outputs(inventory, tree.model)
  local current, former = {}, {}
  for name, templates in tables.sorted(inventory.record.configured) do
    local doubts = tables.filter(templates or {}, function(template)
      return diverted[template] or not tree.model.inputs[template]
    end)
    if not file.lstat(inventory:path(name)) then
      inventory.record.configured[name] = nil
    else
      table.insert((written[name] or not doubts[1]) and current or former, name)
    end
  end
  return current, former
end

---Call it after configuring.
---@param inventory pkgrun.Inventory
---@param tree pkgrun.CMakeTree
---@return string[] current the files that this configuration has
---@return string[] spared those that it has not, but that stay for another step of this run
function M.set_aside(inventory, tree)
  local record = inventory.record
  local current, former = sort_outputs(inventory, tree)
  local spared, suspects = {}, {}
  for _, name in ipairs(former) do
    if record.in_use[name] then
      spared[#spared + 1] = name
    else
      suspects[name] = {}
    end
  end
  if next(suspects) then
    configure.again(tree, function()
      inventory:shelve(suspects)
    end)
    for name in pairs(suspects) do
      record.configured[name] = nil
      if file.lstat(inventory:path(name)) then
        record.configured[name] = false -- the project writes it only when it is missing
      end
    end
  end
  settle_shelf(inventory)
  return current, spared
end

return M
