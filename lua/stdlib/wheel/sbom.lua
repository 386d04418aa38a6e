-- The CycloneDX document (PEP 770) that says which libraries were grafted, and from which packages.
--
-- It has no time stamp and no path of the build machine, so that the same inputs give the same wheel.
local json = require "pkgrun.json"
local owners = require "pkgrun.wheel.owners"
local path = require "pkgrun.path"
local tables = require "pkgrun.tables"
local wheel_name = require "pkgrun.wheel.name"

local M = {}

---@param part string
---@return string
local function percent_encoded(part)
  return (part:gsub("[^%w.:_~-]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end))
end

---@param owner { type: string, namespace?: string, name: string, version: string }
---@return string
local function purl(owner)
  local namespace = owner.namespace and percent_encoded(owner.namespace) .. "/" or ""
  return ("pkg:%s/%s%s@%s"):format(owner.type, namespace, percent_encoded(owner.name), percent_encoded(owner.version))
end

---@param copy pkgrun.Copy
---@param owner pkgrun.Owner|false
---@return table
local function component(copy, owner)
  return {
    type = "library",
    ["bom-ref"] = copy.member,
    name = owner and owner.name or copy.graft.facts.soname or path.basename(copy.graft.realpath),
    version = owner and owner.version or nil,
    purl = owner and purl(owner) or nil,
    licenses = owner and owner.license and { { license = { name = owner.license } } } or nil,
    hashes = { { alg = "SHA-256", content = copy.sha256 } },
  }
end

---Writes the document, keeping the entries of an earlier repair whose grafts are still there.
---@param w pkgrun.Wheel
---@param added pkgrun.Copy[]
---@param root string the sysroot, or ""
function M.add(w, added, root)
  local name, by_member = w:dist_info() .. "/sboms/pkgrun.cdx.json", {}
  for _, earlier in ipairs(w:stat(name) and json.decode(w:read(name)).components or {}) do
    by_member[earlier["bom-ref"]] = w:stat(earlier["bom-ref"]) and earlier or nil
  end
  local files = tables.map(added, function(copy)
    return copy.graft.realpath
  end)
  for index, owner in ipairs(owners.find(files, root)) do
    by_member[added[index].member] = component(added[index], owner)
  end
  local members = tables.keys(by_member)
  local project, version = wheel_name.normalise(w.metadata.name), assert(w.metadata.version)
  local wheel = purl { type = "pypi", name = project, version = version }
  local document = {
    bomFormat = "CycloneDX",
    specVersion = "1.4",
    version = 1,
    metadata = {
      component = { type = "library", ["bom-ref"] = wheel, name = project, version = version, purl = wheel },
      tools = { { name = "pkgrun" } },
    },
    components = tables.map(members, function(member)
      return by_member[member]
    end),
    dependencies = { { ref = wheel, dependsOn = members } },
  }
  w:put(name, json.encode(document, { indent = 2 }) .. "\n", { replace = true })
end

return M
