-- Which targets a build makes. The file API does not say which belong to `all`, so the generator is asked that.
local exec = require "pkgrun.exec"
local file = require "pkgrun.native.file"
local path = require "pkgrun.path"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@param tree pkgrun.CMakeTree
---@param ... string
---@return string # what one of Ninja's tools prints
function M.ninja_tool(tree, ...)
  local build = { "--build", tree.directory, "--config", tree.build_type }
  return exec.query({ tree.cmake, build, "--", "-t", { ... }, env = tree.env }).stdout
end

---@param tree pkgrun.CMakeTree
---@return pkgrun.CMakeTarget[]
local function all_of_ninja(tree)
  local nodes = {}
  for label in M.ninja_tool(tree, "graph", "all"):gmatch '%[label="([^\n]*)"%]\n' do
    nodes[path.normalize(path.join(tree.directory, label))] = true
  end
  return tables.filter(tree.model.targets, function(target)
    local output = target.artifacts[1] or target.generated[1]
    return nodes[output] or not output
  end)
end

---@param tree pkgrun.CMakeTree
---@return pkgrun.CMakeTarget[]
local function all_of_make(tree)
  local needs, names = {}, {}
  for _, line in ipairs(text.lines(file.read(path.join(tree.directory, "CMakeFiles/Makefile2")))) do
    local goal, need = line:match "^(.*all): (.*/all)$"
    if goal then
      needs[goal] = tables.append(needs[goal] or {}, { need })
    end
  end
  local goals = { "all" }
  for _, goal in ipairs(goals) do
    names[goal:match "([^/]*)%.dir/all$" or ""] = true
    tables.append(goals, needs[goal])
    needs[goal] = nil
  end
  return tables.filter(tree.model.targets, function(target)
    return names[target.name]
  end)
end

---For a goal that only the generator understands, such as the name of a file, any target may be built.
---@param tree pkgrun.CMakeTree
---@param goal string
---@return pkgrun.CMakeTarget[]
local function targets_of(tree, goal)
  if goal == "all" and tree.generator:find "^Ninja" then
    return all_of_ninja(tree)
  elseif goal == "all" and tree.generator == "Unix Makefiles" then
    return all_of_make(tree)
  end
  local named = tables.filter(tree.model.targets, function(target)
    return target.name == goal
  end)
  return named[1] and named or tree.model.targets
end

---@param tree pkgrun.CMakeTree
---@param goals string[]
---@return pkgrun.CMakeTarget[] # with all that they depend on
function M.targets(tree, goals)
  local pending, found, seen = {}, {}, {}
  for _, goal in ipairs(goals) do
    tables.append(pending, targets_of(tree, goal))
  end
  for _, target in ipairs(pending) do
    if not seen[target] then
      found[#found + 1], seen[target] = target, true
      tables.append(pending, target.dependencies)
    end
  end
  return found
end

return M
