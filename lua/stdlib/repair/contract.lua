-- What a wheel leaves to the user's system and to other wheels. Its SBOM carries this, so a later check needs no flags.
local log = require "pkgrun.log"
local pattern = require "pkgrun.sys.pattern"
local rules = require "pkgrun.loader.library_rules"
local tables = require "pkgrun.base.tables"
local text = require "pkgrun.base.text"

local M = {}

---@class pkgrun.Contract
---@field system table<string, true> libraries by the name that is needed, and programs' loaders by their path
---@field provided table<string, string> for each library of another wheel, its directory in site-packages
---@field plain_data string[] the ELF members that nothing runs or loads
---@field waived string[] the entries of `allow` without which the wheel would have had an error

---@return pkgrun.Contract
function M.empty()
  return { system = {}, provided = {}, plain_data = {}, waived = {} }
end

---@param contract pkgrun.Contract
---@return boolean
function M.is_empty(contract)
  return not (next(contract.system) or next(contract.provided) or contract.plain_data[1] or contract.waived[1])
end

---@param graphs pkgrun.LoadGraph[]
---@return pkgrun.Contract
function M.of(graphs)
  local contract = M.empty()
  for _, graph in ipairs(graphs) do
    for _, binary in ipairs(graph.binaries) do
      for _, need in ipairs(graph.needs[binary]) do
        local name = need.by_base_name and need.name:match "[^/]*$" or need.name
        if need.kind == "excluded" then
          contract.system[name] = true
        elseif need.kind == "provided" then
          contract.provided[name] = need.directory
        end
      end
      local loader = binary.role == "executable" and binary.facts.interpreter
      if loader and rules.matches(graph.rules.exclude, loader) then
        contract.system[loader] = true
      end
    end
  end
  return contract
end

---Adds a contract to the user's rules, which have the last word on any library that they name.
---@param contract pkgrun.Contract
---@param given pkgrun.LibraryRules
---@return pkgrun.LibraryRules
function M.extend(contract, given)
  local recorded = { exclude = {}, provided_by = {}, plain_data = tables.map(contract.plain_data, pattern.escape) }
  for name in tables.sorted(tables.merge(contract.system, contract.provided)) do
    if not rules.declared(given, nil, name) then
      if contract.provided[name] then
        recorded.provided_by[pattern.escape(name)] = contract.provided[name]
      else
        table.insert(recorded.exclude, pattern.escape(name))
      end
    end
  end
  return rules.combine(recorded, given)
end

---@param contract pkgrun.Contract
function M.announce(contract)
  if next(contract.system) then
    log.info("left to the user's system: %s", text.printable(table.concat(tables.keys(contract.system), " ")))
  end
  local by_directory = tables.group(tables.keys(contract.provided), function(name)
    return contract.provided[name]
  end)
  for _, names in ipairs(by_directory) do
    local line = ("left to another wheel, in %s: %s"):format(contract.provided[names[1]], table.concat(names, " "))
    log.info(text.printable(line))
  end
end

return M
