-- What a wheel offers to its users: modules to import, programs to run, and entry points.
local entry_points = require "pkgrun.metadata.entry_points"
local extension = require "pkgrun.loader.extension"
local layout = require "pkgrun.loader.layout"
local tables = require "pkgrun.base.tables"

local M = {}

---Each maps a name that users know to the member that provides it.
---@class pkgrun.Offer
---@field modules table<string, string> by dotted name, the compiled ones too
---@field extensions table<string, string>
---@field programs table<string, string> commands by their names, and other programs by their paths
---@field entry_points table<string, string> by "NAME in GROUP", apart from commands

local COMMAND_GROUPS = tables.set { "console_scripts", "gui_scripts" }

---@param member string
---@return string?
local function dotted_name(member)
  local file = layout.in_site(layout.place(member)) or ""
  local directory, stem = file:match "^([^.]-)([^/.]+)%.[^/]*$"
  local name = directory and (directory .. stem):gsub("/__init__$", ""):gsub("/", ".")
  return name and entry_points.is_dotted_name(name) and name or nil
end

---@param offer pkgrun.Offer
---@param member string
---@param source string
local function add_entry_points(offer, member, source)
  for group, entries in pairs((entry_points.parse(source))) do
    for name in pairs(entries) do
      if COMMAND_GROUPS[group] then
        offer.programs[name] = member
      else
        offer.entry_points[name .. " in " .. group] = member
      end
    end
  end
end

---@param members string[]
---@param facts table<string, pkgrun.ElfFacts> of the binaries among them, with their init functions
---@param read fun(member: string): string
---@return pkgrun.Offer
function M.of(members, facts, read)
  local offer = { modules = {}, extensions = {}, programs = {}, entry_points = {} }
  for _, member in ipairs(members) do
    local key, below = layout.data_key(member)
    local name = below or member
    local is_extension = facts[member] and extension.is_module(member, facts[member])
    local module = (is_extension or name:find "^[^.]*%.py$") and dotted_name(member)
    if key == "scripts" then
      offer.programs[name] = member
    elseif module then
      offer.modules[module] = member
      offer.extensions[module] = is_extension and member or offer.extensions[module]
    elseif facts[member] and facts[member].type ~= "shared" then
      offer.programs[name] = member
    elseif member:find "^[^/]*%.dist%-info/entry_points%.txt$" then
      add_entry_points(offer, member, read(member))
    end
  end
  return offer
end

---@param w pkgrun.Wheel
---@param binaries pkgrun.Binary[]
---@return pkgrun.Offer
function M.of_wheel(w, binaries)
  local facts = {}
  for _, binary in ipairs(binaries) do
    facts[binary.member] = binary.facts
  end
  return M.of(w:files(), facts, function(member)
    return w:read(member)
  end)
end

return M
