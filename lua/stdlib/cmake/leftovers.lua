-- Keeps out of a build tree what only earlier builds made: the files of targets that are gone, renamed or not built
-- now. A file that no target has made is left alone, unless it is a copy of such a file or a link to one.
--
-- The shelf is emptied before configuring, since CMake and Ninja forget how a file was made if they do not find it.
local clock = require("pkgrun.native.host").clock
local file = require "pkgrun.native.file"
local goals = require "pkgrun.cmake.goals"
local history = require "pkgrun.cmake.history"
local inventories = require "pkgrun.cmake.inventory"
local log = require "pkgrun.log"
local path = require "pkgrun.path"
local stamp = require "pkgrun.sys.stamp"
local tables = require "pkgrun.base.tables"
local templates = require "pkgrun.cmake.templates"

local M = {}

---@class pkgrun.Leftovers
---@field inventory pkgrun.Inventory
---@field is_in_source boolean whether the tree holds the sources too
---@field stamps table<string, string> of the products, before configuring
---@field targets pkgrun.CMakeTarget[] those that are built
---@field foreign string[] what configuring wrote for other steps of this run alone
local Leftovers = {}
Leftovers.__index = Leftovers

-- A recipe loads this module before its steps fork, so all steps of a run see the same value. Lua's random numbers
-- would not do: without ASLR, runs in one second get the same.
local THIS_RUN = ("%d %.9f"):format(os.time(), clock())

local MOST_LINKS = 8

---@param info pkgrun.FileInfo
---@return integer
local function modified(info)
  return stamp.parse(info.stamp).modified
end

---@param name string
---@return boolean # whether no file of the user's is to be expected there
function Leftovers:is_private(name)
  return not self.is_in_source and not name:find "^%.%./"
end

