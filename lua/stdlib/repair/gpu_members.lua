-- The members of a wheel that hold GPU code or link to CUDA, with what its repairs have recorded about them.
local failure = require "pkgrun.base.failure"
local libraries = require "pkgrun.gpu.libraries"
local pattern = require "pkgrun.sys.pattern"
local plain_data = require "pkgrun.loader.plain_data"
local sbom = require "pkgrun.repair.sbom"
local tables = require "pkgrun.base.tables"

local M = {}

---A graft that kept its name, outside a directory such as NAME.libs, is known only from the SBOM.
---@param w pkgrun.Wheel
---@return table<string, true>
function M.grafts(w)
  return tables.set(tables.append(tables.filter(w:elves(), libraries.is_graft), sbom.grafts(w)))
end

---@param w pkgrun.Wheel
---@param data? string[] patterns of more members that are only data
---@return pkgrun.GpuLibrary[]
function M.of(w, data)
  data = tables.append(tables.map(sbom.contract(w).plain_data, pattern.escape), w.policies and w.policies.plain_data,
    data)
  local found, grafts = {}, M.grafts(w)
  for _, name in ipairs(tables.without(w:elves(), plain_data.members(w, data))) do
    -- A member that cannot be read is a finding of its own.
    local is_readable, facts = failure.try(w.elf, w, name, { gpu = true })
    if is_readable and facts.type ~= "object" then
      found[#found + 1] = libraries.describe(name, facts, grafts[name])
    end
  end
  return found
end

return M
