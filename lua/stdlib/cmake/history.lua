-- Finds what earlier builds left in a tree that has no inventory, from the generator's own files. Untraced.
local file = require "pkgrun.native.file"
local goals = require "pkgrun.cmake.goals"
local path = require "pkgrun.path"
local stamp = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---Make has a script for each target that ever was, with its last name only. Call it before configuring rewrites them.
---@param inventory pkgrun.Inventory
---@return string[] # absolute paths
function M.linked_by_make(inventory)
  local outputs = {}
  for _, info in ipairs(inventory:files()) do
    if path.basename(info.name) == "Makefile" then
      local directory = path.dirname(info.path)
      for _, script in ipairs(file.find(path.join(directory, "CMakeFiles"), "*.dir/link.txt")) do
        local command = file.read(script.path)
        local arguments = command:match " %-o (.*)" or command:match " qc (.*)" or ""
        local output = arguments:match '^"(.-)"' or arguments:match "^%S+"
        outputs[#outputs + 1] = output and path.join(directory, output)
      end
    end
  end
  return outputs
end

---@param tree pkgrun.CMakeTree
---@return string[] # the outputs in Ninja's log that no rule makes now, as absolute paths
function M.dropped_by_ninja(tree)
  local log = path.join(tree.directory, ".ninja_log")
  if not (tree.generator:find "^Ninja" and file.stat(log)) then
    return {}
  end
  local function places(names)
    return tables.map(names, function(name)
      return path.normalize(path.join(tree.directory, name))
    end)
  end
  local logged = text.matches(file.read(log), "\n%d+\t%d+\t%d+\t([^\t]+)")
  return tables.without(places(logged), places(text.matches(goals.ninja_tool(tree, "targets", "all"), "([^\n]+): %S+")))
end

---@param name string
---@return string? # the name of a shared object without its version, or its Python's tag
local function family_of(name)
  local stem = name:match "^(.*)%.so[.%d]*$"
  return stem and (stem:match "^(.*)%.cpython%-[^./]*$" or stem:match "^(.*)%.pypy[^./]*$" or stem:gsub("%.abi3$", ""))
end

---Files that a target had before its version or its Python changed. One that a later command of the target has made is
---not older than the target's own.
---@param inventory pkgrun.Inventory
---@param artifacts string[] the current ones
---@return string[] # absolute paths
function M.older_versions(inventory, artifacts)
  local linked_at = {}
  for _, name in ipairs(artifacts) do
    local family, info = family_of(name), file.stat(inventory:path(name))
    if family and info then
      linked_at[family] = stamp.parse(info.stamp).modified
    end
  end
  return tables.pluck(tables.filter(inventory:files(), function(info)
    local time = linked_at[family_of(info.name) or false]
    return time and info.kind == "file" and stamp.parse(info.stamp).modified < time
  end), "path")
end

return M