---@param place string
---@return string[] # its name, and those of the symlinks and the file that a versioned name leads to
function Leftovers:chain(place)
  local names = {}
  for _ = 1, MOST_LINKS do
    names[#names + 1] = self.inventory:name(place)
    local target = file.readlink(place)
    if not target or target:find "/" then
      break
    end
    place = path.join(path.dirname(place), target)
  end
  return names
end

---@param targets pkgrun.CMakeTarget[]
---@return table<string, pkgrun.TreeProduct>
function Leftovers:products_of(targets)
  local products = {}
  for _, target in ipairs(targets) do
    for _, place in ipairs(target.generated) do
      local name = self.inventory:name(place)
      if self:is_private(name) and not name:find "%f[^/\0]CMakeFiles/" then
        products[name] = {}
      end
    end
    for _, artifact in ipairs(target.artifacts) do
      for _, name in ipairs(self:chain(artifact)) do
        products[name] = { is_linked = true }
      end
    end
  end
  return products
end

---Takes files of unknown age for products.
---@param places string[]
function Leftovers:adopt(places)
  local products = self.inventory.record.products
  for _, place in ipairs(places) do
    local name = self.inventory:name(place)
    if self:is_private(name) and not name:find "%f[^/\0]CMakeFiles/" then
      products[name] = products[name] or { is_linked = name:find "%.so[.%d]*$" ~= nil }
    end
  end
end

---The copies of products and the links to them, which commands after a link step make.
---@param origins string[]
---@param live table<string, any> what must stay
---@return table<string, string> # the origin of each
function Leftovers:companions(origins, live)
  local inventory, found = self.inventory, {}
  local files = tables.filter(origins[1] and not self.is_in_source and inventory:files() or {}, function(info)
    return not live[info.name] and not inventory.record.products[info.name]
  end)
  local origin_at = {}
  for _, origin in ipairs(origins) do
    local original = file.lstat(inventory:path(origin))
    if original.kind == "file" then
      origin_at[file.realpath(original.path)] = origin
    end
    if inventory.record.products[origin].is_linked then
      for _, info in ipairs(files) do
        if info.size == original.size and self:is_copy(info, original, live) then
          found[info.name], origin_at[file.realpath(info.path)] = origin, origin
        end
      end
    end
  end
  for _, info in ipairs(files) do
    if info.kind == "link" then
      found[info.name] = origin_at[file.realpath(info.path) or false]
    end
  end
  return found
end

---@param info pkgrun.Match
---@param original pkgrun.FileInfo
---@param live table<string, any>
---@return boolean
function Leftovers:is_copy(info, original, live)
  if modified(info) < modified(original) or not inventories.are_same_files(info, original) then
    return false
  elseif path.basename(info.path) == path.basename(original.path) then
    return true
  end
  -- Two targets can come out the same.
  for name in pairs(live) do
    if inventories.are_same_files(info, file.lstat(self.inventory:path(name))) then
      return false
    end
  end
  return true
end

---Shelves every product that neither this step nor an earlier one of this run makes.
---@param current table<string, pkgrun.TreeProduct>
function Leftovers:sweep(current)
  local record, stale, entries = self.inventory.record, {}, {}
  local live = tables.merge(record.in_use, current)
  for name, product in tables.sorted(record.products) do
    local info = not live[name] and file.lstat(self.inventory:path(name))
    if info and info.kind ~= "directory" and (self:is_private(name) or product.modified == modified(info)) then
      log.debug("setting aside %s, which no target makes now", info.path)
      stale[#stale + 1], entries[name] = name, { origin = name, product = product }
    end
  end
  for name, origin in pairs(self:companions(stale, live)) do
    entries[name] = { origin = origin }
  end
  record.products = tables.merge(current, record.products)
  self.inventory:shelve(entries)
  for name in pairs(record.products) do
    if not live[name] then
      record.products[name] = nil
    end
  end
  self.inventory:save()
end

---A product returns with all of its companions or, if one of their places is taken, is left to be made again.
function Leftovers:restore()
  local inventory, blocked = self.inventory, {}
  for name, entry in pairs(inventory.record.shelved) do
    if entry.origin and file.lstat(inventory:path(name)) and file.lstat(inventory:shelf_path(name)) then
      blocked[entry.origin] = true
    end
  end
  for name, entry in pairs(inventory.record.shelved) do
    if entry.origin then
      inventory:unshelve(name, not blocked[entry.origin])
      if entry.product and not blocked[entry.origin] then
        inventory.record.products[name] = entry.product
      end
    end
  end
end

---Call it before configuring.
---@param directory string
---@param source string
---@return pkgrun.Leftovers
function M.open(directory, source)
  local inventory = inventories.open(path.absolute(directory))
  local self = setmetatable({ inventory = inventory, stamps = {}, foreign = {} }, Leftovers)
  local record = inventory.record
  self.is_in_source = path.is_within(source, directory)
  if record.run ~= THIS_RUN then
    record.run, record.in_use = THIS_RUN, {}
  end
  if not record.is_complete and not self.is_in_source then
    self:adopt(history.linked_by_make(inventory))
  end
  self:restore()
  for name in pairs(record.products) do
    self.stamps[name] = (file.lstat(inventory:path(name)) or {}).stamp
  end
  inventory:save()
  return self
end

---@param tree pkgrun.CMakeTree
---@param goal_names string[]
function Leftovers:before_build(tree, goal_names)
  local inventory, record = self.inventory, self.inventory.record
  for name in pairs(record.products) do
    if (file.lstat(inventory:path(name)) or {}).stamp ~= self.stamps[name] then
      record.products[name] = nil -- configuring has put a file of its own there
    end
  end
  if not record.is_complete then
    self:adopt(history.dropped_by_ninja(tree))
    self:adopt(tables.keys(self:products_of(tree.model.targets)))
  end
  if not self.is_in_source then
    local configured
    configured, self.foreign = templates.set_aside(inventory, tree)
    record.in_use = tables.merge(record.in_use, tables.set(configured))
  end
  self.targets = goals.targets(tree, goal_names)
  self:sweep(self:products_of(self.targets))
end

---Only now is it known which versioned names the targets have.
---@param tree pkgrun.CMakeTree
---@return string[] # the absolute paths of this step's products
function Leftovers:after_build(tree)
  local inventory, record, current = self.inventory, self.inventory.record, self:products_of(self.targets)
  if not record.is_complete and not self.is_in_source and not tree.generator:find "^Ninja" then
    self:adopt(history.older_versions(inventory, tables.keys(current)))
  end
  local places = {}
  for name, product in tables.sorted(current) do
    local info = file.lstat(inventory:path(name))
    if info then
      places[#places + 1], product.modified = info.path, modified(info)
    end
    record.products[name], record.in_use[name] = product, true
  end
  record.is_complete = true
  self:sweep(current)
  return places
end

---What stays in the tree only because another step of this run, with other settings, has made it.
---@param tree pkgrun.CMakeTree
---@return string[] # absolute paths
function Leftovers:of_other_steps(tree)
  local own = self:products_of(tree.model.targets)
  local others = tables.filter(tables.keys(self.inventory.record.products), function(name)
    return not own[name] and file.lstat(self.inventory:path(name))
  end)
  return tables.map(tables.append(tables.keys(self:companions(others, own)), others, self.foreign), function(name)
    return self.inventory:path(name)
  end)
end

return M
